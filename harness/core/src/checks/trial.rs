//! The state of one case in progress, which the runner and the checks share.

use std::sync::Arc;

use deltacheck_log::FileInfo;
use deltacheck_log::scratch::Scratch;
use deltacheck_model::{Action, Committed, History, Outcomes, Request, Row, Step, Unjudged, VersionRef};

use super::changes::judge_changes;
use super::files::Files;
use super::history::judge_history;
use super::pruning::judge_pruning;
use super::read::{Verdict, judge_read};
use super::readers::Reader;
use super::rows::in_order;
use super::stream::judge_stream;
use super::{Stop, Written};
use crate::capability::Capability;
use crate::case::Case;
use crate::engine::{Engine, EngineError, EngineInfo, Reading};
use crate::facts::Annals;
use crate::failure::{Blame, Failure};
use crate::guard::Guard;
use crate::known::Known;
use crate::runner::Run;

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
    pub(super) probing: Option<&'a Known>,
    pub(super) annals: Annals<'a>,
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
}
