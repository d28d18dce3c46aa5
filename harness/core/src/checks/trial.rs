//! The state of one case in progress, which the runner and the checks share.

use std::sync::Arc;

use deltacheck_log::scratch::Scratch;
use deltacheck_log::{FileInfo, Report};
use deltacheck_model::{
    Action, Committed, Expectation, History, Operation, Outcomes, Query, Request, Row, Step, Unjudged, VersionRef,
};
use sha2::{Digest, Sha256};

use super::changes::judge_changes;
use super::files::{Files, Turnover};
use super::history::judge_history;
use super::pruning::judge_pruning;
use super::read::{Verdict, judge_read};
use super::readers::Reader;
use super::rows::in_order;
use super::stream::judge_stream;
use crate::capability::Capability;
use crate::case::Case;
use crate::engine::{Engine, EngineError, EngineInfo, ErrorClass, Metrics, Reading};
use crate::facts::Annals;
use crate::failure::{Blame, Failure};
use crate::guard::Guard;
use crate::known::Known;
use crate::runner::Run;

/// Why a case ends early.
pub(crate) enum Stop {
    Failed(Box<Failure>),
    /// A failure that is reported already leaves nothing to check.
    Reported,
    Unjudged(Unjudged),
    /// This step alone cannot be judged, and has not run. The case goes on.
    Skipped(String),
    Environment(String),
}

impl Stop {
    /// `None` for an error that is the engine's answer, right or wrong.
    pub fn at(EngineError { class, message }: &EngineError) -> Option<Self> {
        let crash = |rule: &str, title: &str| Failure::new("crash", rule, title);
        Some(match class {
            ErrorClass::Panic => crash("panic", "The engine panics").error(message).into(),
            ErrorClass::Abort => crash("abort", "The engine ends its process").detail(message).into(),
            ErrorClass::Hang => crash("hang", "The engine does not finish a step in time").detail(message).into(),
            ErrorClass::Skipped => Self::Skipped(message.clone()),
            ErrorClass::Environment => Self::Environment(message.clone()),
            _ => return None,
        })
    }

    pub fn skipped(cause: Unjudged) -> Self {
        Self::Skipped(cause.to_string())
    }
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
    pub reply: Result<Metrics, EngineError>,
    /// The table afterwards, as its files show it or else as the engine reads it. `None` where there is none.
    pub after: Option<Result<Reading, EngineError>>,
    /// The engine's own read, where `after` is that of the files.
    pub own_read: Option<Result<Reading, EngineError>>,
    /// What the protocol's rules make of the new files.
    pub report: Report,
    pub turnover: Turnover,
    /// Every file before the write, where a check needs them.
    pub listed: Option<Vec<FileInfo>>,
}

impl Written<'_> {
    pub fn keyword(&self) -> String {
        keyword(self.operation)
    }
}

/// The statement's keyword, for titles.
pub(super) fn keyword(operation: &Operation) -> String {
    match operation {
        Operation::Append(_) => "INSERT".to_owned(),
        Operation::Overwrite(_) => "INSERT OVERWRITE".to_owned(),
        other => other.name().replace('-', " ").to_uppercase(),
    }
}

