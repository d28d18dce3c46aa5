//! The state of one case in progress, which the runner and the checks share.

use deltacheck_log::Report;
use deltacheck_model::{Action, Expectation, History, Operation, Query, Request, Row, Step, Unjudged, VersionRef};

use super::files::Files;
use super::protocol;
use super::read::judge_read;
use super::readers::Reader;
use super::rows::in_order;
use crate::capability::Capability;
use crate::case::Case;
use crate::engine::{Engine, EngineError, EngineInfo, ErrorClass, Reading};
use crate::facts::{Chronicle, Facts};
use crate::failure::{Blame, Failure, Severity};
use crate::guard::Guard;
use crate::known::Known;
use crate::runner::Run;

/// Why a case ends early.
pub(crate) enum Stop {
    Failed(Box<Failure>),
    /// A failure that is reported already leaves nothing to check.
    Reported,
    Unjudged(Unjudged),
    /// The engine was not asked, so the case goes on.
    Skipped(String),
    Environment(String),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(Box::new(failure))
    }
}

impl From<Unjudged> for Stop {
    fn from(cause: Unjudged) -> Self {
        Self::Unjudged(cause)
    }
}

/// A write that has just run.
pub(crate) struct Written<'a> {
    pub step: &'a Step,
    pub operation: &'a Operation,
    /// The model's version that it started from.
    pub start: Option<usize>,
    pub expectation: Expectation<Request>,
    pub reply: Result<(), EngineError>,
    /// The table afterwards, as its files show it or else as the engine reads it. `None` where there is none.
    pub after: Option<Result<Reading, EngineError>>,
    /// The engine's own read, where `after` is that of the files.
    pub own_read: Option<Result<Reading, EngineError>>,
    /// What the protocol's rules make of the new files.
    pub report: Report,
}

impl Written<'_> {
    /// The statement's keyword, for titles.
    pub fn keyword(&self) -> String {
        match self.operation {
            Operation::Append(_) => "INSERT".to_owned(),
            Operation::Overwrite(_) => "INSERT OVERWRITE".to_owned(),
            other => other.name().replace('-', " ").to_uppercase(),
        }
    }
}

/// What the engine calls one of the model's versions, and the step that made it.
#[derive(Clone, Copy)]
pub(crate) struct Version {
    pub number: u64,
    pub step: usize,
}

pub(crate) struct Trial<'a> {
    pub engine: Guard<'a>,
    pub info: EngineInfo,
    pub readers: Vec<Reader<'a>>,
    /// As `NAME@VERSION`, while a reader has the place of `engine`.
    pub reader: Option<String>,
    pub case: &'a Case,
    /// The step in progress.
    pub index: usize,
    pub history: History,
    /// One for each version of `history`.
    pub versions: Vec<Version>,
    pub table_id: Option<String>,
    pub files: Option<Files>,
    /// What made-up reads step around. `None` switches them off.
    probing: Option<&'a Known>,
    chronicle: Chronicle,
    /// Of the step in progress.
    facts: Facts,
    pub run: Run,
}

impl<'a> Trial<'a> {
    pub fn new(engine: &'a mut dyn Engine, case: &'a Case, probing: Option<&'a Known>) -> Self {
        let info = engine.info();
        Self {
            engine: Guard::new(engine),
            history: History::new(info.float_order),
            info,
            readers: Vec::new(),
            reader: None,
            case,
            index: 0,
            versions: Vec::new(),
            table_id: None,
            files: None,
            probing,
            chronicle: Chronicle::default(),
            facts: Facts::default(),
            run: Run::default(),
        }
    }

    pub fn begin_step(&mut self, index: usize) {
        self.index = index;
        self.facts = facts_of(&self.case.steps[index], &self.history, &mut self.chronicle);
    }

    pub fn declares(&self, capability: Capability) -> bool {
        self.info.capabilities.contains(&capability)
    }

    pub fn report(&mut self, failure: Failure) {
        self.run.failures.push(failure.at(self.case, self.index, self.facts.clone()));
    }

    /// Calls the engine. A panic is never a right answer, so it ends the case here.
    pub fn call<T>(
        &mut self,
        call: impl FnOnce(&mut dyn Engine) -> Result<T, EngineError>,
    ) -> Result<Result<T, EngineError>, Stop> {
        match self.engine.call(call) {
            Err(EngineError { class: ErrorClass::Panic, message }) => {
                Err(Failure::new("crash", "panic", "The engine panics").error(&message).into())
            }
            Err(EngineError { class: ErrorClass::Abort, message }) => {
                Err(Failure::new("crash", "abort", "The engine ends its process").detail(message).into())
            }
            Err(EngineError { class: ErrorClass::Hang, message }) => {
                Err(Failure::new("crash", "hang", "The engine does not finish a step in time").detail(message).into())
            }
            Err(EngineError { class: ErrorClass::Skipped, message }) => Err(Stop::Skipped(message)),
            Err(EngineError { class: ErrorClass::Environment, message }) => Err(Stop::Environment(message)),
            reply => Ok(reply),
        }
    }

