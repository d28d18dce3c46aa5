//! What an engine's API has no way to say, within the capabilities that it declares.

use std::collections::{BTreeMap, BTreeSet};

use deltacheck_model::{Action, Alter, Expr, Operation, Step, Value};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::EngineInfo;
use crate::facts::Facts;
use crate::known::pattern::Trigger;
use crate::losses::Loss;

/// The steps that an engine is never sent, though it has their capabilities. They count as skipped.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Limits {
    /// The only table properties that it can give a new table.
    properties: Option<BTreeSet<String>>,
    /// The only ones that it can set later.
    later_properties: Option<BTreeSet<String>>,
    steps: Vec<Limit>,
    /// An adapter says so by leaving out `create`.
    #[schemars(skip)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub needs_a_table: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
struct Limit {
    /// Completes the sentence "The engine cannot".
    cannot: String,
    when: Trigger,
}

impl Limits {
    /// Finds what is wrong with them.
    pub fn validate(&self) -> Result<(), String> {
        self.steps.iter().try_for_each(|Limit { cannot, when }| match when.unknown_fact() {
            Some(word) => Err(format!("in the limit {cannot:?}: `{word}` is not a fact")),
            None if when.is_empty() => Err(format!("the limit {cannot:?} needs a fact that must hold")),
            None => Ok(()),
        })
    }

    /// Each once, in words that follow "The engine cannot".
    pub fn described(&self) -> Vec<String> {
        let lists = [("create a table with", &self.properties), ("set", &self.later_properties)];
        let but = |(verb, keys): (&str, &Option<BTreeSet<String>>)| {
            Some(format!("{verb} a property but {}", Vec::from_iter(keys.clone()?).join(" or ")))
        };
        let mut all: Vec<String> = lists.into_iter().filter_map(but).collect();
        all.extend(self.steps.iter().map(|limit| limit.cannot.clone()));
        all.dedup();
        all
    }

    pub(crate) fn need_facts(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Why the engine cannot take a step. `facts` gives the step's, and is called only if they matter.
    pub(crate) fn rule_out(&self, step: &Step, facts: impl FnOnce() -> Facts) -> Option<String> {
        if self.needs_a_table && matches!(step.action, Action::Write(Operation::Create(_))) {
            return Some("the engine cannot create a table".to_owned());
        }
        let (given, allowed) = match &step.action {
            Action::Write(Operation::Alter(Alter::SetProperties(given))) => (Some(given), &self.later_properties),
            other => (other.parts().definition.map(|table| &table.properties), &self.properties),
        };
        let is_beyond = |key: &&String| allowed.as_ref().is_some_and(|allowed| !allowed.contains(*key));
        if let Some(key) = given.into_iter().flat_map(BTreeMap::keys).find(is_beyond) {
            return Some(format!("the engine cannot set {key}"));
        }
        // The steps of a race have each been looked at.
        let facts = (self.need_facts() && !matches!(step.action, Action::EndRace(_))).then(facts)?;
        let limit = self.steps.iter().find(|limit| limit.when.holds(&facts))?;
        Some(format!("the engine cannot {}", limit.cannot))
    }
}

impl EngineInfo {
    /// The one that takes the step: this engine, or its co-writer.
    pub(crate) fn taker_of(&self, step: &Step) -> &Self {
        self.co_writer.as_deref().filter(|_| step.is_by_co_writer()).unwrap_or(self)
    }

    /// A generated step without the properties and the digits of time that are beyond this engine, which would
    /// otherwise cost it most of its tables and rows. `None` if nothing is left of it.
    pub(crate) fn fitted(&self, mut step: Step) -> Option<Step> {
        let keep = |given: &mut BTreeMap<String, String>, allowed: &Option<BTreeSet<String>>| {
            allowed.iter().for_each(|allowed| given.retain(|key, _| allowed.contains(key)));
        };
        if let Action::Write(Operation::Alter(Alter::SetProperties(given))) = &mut step.action {
            let had_any = !given.is_empty();
            keep(given, &self.limits.later_properties);
            if had_any && given.is_empty() {
                return None;
            }
        }
        let parts = step.action.parts_mut();
        parts.definition.into_iter().for_each(|table| keep(&mut table.properties, &self.limits.properties));
        if self.losses.contains(&Loss::MicrosecondsRounded) {
            let cells = parts.values.into_iter().flat_map(|values| values.rows.iter_mut().flatten());
            for expr in cells.chain(parts.assignments.into_iter().flatten().map(|each| &mut each.value)) {
                expr.rewrite(&mut |node| {
                    if let Expr::Literal(value) = node {
                        cut_to_milliseconds(value);
                    }
                });
            }
        }
        Some(step)
    }
}

fn cut_to_milliseconds(value: &mut Value) {
    match value {
        Value::Timestamp(micros) => *micros -= micros.rem_euclid(1000),
        Value::Struct(parts) | Value::Array(parts) => parts.iter_mut().for_each(cut_to_milliseconds),
        // Two keys must not become one.
        Value::Map(entries) => entries.iter_mut().for_each(|(_, value)| cut_to_milliseconds(value)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Generator, Known, Profile};

    fn limits(text: &str) -> Limits {
        toml::from_str(text).unwrap()
    }

    #[test]
    fn generated_cases_keep_within_the_limits_and_still_have_the_rest() {
        let mut engine = EngineInfo::able_to_do_all("any", "0");
        engine.losses.insert(Loss::MicrosecondsRounded);
        let text = |engine: &EngineInfo| {
            let generator = Generator::new(engine.clone(), Profile::History, Known::default());
            (0..60).map(|index| generator.case(1, index).to_string()).collect::<String>()
        };
        let free = text(&engine);
        engine.limits = limits(
            "properties = ['delta.enableChangeDataFeed']\nlater_properties = []\n\
             steps = [{ cannot = 'make a dry run', when = { step = ['dry-run'] } }]",
        );
        let bound = text(&engine);
        for words in ["DRY RUN", "delta.logRetentionDuration", " SET TBLPROPERTIES"] {
            assert!(free.contains(words) && !bound.contains(words), "{words}");
        }
        assert!(bound.contains("VACUUM") && bound.contains("delta.enableChangeDataFeed"));
    }

    #[test]
    fn a_limit_that_would_never_or_always_hold_is_an_error() {
        let validate = |facts: &str| limits(&format!("steps = [{{ cannot = 'x', when.step = [{facts}] }}]")).validate();
        assert!(validate("'dry-run'").is_ok());
        assert!(validate("'dryrun'").unwrap_err().contains("`dryrun` is not a fact"));
        assert!(validate("").is_err());
    }
}
