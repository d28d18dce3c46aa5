//! The state of one case in progress, and the door through which the checks see it.

use std::sync::Arc;

use deltacheck_log::scratch::Scratch;
use deltacheck_model::{Batch, Catalog, History, Outcomes, Request, Step, VersionRef};

use super::engines::{Engines, Role};
use crate::case::Case;
use crate::checks::files::Files;
use crate::checks::observation::Context;
use crate::checks::sink::{Checked, Sink, Stop};
use crate::engine::Engine;
use crate::facts::lazy::LazyFacts;
use crate::forms::in_form;
use crate::known::Known;
use crate::run::{Run, RunError};

/// How much is read after each write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    /// The files alone. The engine reads the table only after the last step.
    Quick,
    /// The engine reads the whole table too.
    Plain,
    /// So do the readers, and all make the probes.
    Probing,
}

pub(super) struct Session<'a> {
    pub case: &'a Case,
    /// The step in progress.
    pub index: usize,
    pub depth: Depth,
    /// A step of the case names the time of a commit, so the commits must not follow each other too closely.
    pub names_a_time: bool,
    /// What probes step around.
    pub known: &'a Known,
    /// Readers step around it in the case's own reads too.
    pub spares_readers: bool,
    pub engines: Engines<'a>,
    pub model: Model,
    pub facts: LazyFacts<'a>,
    /// The main table's, where the engine shows them.
    pub files: Option<Files>,
    /// The same, to change.
    pub scratch: Option<Arc<dyn Scratch>>,
    pub sink: Sink,
    pub run: Run,
}

/// What the case has made so far.
pub(super) struct Model {
    pub catalog: Catalog,
    /// The step that made each version of the main table.
    pub made_by: Vec<usize>,
    pub table_ids: Vec<String>,
    /// Why every engine must now refuse the main table.
    pub unreadable: Option<String>,
}

impl Model {
    /// Of the main table.
    pub fn history(&self) -> &History {
        self.catalog.main()
    }

    pub fn history_mut(&mut self) -> &mut History {
        self.catalog.history_mut(None)
    }
}

impl<'a> Session<'a> {
    pub fn begin(
        case: &'a Case,
        mut engines: Engines<'a>,
        known: &'a Known,
        depth: Depth,
        spares_readers: bool,
    ) -> Result<Self, RunError> {
        let form = case.steps.first().map(|step| engines.info(Role::Writer).declared_part(step)).unwrap_or_default();
        let begin = |engine: &mut dyn Engine| engine.begin().map(|()| (engine.files(), engine.scratch()));
        let begun = engines.try_call(Role::Writer, |engine| in_form(engine, &form, begin));
        let (files, scratch) = begun.map_err(|error| RunError(error.message))?;
        let files = files.map(Files::new);
        engines.attach(files.as_ref())?;
        let catalog = Catalog::new(engines.info(Role::Writer).float_order);
        let model = Model { catalog, made_by: Vec::new(), table_ids: Vec::new(), unreadable: None };
        let mut versions = case.steps.iter().flat_map(|step| step.action.parts().versions);
        let names_a_time = versions.any(|version| version.is_time() && version.label().is_some());
        let (facts, sink, run) = Default::default();
        Ok(Self {
            case,
            index: 0,
            depth,
            names_a_time,
            known,
            spares_readers,
            engines,
            model,
            facts,
            files,
            scratch,
            sink,
            run,
        })
    }

    pub fn end(self) -> Run {
        let Sink { failures, not_checked, rules_applied } = self.sink;
        let engine_seconds = self.engines.spent().as_secs_f64();
        Run { failures, not_checked, rules_applied, engine_seconds, readers: self.engines.reads, ..self.run }
    }

    pub fn is_at_last_step(&self) -> bool {
        self.index + 1 == self.case.steps.len()
    }

    /// Whether the case asks that the engine make no read but those which the case holds.
    pub fn looks_only_at_files(&self) -> bool {
        self.files.is_some() && self.case.steps[0].form.get("probes").is_some()
    }

    /// What a check may know, beside an observation of the engine in `role`, and the sink that it reports to.
    pub fn view(&mut self, role: Role) -> (Context<'_>, &mut Sink) {
        let (history, table_ids) = (self.model.history(), &self.model.table_ids[..]);
        (Context { engine: self.engines.info(role), history, files: self.files.as_ref(), table_ids }, &mut self.sink)
    }

    /// Has a check judge an observation of the engine in `role`.
    pub fn judge<Observation>(
        &mut self,
        role: Role,
        check: impl Fn(&Context<'_>, &Observation, &mut Sink) -> Checked,
        observation: &Observation,
    ) -> Checked {
        let (context, sink) = self.view(role);
        check(&context, observation, sink)
    }

    /// Takes what the write in progress may do. The probes that follow it need its facts, to step around known findings.
    pub fn expecting(&mut self, outcomes: &Outcomes, batch: Option<&Batch>) {
        if self.depth == Depth::Probing && self.known.avoids_any() {
            self.facts.note(outcomes, batch);
        }
    }

    /// Counts a step unless it was skipped. One that ended in a failure counts as refused.
    pub fn count(&mut self, step: &Step, refused: Result<bool, &Stop>) {
        if matches!(refused, Err(Stop::Unjudged(_) | Stop::Skipped(_))) {
            return;
        }
        let counts = self.run.tally.of(step.action.name());
        counts.ran += 1;
        counts.refused += u64::from(refused.unwrap_or(true));
        if self.depth == Depth::Probing {
            self.run.pairs.note(step, &self.model.catalog);
        }
    }

    /// A version as the engine knows it: by its own number, or by a time that its files give.
    pub fn address(&self, version: &VersionRef) -> Result<VersionRef, Stop> {
        let Some(label) = version.label() else { return Ok(version.clone()) };
        let history = self.model.history();
        let number = history.number(history.resolve(&VersionRef::Step(label.clone()))?.version().unwrap_or(0));
        let unclear = || Stop::Skipped(format!("the files give version {number} no time of its own"));
        let times = || self.files.as_ref().and_then(|files| files.times_of(number)).ok_or_else(unclear);
        Ok(match version {
            VersionRef::TimeOfStep(_) => VersionRef::Time(times()?.0),
            VersionRef::TimeBeforeStep(_) => VersionRef::Time(times()?.1),
            VersionRef::Step(_) | VersionRef::Number(_) | VersionRef::Time(_) => VersionRef::Number(number),
        })
    }

    pub fn address_versions(&self, request: &mut Request) -> Checked {
        match request {
            Request::Restore(to) => *to = self.address(to)?,
            Request::Vacuum(vacuum) => {
                vacuum.keep = vacuum.keep.iter().map(|kept| self.address(kept)).collect::<Result<_, _>>()?
            }
            _ => {}
        }
        Ok(())
    }
}