    /// Reads, and counts the read where a reader makes it.
    pub fn read<T>(
        &mut self,
        read: impl FnOnce(&mut dyn Engine) -> Result<T, EngineError>,
    ) -> Result<Result<T, EngineError>, Stop> {
        let reply = self.call(read);
        match (self.reader_counts(), &reply) {
            (None, _) => {}
            (Some(counts), Err(Stop::Skipped(_))) => counts.skipped += 1,
            (Some(counts), reply) => {
                counts.ran += 1;
                counts.refused += u64::from(!matches!(reply, Ok(Ok(_))));
            }
        }
        reply
    }

    /// Whether the engine declares that it may fail to read its version `number`.
    pub fn may_refuse(&self, number: u64) -> bool {
        let refuses = &self.info.refuses;
        !refuses.is_empty() && self.files.as_ref().is_some_and(|files| files.has_any_feature(refuses, number))
    }

    /// The writer where the files are in view, and show the fault.
    pub fn blame_files(&self) -> Blame {
        if self.files.is_some() { Blame::Writer } else { Blame::Unknown }
    }

    /// Who is at fault where the engine misreads the model's `version`.
    pub fn blame_read(&self, version: usize) -> Blame {
        let Some(files) = &self.files else { return Blame::Unknown };
        let broken = |failure: &Failure| {
            failure.signature.check == protocol::CHECK && failure.signature.severity == Severity::Violation
        };
        let intact = files
            .rows_at(self.versions[version].number)
            .is_some_and(|rows| self.history.table(version).has_rows(&rows));
        if intact && !self.run.failures.iter().any(broken) { Blame::Reader } else { Blame::Writer }
    }

    pub fn is_stale(&self, written: &Written<'_>) -> bool {
        written.start != self.history.latest()
    }

    /// Whether the table has a version that the history does not.
    pub fn has_committed(&self, after: &Reading) -> bool {
        self.versions.last().is_none_or(|latest| after.version != latest.number)
    }

    /// The model's version that the engine calls `number`. An engine may commit several for one operation.
    pub fn version_numbered(&self, number: u64) -> Option<usize> {
        self.versions.iter().position(|version| version.number == number)
    }

    /// Adds a write that has passed its checks to the history. Returns whether it changed a row.
    pub fn accept(&mut self, written: &Written<'_>) -> bool {
        let (Ok(()), Some(Ok(after))) = (&written.reply, &written.after) else { return false };
        let rows: Vec<Row> = in_order(after, &after.definition.schema.names()).unwrap_or_default();
        let changed = self.history.latest().is_some_and(|latest| !self.history.table(latest).has_rows(&rows));
        let committed = self.has_committed(after);
        self.history.accept(written.start, written.operation, &written.expectation.request, committed.then_some(rows));
        if committed {
            self.versions.push(Version { number: after.version, step: self.index });
        }
        self.table_id.get_or_insert_with(|| after.table_id.clone());
        changed
    }

    /// Makes a read that the case does not hold, of the model's `version` or else of the latest.
    pub fn probe(&mut self, mut query: Query, version: Option<usize>) -> Result<(), Stop> {
        let (Some(known), Some(latest)) = (self.probing, self.history.latest()) else { return Ok(()) };
        let mut witness = Case { steps: self.case.steps[..=self.index].to_vec() };
        let mut history = self.history.clone();
        if let Some(version) = version {
            let step = self.versions[version].step;
            let label = witness.steps[step].label.get_or_insert_with(|| format!("v{step}"));
            history.label(label, version);
            query.version = Some(VersionRef::Step(label.clone()));
        }
        let step = Step::from(Action::Select(query.clone()));
        let facts = facts_of(&step, &history, &mut self.chronicle.clone());
        if known.avoids_for(self.reader.as_deref(), &facts)
            || !Capability::needed_by(&step, &history).into_iter().all(|need| self.declares(need))
        {
            return Ok(());
        }
        let failure = match judge_read(self, None, &query, version.unwrap_or(latest)) {
            Ok(verdict) => verdict.failure,
            Err(Stop::Failed(failure)) => Some(*failure),
            Err(Stop::Unjudged(_) | Stop::Skipped(_)) => None,
            Err(environment) => return Err(environment),
        };
        if let Some(failure) = failure {
            witness.steps.push(step);
            let failure = Failure { witness: Some(witness), ..failure };
            let ends_the_case = failure.ended_the_process();
            self.run.failures.push(failure.at(self.case, self.index, facts));
            if ends_the_case {
                return Err(Stop::Reported);
            }
        }
        Ok(())
    }
}

fn facts_of(step: &Step, history: &History, chronicle: &mut Chronicle) -> Facts {
    chronicle.note(step, history, history.clone().rehearse(step).ok().flatten().as_ref())
}
