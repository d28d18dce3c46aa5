//! Runs a write on the main table: calls the engine, gathers what it did, has that judged, and records it.

use deltacheck_log::FileInfo;
use deltacheck_model::{Actor, Committed, Expectation, Force, Operation, Outcomes, Request, Scan, Step, Unjudged};

use super::engines::{Reply, Role};
use super::session::{Depth, Session};
use crate::checks::files::{Audit, Files};
use crate::checks::observation::Write;
use crate::checks::rows::{are_same, take_in_order};
use crate::checks::sink::{Checked, Stop};
use crate::checks::{self, form, outcome, retention, snapshot, untouched, upkeep, writer_snapshot};
use crate::engine::{Engine, Metrics, Source};
use crate::failure::Blame;
use crate::forms::in_form;
use crate::run::StepResult;
use crate::unspecified::open_write;

impl Session<'_> {
    pub fn write(&mut self, step: &Step, operation: &Operation, start: Option<usize>) -> Checked {
        if step.form.defers_creation() {
            return self.defer_creation(step, operation);
        }
        let expectation = match self.model.history().expect_in(&step.form, start, operation) {
            Ok(expectation) => expectation,
            Err(cause) => return self.write_unspecified(step, operation, cause),
        };
        let batch = expectation.request.rows().filter(|_| start.is_some() && step.form.is_plain());
        self.expecting(&expectation.outcomes, batch);
        let mut write = self.observe_write(step, operation, start, expectation)?;
        let (context, sink) = self.view(Role::Writer);
        snapshot::follow_choices(&context, &mut write, sink)?;
        match checks::OF_A_WRITE.iter().try_for_each(|check| check(&context, &write, sink)) {
            Err(Stop::Failed(failure)) => return self.recover(write, *failure),
            checked => checked?,
        }
        self.record(&mut write);
        // The reads that follow need the room.
        (write.outcomes, write.after, write.own_read) = Default::default();

        if retention::is_due(operation, self.model.history()) {
            self.judge(Role::Writer, retention::check, &write.keyword())?;
        }
        if let Some(folder) = self.case.steps[0].form.get("folder") {
            self.judge(Role::Writer, form::check_neighbours, &folder)?;
        }
        self.read_writers_snapshot(step, &write)?;
        if self.looks_only_at_files() {
            return self.read_clones(&write.keyword());
        }
        self.probe_after(&write)?;
        self.read_clones(&write.keyword())?;
        self.probe_by_readers(&write)
    }

    /// Tells the engine of the table that its next write is to make.
    fn defer_creation(&mut self, step: &Step, operation: &Operation) -> Checked {
        let request = self.model.history_mut().defer_creation(&step.form, operation)?.request;
        let reply = self.send(step, &request);
        self.count(step, reply.as_ref().map(Result::is_err));
        self.judge(Role::Writer, outcome::check_reply, &outcome::Answer::to_valid("CREATE", reply?.err()))
    }

    /// Holds a write that the model cannot judge, for this `cause`, to what is true of any. The case ends with it.
    fn write_unspecified(&mut self, step: &Step, operation: &Operation, cause: Unjudged) -> Checked {
        if let Some(request) = open_write(step, &self.model.catalog) {
            let expectation = Expectation { request, outcomes: Outcomes::default() };
            let write = self.observe_write(step, operation, self.model.history().latest(), expectation)?;
            let (context, sink) = self.view(Role::Writer);
            checks::OF_ANY_WRITE.iter().try_for_each(|check| check(&context, &write, sink))?;
        }
        Err(cause.into())
    }

    fn observe_write<'a>(
        &mut self,
        step: &Step,
        operation: &'a Operation,
        start: Option<usize>,
        mut expectation: Expectation<Request>,
    ) -> Result<Write<'a>, Stop> {
        let history = self.model.history();
        let is_stale = start != history.latest();
        let must_list = untouched::is_due(operation, start, history) || upkeep::is_due(&step.form);
        let form = history.deferred_creation().map_or_else(|| step.form.clone(), |create| create.and(&step.form));
        if self.engines.info(Role::of(step)).may_refuse_form(step) {
            expectation.outcomes.refuse(Force::May, "form", "the engine need not take this form");
        }
        history.allow_for_cleanup(step.writer(), &mut expectation.outcomes);
        self.address_versions(&mut expectation.request)?;
        let listed = self.list_if(must_list)?;
        let reply = self.send(step, &expectation.request);
        drop(expectation.request);
        self.count(step, reply.as_ref().map(Result::is_err));
        let (reply, outcomes) = (reply?, expectation.outcomes);
        self.run.steps[self.index] = StepResult::of(&reply, outcomes.force().filter(|_| !is_stale));

        let reads = self.depth != Depth::Quick || self.files.is_none() || self.is_at_last_step();
        let reads = reads && !self.looks_only_at_files();
        let read = reads.then(|| self.engines.call(Role::Writer, |it| it.read(Source::Latest, &Scan::default())));
        let mut read = read.transpose()?;
        // A table may be too large to hold thrice, so the model's rows stand in for the engine's where they are the same.
        let expected = outcomes.results.first().filter(|_| self.files.is_some());
        let stand_in = expected.filter(|expected| matches!(&read, Some(Ok(read)) if are_same(expected, &read.rows)));
        if let (Some(_), Some(Ok(read))) = (stand_in, &mut read) {
            read.rows = Vec::new();
        }
        let (audit, mut own_read) = match self.files.as_mut().map(Files::audit).transpose()? {
            Some(audit) => (audit, read),
            None => {
                // Before there is a table, an error is how the engine says so.
                let table = read.filter(|read| read.is_ok() || reply.is_ok() || start.is_some());
                (Audit { table, ..Audit::default() }, None)
            }
        };
        let Audit { table: after, report, turnover } = audit;
        let mut has_read_the_same = false;
        if let (Some(rows), Some(Ok(read))) = (stand_in, &mut own_read) {
            has_read_the_same =
                matches!(&after, Some(Ok(files)) if files.columns == read.columns && are_same(rows, &files.rows));
            if !has_read_the_same {
                read.rows.clone_from(rows);
            }
        }
        let listings = listed.zip(self.list_if(must_list)?);
        Ok(Write {
            operation,
            form,
            start,
            is_stale,
            outcomes,
            reply,
            after,
            own_read,
            has_read_the_same,
            report,
            turnover,
            listings,
        })
    }

    /// Has the step's own engine do a write.
    fn send(&mut self, step: &Step, request: &Request) -> Result<Reply<Metrics>, Stop> {
        let write = |engine: &mut dyn Engine| in_form(engine, &step.form, |it| it.write(step.writer(), request));
        if !step.is_by_co_writer() {
            return self.engines.call(Role::Writer, write);
        }
        let reply = self.engines.call(Role::CoWriter, |it| it.refresh().and_then(|()| write(it)));
        let reply = reply.map_err(|stop| match stop {
            Stop::Failed(failure) => failure.blame(Blame::Writer).into(),
            other => other,
        })?;
        self.engines.refresh_writer().map(|()| reply)
    }

    /// Every file in the table's folder, if the engine shows them all.
    fn list_if(&self, is_wanted: bool) -> Result<Option<Vec<FileInfo>>, Stop> {
        let files = self.scratch.as_ref().filter(|_| is_wanted).map(|scratch| scratch.walk()).transpose();
        files.map_err(|error| Stop::Environment(format!("cannot list the table's files: {error}")))
    }

    /// Adds a write to the model, with the rows that it really left.
    pub fn record(&mut self, write: &mut Write<'_>) {
        let (Ok(_), Some(Ok(after))) = (&write.reply, &mut write.after) else { return };
        let history = self.model.history();
        let names = after.definition.schema.names();
        let rows = take_in_order(after, &names).unwrap_or_default();
        let is_changed = history.latest().is_some_and(|latest| !history.table(latest).has_rows(&rows));
        self.run.tally.of(write.operation.name()).changed += u64::from(is_changed);
        let committed =
            (history.latest_number() != Some(after.version)).then_some(Committed { number: after.version, rows });
        self.model.made_by.extend(committed.as_ref().map(|_| self.index));
        self.model.history_mut().accept(write.start, write.operation, &write.outcomes, committed);
        self.model.table_ids.push(after.table_id.clone());
    }

    /// Learns which version the step's writer, if it has one, holds now.
    fn read_writers_snapshot(&mut self, step: &Step, write: &Write<'_>) -> Checked {
        let (Some(writer), Some(start), Ok(_)) = (step.writer(), write.start, &write.reply) else { return Ok(()) };
        let reply = self.engines.call(Role::Writer, |engine| engine.read(Source::Writer(writer), &Scan::default()))?;
        let held = reply.as_ref().ok().and_then(|reading| self.model.history().numbered(reading.version));
        let snapshot = writer_snapshot::HeldSnapshot { writer, keyword: write.keyword(), start, reply };
        self.judge(Role::Writer, writer_snapshot::check, &snapshot)?;
        self.model.history_mut().hold(writer, held.unwrap_or(start));
        Ok(())
    }

    /// Takes the write that leaves a table which every engine must refuse, for `reason`.
    pub fn make_unreadable(&mut self, step: &Step, operation: &Operation, reason: Option<&String>) -> Checked {
        if step.actor != Actor::Fresh || step.table.is_some() {
            return Err(Unjudged::Unspecified("only a plain step can make a table unreadable".to_owned()).into());
        }
        let request = self.model.history().expect(self.model.history().latest(), operation)?.request;
        let reply = self.engines.call(Role::Writer, |engine| engine.write(None, &request))?;
        reply.map_err(|error| Unjudged::Unspecified(format!("the table was not made unreadable: {error}")))?;
        self.model.history_mut().simulate(step)?;
        self.model.made_by.push(self.index);
        self.model.unreadable = reason.cloned();
        Ok(())
    }
}