pub(crate) struct Trial<'a> {
    pub engine: Guard<'a>,
    pub info: EngineInfo,
    pub readers: Vec<Reader<'a>>,
    pub co_writer: Option<Reader<'a>>,
    /// As `NAME@VERSION`, while a reader has the place of `engine`.
    pub reader: Option<String>,
    pub case: &'a Case,
    /// The step in progress.
    pub index: usize,
    pub history: History,
    /// The step that made each version of `history`.
    pub made_by: Vec<usize>,
    pub table_id: Option<String>,
    /// Why every reader must now refuse the table.
    pub unreadable: Option<String>,
    pub files: Option<Files>,
    pub scratch: Option<Arc<dyn Scratch>>,
    /// Before the last step, the files alone say what a write did, and the engine is not asked to read them.
    pub is_hasty: bool,
    /// What made-up reads step around. `None` switches them off.
    probing: Option<&'a Known>,
    annals: Annals<'a>,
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
            co_writer: None,
            reader: None,
            case,
            index: 0,
            made_by: Vec::new(),
            table_id: None,
            unreadable: None,
            files: None,
            scratch: None,
            is_hasty: false,
            probing,
            annals: Annals::default(),
            run: Run::default(),
        }
    }

    pub fn begin_step(&mut self, index: usize) {
        (self.index, self.run.reached) = (index, index + 1);
        self.annals.begin(&self.case.steps[index], &self.history);
    }

    /// Takes what the write in progress may do. The reads that follow it need its facts, to step around known findings.
    pub fn expecting(&mut self, outcomes: &Outcomes) {
        if self.probing.is_some_and(Known::avoids_any) {
            self.annals.note(outcomes);
        }
    }

    pub fn is_at_last_step(&self) -> bool {
        self.index + 1 == self.case.steps.len()
    }

    pub fn declares(&self, capability: Capability) -> bool {
        self.info.capabilities.contains(&capability)
    }

    pub fn report(&mut self, failure: Failure) {
        self.run.failures.push(failure.at(self.case, self.index, self.annals.facts()));
    }

    /// Calls the engine. A panic is never a right answer, so it ends the case here.
    pub fn call<T>(
        &mut self,
        call: impl FnOnce(&mut dyn Engine) -> Result<T, EngineError>,
    ) -> Result<Result<T, EngineError>, Stop> {
        let reply = self.engine.call(call);
        reply.as_ref().err().and_then(Stop::at).map_or(Ok(reply), Err)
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
        let intact =
            files.rows_at(self.history.number(version)).is_ok_and(|rows| self.history.table(version).has_rows(&rows));
        if intact && !self.run.failures.iter().any(Failure::spoils_the_files) { Blame::Reader } else { Blame::Writer }
    }

    pub fn is_stale(&self, written: &Written<'_>) -> bool {
        written.start != self.history.latest()
    }

    /// Whether the table has a version that the history does not.
    pub fn has_committed(&self, after: &Reading) -> bool {
        self.latest_number() != Some(after.version)
    }

    pub fn latest_number(&self) -> Option<u64> {
        self.history.latest().map(|latest| self.history.number(latest))
    }

    /// A version as the engine knows it: by its own number, or by a time that its files give.
    pub fn address(&self, version: &VersionRef) -> Result<VersionRef, Stop> {
        let Some(label) = version.label() else { return Ok(version.clone()) };
        let labelled = self.history.resolve(&VersionRef::Step(label.clone()))?.version();
        let number = self.history.number(labelled.unwrap_or(0));
        let unclear = || Stop::Skipped(format!("the files give version {number} no time of its own"));
        let times = || self.files.as_ref().and_then(|files| files.times_of(number)).ok_or_else(unclear);
        Ok(match version {
            VersionRef::TimeOfStep(_) => VersionRef::Time(times()?.0),
            VersionRef::TimeBeforeStep(_) => VersionRef::Time(times()?.1),
            _ => VersionRef::Number(number),
        })
    }

    pub fn address_versions(&self, request: &mut Request) -> Result<(), Stop> {
        match request {
            Request::Restore(to) => *to = self.address(to)?,
            Request::Vacuum(vacuum) => {
                vacuum.keep = vacuum.keep.iter().map(|kept| self.address(kept)).collect::<Result<_, _>>()?
            }
            _ => {}
        }
        Ok(())
    }

    /// Every file in the table's folder, if the engine shows them all.
    pub fn walk(&self) -> Result<Option<Vec<FileInfo>>, Stop> {
        let files = self.scratch.as_ref().map(|scratch| scratch.walk()).transpose();
        files.map_err(|error| Stop::Environment(format!("cannot list the table's files: {error}")))
    }

    /// Adds a write that has passed its checks to the history. Returns whether it changed a row.
    pub fn accept(&mut self, written: &Written<'_>) -> bool {
        let (Ok(_), Some(Ok(after))) = (&written.reply, &written.after) else { return false };
        let rows: Vec<Row> = in_order(after, &after.definition.schema.names()).unwrap_or_default();
        let changed = self.history.latest().is_some_and(|latest| !self.history.table(latest).has_rows(&rows));
        let committed = self.has_committed(after).then_some(Committed { number: after.version, rows });
        self.made_by.extend(committed.as_ref().map(|_| self.index));
        self.history.accept(written.start, written.operation, &written.expectation.outcomes, committed);
        self.table_id.get_or_insert_with(|| after.table_id.clone());
        changed
    }

    /// Runs a step that only reads.
    pub fn judge(&mut self, step: &Step) -> Result<Verdict, Stop> {
        let latest = self.history.latest().unwrap_or(0);
        match &step.action {
            Action::Select(query) => {
                let mut verdict = judge_read(self, step.writer.as_deref(), query)?;
                if step.writer.is_none() {
                    judge_pruning(self, query, &mut verdict)?;
                }
                Ok(verdict)
            }
            Action::Changes(range) => judge_changes(self, range),
            Action::Stream(reader) => judge_stream(self, reader, latest),
            Action::History => judge_history(self, latest),
            _ => Err(Unjudged::IllFormed("the runner does not know this step".to_owned()).into()),
        }
    }

    /// True of one step in four. It depends on the case alone, so that a replay makes the same reads.
    pub fn has_its_turn(&self) -> bool {
        Sha256::digest(format!("{} {}", self.index, self.case.steps[self.index]))[0].is_multiple_of(4)
    }

    /// Whether a read that the case does not hold would set off a known finding.
    pub fn avoids(&mut self, read: &Step) -> bool {
        let known = self.probing.filter(|known| known.avoids_any());
        known.is_some_and(|known| {
            known.avoids_for(self.reader.as_deref(), &self.annals.facts_of_next(read, &self.history))
        })
    }

    /// Makes a read that the case does not hold, of the model's `version` or else of the latest.
    pub fn probe(&mut self, query: Query, version: Option<usize>) -> Result<(), Stop> {
        self.probe_with(version, |version| Action::Select(Query { version, ..query }))
    }

    /// The same for any kind of read, which `action` makes of a name for `version`.
    pub fn probe_with(
        &mut self,
        version: Option<usize>,
        action: impl FnOnce(Option<VersionRef>) -> Action,
    ) -> Result<(), Stop> {
        if self.probing.is_none() || self.history.latest().is_none() || (self.info.costly_reads && !self.has_its_turn())
        {
            return Ok(());
        }
        let label = version.map(|version| {
            let step = self.made_by[version];
            (step, self.case.steps[step].label.clone().unwrap_or_else(|| format!("version_of_{step}")))
        });
        label.iter().zip(version).for_each(|((_, label), version)| self.history.label(label, version));
        let step = Step::from(action(label.as_ref().map(|(_, label)| VersionRef::Step(label.clone()))));
        if !Capability::needed_by(&step, &self.history).into_iter().all(|need| self.declares(need)) {
            return Ok(());
        }
        let failure = match (!self.avoids(&step)).then(|| self.judge(&step)) {
            Some(Ok(verdict)) => verdict.failure,
            Some(Err(Stop::Failed(failure))) => Some(*failure),
            None | Some(Err(Stop::Unjudged(_) | Stop::Skipped(_))) => None,
            Some(Err(environment)) => return Err(environment),
        };
        if let Some(failure) = failure {
            let facts = self.annals.facts_of_next(&step, &self.history);
            let mut witness = Case { steps: [&self.case.steps[..=self.index], &[step]].concat() };
            label.into_iter().for_each(|(step, label)| witness.steps[step].label = Some(label));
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
