//! Runs a read of the main table, on the writer or on a reader, and has it judged.

use deltacheck_model::{Action, ChangeRange, Expr, Force, Form, Query, Scan, Step, Unjudged, Value, VersionRef};

use super::engines::Role;
use super::session::Session;
use crate::capability::Capability;
use crate::checks::sink::{Checked, Stop};
use crate::checks::{changes, history, pruning, read, stream, unreadable};
use crate::engine::Source;
use crate::failure::Severity;
use crate::forms::in_form;
use crate::run::StepResult;

impl Session<'_> {
    pub fn read(&mut self, role: Role, step: &Step) -> Result<StepResult, Stop> {
        if let Some(reason) = self.model.unreadable.clone() {
            return self.read_unreadable(role, step, reason);
        }
        // A reader repeats a step in as much of its form as it declares.
        let form = &self.engines.info(role).declared_part(step);
        match &step.action {
            Action::Select(query) => self.select(role, step.writer(), query, form),
            Action::Changes(range) => self.read_changes(role, range, form),
            Action::Stream(reader) => self.stream(role, reader),
            Action::History => {
                let reply = self.engines.read(role, |engine| in_form(engine, form, |it| it.history()))?;
                let read = history::HistoryRead { limit: form.number("limit"), raced: self.raced_versions(), reply };
                self.judge(role, history::check, &read).map(|()| StepResult::of(&read.reply, None))
            }
            _ => Err(Unjudged::IllFormed(format!("{} is not a read", step.action.name())).into()),
        }
    }

    fn raced_versions(&self) -> Vec<u64> {
        let is_raced = |(_, step): &(usize, &usize)| matches!(self.case.steps[**step].action, Action::EndRace(_));
        let raced = self.model.made_by.iter().enumerate().filter(is_raced);
        raced.map(|(version, _)| self.model.history().number(version)).collect()
    }

    /// Has each reader that has not yet failed do `read`, and gives its name to whatever fails then.
    pub fn by_each_reader(&mut self, read: impl Fn(&mut Self, Role) -> Checked) -> Checked {
        // No reader is to blame for what it makes of broken files.
        if self.sink.has_broken_files() {
            return Ok(());
        }
        for role in self.engines.readers.clone() {
            let earlier = self.sink.failures.len();
            let outcome = read(self, role);
            let outcome = self.sink.go_on_after(outcome);
            for failure in &mut self.sink.failures[earlier..] {
                failure.signature.reader = self.engines.label(role);
                self.engines.readers.retain(|own| *own != role || failure.signature.severity != Severity::Violation);
            }
            outcome?;
        }
        Ok(())
    }

    fn select(&mut self, role: Role, writer: Option<&str>, query: &Query, form: &Form) -> Result<StepResult, Stop> {
        let order = self.engines.info(role).float_order;
        let (version, expectation) = self.model.history().locate(writer, query, order).map_err(Stop::skipped)?;
        if let Some(label) = self.engines.label(role)
            && !self.engines.info(role).can_open(self.model.history(), version)
        {
            self.engines.reads.of(&label).skipped += 1;
            return Err(Stop::Skipped("the version has no metadata for Iceberg".to_owned()));
        }
        let source = match (writer, query.version.as_ref().map(|version| self.address(version)).transpose()?) {
            (Some(writer), _) => Source::Writer(writer),
            (None, Some(VersionRef::Number(number))) => Source::Version(number),
            (None, Some(VersionRef::Time(millis))) => Source::Time(millis),
            (None, _) => Source::Latest,
        };
        if self.meets_a_hidden_nan(role, version, query) {
            let cause = "the writer's statistics leave out a NaN in a column of the filter";
            return Err(Stop::skipped(Unjudged::Unspecified(cause.to_owned())));
        }
        let reply =
            self.engines.read(role, |engine| in_form(engine, form, |it| it.read(source, &expectation.request.scan)))?;
        let (result, earlier) = (StepResult::of(&reply, expectation.outcomes.force()), self.sink.failures.len());
        self.judge(role, read::check, &read::Select { query, form, version, expectation, reply })?;
        if writer.is_none() && form.is_plain() && result == StepResult::Done && self.sink.failures.len() == earlier {
            self.select_with_partitions_hidden(role, query)?;
        }
        Ok(result)
    }

    /// Whether another engine would filter by a maximum that the writer has got wrong. A reader may trust a bound.
    fn meets_a_hidden_nan(&self, role: Role, version: usize, query: &Query) -> bool {
        fn has_nan(value: &Value) -> bool {
            let is_nan = value.as_floating().is_some_and(f64::is_nan);
            is_nan || matches!(value, Value::Struct(parts) if parts.iter().any(has_nan))
        }
        let table = self.model.history().table(version);
        let columns = query.predicate.iter().flat_map(Expr::columns);
        let mut places = columns.filter_map(|column| table.definition.schema.index_of(&column.name));
        let own_paths = format!("{}/", self.engines.info(Role::Writer).name);
        role != Role::Writer
            && !self.engines.info(role).name.starts_with(&own_paths)
            && self.sink.failures.iter().any(|failure| failure.signature.rule == "stats.maximum-covers-nan")
            && places.any(|place| table.rows.iter().any(|row| has_nan(&row[place])))
    }

    /// Repeats a read of one partition, while the files of the others hold only zeros.
    fn select_with_partitions_hidden(&mut self, role: Role, query: &Query) -> Checked {
        let (context, _) = self.view(role);
        let others = context.declares(Capability::ForeignFiles).then(|| pruning::other_partitions(&context, query));
        let (Some(others), Some(scratch)) = (others.flatten(), self.scratch.clone()) else { return Ok(()) };
        let failed = |error: std::io::Error| Stop::Environment(format!("cannot change the table's files: {error}"));
        let scan = self.model.history().locate(None, query, self.model.history().order())?.1.request.scan;
        let mut hidden = Vec::new();
        for file in scratch.walk().map_err(failed)?.into_iter().filter(|file| others.contains(&file.name)) {
            let content = scratch.content(&file).map_err(failed)?;
            scratch.replace(&file.name, vec![0; content.len()].into(), file.modified).map_err(failed)?;
            hidden.push((file, content));
        }
        let reply = self.engines.try_call(role, |engine| engine.read(Source::Latest, &scan));
        for (file, content) in hidden {
            scratch.replace(&file.name, content, file.modified).map_err(failed)?;
        }
        self.judge(role, pruning::check, &reply)
    }

    fn read_changes(&mut self, role: Role, range: &ChangeRange, form: &Form) -> Result<StepResult, Stop> {
        let feed = self.model.history().feed(range).map_err(Stop::skipped)?;
        let to = range.to.as_ref().map(|to| self.address(to)).transpose()?;
        let asked = ChangeRange { from: self.address(&range.from)?, to };
        let reply = self.engines.read(role, |engine| in_form(engine, form, |it| it.changes(&asked)))?;
        let result = StepResult::of(&reply, feed.refusal.as_ref().map(|refusal| refusal.force));
        self.judge(role, changes::check, &changes::FeedRead { range, feed, reply }).map(|()| result)
    }

    fn stream(&mut self, role: Role, reader: &str) -> Result<StepResult, Stop> {
        let outcomes = self.model.history().expect_stream(reader).map_err(Stop::skipped)?;
        let reply = self.engines.call(role, |engine| engine.stream(reader))?;
        if reply.is_ok() {
            self.model.history_mut().advance_stream(reader);
        }
        let result = StepResult::of(&reply, outcomes.force());
        self.judge(role, stream::check, &stream::StreamRead { outcomes, reply }).map(|()| result)
    }

    fn read_unreadable(&mut self, role: Role, step: &Step, reason: String) -> Result<StepResult, Stop> {
        if *step != (Step { label: step.label.clone(), ..Action::Select(Query::default()).into() }) {
            let cause = "only a plain SELECT is judged on a table that must be refused";
            return Err(Unjudged::Unspecified(cause.to_owned()).into());
        }
        let reply = self.engines.read(role, |engine| engine.read(Source::Latest, &Scan::default()))?;
        let result = StepResult::of(&reply, Some(Force::Must));
        self.judge(role, unreadable::check, &unreadable::ForbiddenRead { reason, reply }).map(|()| result)
    }
}
