//! The forms of calls that an engine declares. `docs/forms.md` describes those that ship.

use deltacheck_model::{Catalog, Form, Step};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::{Engine, EngineInfo};
use crate::facts::Facts;
use crate::facts::vocabulary::is_kind_of_step;
use crate::known::pattern::Trigger;

/// An option of a [`Form`] that an engine takes, with some of its values. One option may be declared several times.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct DeclaredForm {
    /// The option's name, such as `batches`.
    pub option: String,
    /// The values that it may have.
    pub values: Vec<String>,
    /// The kinds of step that may have it, such as `append`.
    pub steps: Vec<String>,
    /// How often it is drawn, beside the others that a step may have.
    #[serde(default = "usual_weight")]
    pub weight: u8,
    /// Delta has no such type or call, so the engine may refuse the step. If it takes it, the result must be right.
    #[serde(default)]
    pub may_refuse: bool,
    /// The facts of the steps on which it is worth drawing.
    #[serde(default)]
    when: Trigger,
}

fn usual_weight() -> u8 {
    10
}

impl DeclaredForm {
    /// An option that is drawn on any step of these kinds.
    pub fn new(option: &str, values: &[&str], steps: &[&str]) -> Self {
        let owned = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();
        let (values, steps, when) = (owned(values), owned(steps), Trigger::default());
        Self { option: option.to_owned(), values, steps, weight: usual_weight(), may_refuse: false, when }
    }

    /// The same with another weight, and drawn only on steps with these `facts`, which are terms of a trigger.
    #[must_use]
    pub fn drawn(self, weight: u8, facts: &[&str]) -> Self {
        let step = facts.iter().map(|fact| (*fact).to_owned()).collect();
        Self { weight, when: Trigger { step, column: Vec::new() }, ..self }
    }

    /// Finds what is wrong with it.
    pub fn validate(&self) -> Result<(), String> {
        self.values.iter().try_for_each(|value| Form::default().set(&self.option, value))?;
        let flaw = if let Some(kind) = self.steps.iter().find(|kind| !is_kind_of_step(kind)) {
            format!("`{kind}` is no kind of step")
        } else if let Some(word) = self.when.unknown_fact() {
            format!("`{word}` is not a fact of a step in `step`, nor of a column in `column`")
        } else if self.values.is_empty() || self.steps.is_empty() {
            "it needs a value and a kind of step".to_owned()
        } else {
            return Ok(());
        };
        Err(format!("in the form `{}`: {flaw}", self.option))
    }

    fn is_for(&self, step: &Step) -> bool {
        self.steps.iter().any(|kind| kind == step.action.name())
    }

    /// Whether it is worth drawing on a step with these facts.
    pub(crate) fn suits(&self, step: &Step, facts: &Facts) -> bool {
        self.weight > 0 && self.is_for(step) && self.when.holds(facts)
    }
}

impl EngineInfo {
    fn declaration(&self, step: &Step, option: &str, value: &str) -> Option<&DeclaredForm> {
        let has_value = |form: &&DeclaredForm| form.option == option && form.values.iter().any(|own| own == value);
        self.forms.iter().filter(has_value).find(|form| form.is_for(step))
    }

    /// The options of the step's form that the engine declares for it.
    pub(crate) fn declared_part(&self, step: &Step) -> Form {
        step.form.filtered(|option, value| self.declaration(step, option, value).is_some())
    }

    /// The others, for lack of which the step cannot be sent.
    pub fn undeclared_part(&self, step: &Step) -> Form {
        step.form.filtered(|option, value| self.declaration(step, option, value).is_none())
    }

    /// Whether the engine declares that it may refuse the step for its form.
    pub(crate) fn may_refuse_form(&self, step: &Step) -> bool {
        let mut declarations = step.form.options().filter_map(|(option, value)| self.declaration(step, option, value));
        declarations.any(|form| form.may_refuse)
    }
}

/// With `checks = 'relaxed'`, an engine does what it likes with a step that it would otherwise refuse.
pub(crate) fn is_judged_when_relaxed(step: &Step, catalog: &Catalog) -> bool {
    let is_valid = || catalog.clone().simulate(step).is_ok_and(|it| it.is_none_or(|it| it.refusal.is_none()));
    step.form.get("checks").is_none() || (step.writer().is_none() && is_valid())
}

/// Makes one call of an engine in `form`.
pub(crate) fn in_form<T>(engine: &mut dyn Engine, form: &Form, call: impl FnOnce(&mut dyn Engine) -> T) -> T {
    engine.set_form(form);
    let reply = call(engine);
    engine.set_form(&Form::default());
    reply
}
