//! Other engines read what the writer wrote. Each takes the writer's place in the trial for a turn, so that the same
//! checks judge it.

use std::mem::swap;

use deltacheck_model::{Query, Step};

use super::changes::ChangeFeed;
use super::filtered_read::FilteredRead;
use super::time_travel::TimeTravel;
use super::{Check, Stop, Trial, Written};
use crate::engine::{Engine, EngineInfo};
use crate::failure::{Failure, Severity};
use crate::guard::Guard;
use crate::tally::Counts;

/// An engine beside the one under test.
pub(crate) struct Reader<'a> {
    engine: Guard<'a>,
    info: EngineInfo,
    /// It has failed in this case, and would only show the same bug again in other ways.
    has_failed: bool,
}

impl<'a> Reader<'a> {
    pub fn new(engine: &'a mut dyn Engine) -> Self {
        Self { info: engine.info(), engine: Guard::new(engine), has_failed: false }
    }
}

/// After a write, each reads the whole table, earlier versions, and through a filter.
pub(super) struct Readers;

impl Check for Readers {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop> {
        if written.reply.is_err() {
            return Ok(());
        }
        // The writer has just made the same reads, so its own further ways to read make them only now and then.
        let own_paths = format!("{}/", trial.info.name);
        let is_due = trial.is_at_last_step() || trial.has_its_turn();
        let rests = |trial: &Trial<'_>| !is_due && trial.info.name.starts_with(&own_paths);
        trial.by_each_reader(|trial| if rests(trial) { Ok(()) } else { trial.probe(Query::default(), None) })?;
        trial.by_each_reader(|trial| if rests(trial) { Ok(()) } else { TimeTravel.check(trial, written) })?;
        trial.by_each_reader(|trial| ChangeFeed.check(trial, written))?;
        trial.by_each_reader(|trial| FilteredRead.check(trial, written))
    }
}

impl<'a> Trial<'a> {
    /// Shows the other engines the table that the writer has made room for.
    pub fn attach_readers(&mut self) -> Result<(), String> {
        let folder = self.files.as_ref().and_then(|files| files.folder());
        for reader in self.readers.iter_mut().chain(&mut self.co_writer) {
            let folder = folder.as_ref().ok_or("other engines can share only a table that is in a folder")?;
            let attached = reader.engine.call(|engine| engine.attach(folder));
            attached.map_err(|error| format!("{} cannot share a table: {error}", reader.info.name))?;
        }
        Ok(())
    }

    pub fn refresh_readers(&mut self) -> Result<(), Stop> {
        let refreshed = self.readers.iter_mut().try_for_each(|reader| reader.engine.call(|engine| engine.refresh()));
        refreshed.map_err(|error| Stop::Environment(error.message))
    }

    /// Has each reader `take` a read that the case holds, unless it is from a writer's snapshot.
    pub fn repeat_by_readers(&mut self, step: &Step, take: impl Fn(&mut Self) -> Result<(), Stop>) -> Result<(), Stop> {
        if step.writer.is_some() {
            return Ok(());
        }
        self.by_each_reader(|trial| {
            // The steps of a case count once, for the writer.
            let (tally, skipped) = (trial.run.tally.clone(), trial.run.skipped.clone());
            let outcome = take(trial);
            (trial.run.tally, trial.run.skipped) = (tally, skipped);
            outcome
        })
    }

    /// The counts of the reader whose turn it is.
    pub fn reader_counts(&mut self) -> Option<&mut Counts> {
        Some(self.run.readers.of(self.reader.as_ref()?))
    }

    fn by_each_reader(&mut self, read: impl Fn(&mut Self) -> Result<(), Stop>) -> Result<(), Stop> {
        // No reader is to blame for what it makes of broken files.
        if self.run.failures.iter().any(Failure::spoils_the_files) {
            return Ok(());
        }
        let mut readers = std::mem::take(&mut self.readers);
        let outcome =
            readers.iter_mut().filter(|reader| !reader.has_failed).try_for_each(|reader| self.turn(reader, &read));
        self.readers = readers;
        outcome
    }

    fn turn(&mut self, reader: &mut Reader<'a>, read: impl Fn(&mut Self) -> Result<(), Stop>) -> Result<(), Stop> {
        let earlier = self.run.failures.len();
        self.change_places(reader);
        self.reader = Some(self.info.label());
        let outcome = match read(self) {
            Err(Stop::Failed(failure)) => {
                let goes_on = !failure.ended_the_process();
                self.report(*failure);
                if goes_on { Ok(()) } else { Err(Stop::Reported) }
            }
            Err(Stop::Unjudged(_) | Stop::Skipped(_)) => Ok(()),
            other => other,
        };
        let label = self.reader.take();
        self.change_places(reader);
        for failure in &mut self.run.failures[earlier..] {
            failure.signature.reader.clone_from(&label);
            reader.has_failed |= failure.signature.severity == Severity::Violation;
        }
        outcome
    }

    pub(super) fn change_places(&mut self, reader: &mut Reader<'a>) {
        swap(&mut self.engine, &mut reader.engine);
        swap(&mut self.info, &mut reader.info);
        // The time of all engines is added up in the one that is in place.
        swap(&mut self.engine.spent, &mut reader.engine.spent);
    }
}
