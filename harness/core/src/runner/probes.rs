//! Probes: the reads that follow a write, and that the case does not hold.
//!
//! Which are made depends on the case alone, so that a replay makes the same ones.

use deltacheck_model::{Action, ChangeRange, Operation, Query, Step, VersionRef};
use sha2::{Digest, Sha256};

use super::engines::Role;
use super::filters::filter;
use super::session::{Depth, Session};
use crate::capability::Capability;
use crate::case::Case;
use crate::checks::observation::Write;
use crate::checks::sink::Checked;
use crate::forms::is_judged_when_relaxed;
use crate::generate::forms::of_probe;

/// The most earlier versions that are read after one write. It keeps the cost of a long case in step with its length.
const MOST_VERSIONS: usize = 8;

impl Session<'_> {
    pub fn probe_after(&mut self, write: &Write<'_>) -> Checked {
        if self.depth != Depth::Probing {
            return Ok(());
        }
        self.probe_earlier_versions(Role::Writer, write)?;
        self.probe_with_a_filter(Role::Writer, write)?;
        self.probe_the_feed(Role::Writer)?;
        self.probe_in_a_form(Role::Writer, write)
    }

    pub fn probe_by_readers(&mut self, write: &Write<'_>) -> Checked {
        if self.depth != Depth::Probing || write.reply.is_err() || self.engines.readers.is_empty() {
            return Ok(());
        }
        // The writer has just made the same reads, so its own further ways to read make them only now and then.
        let own_paths = format!("{}/", self.engines.info(Role::Writer).name);
        let is_due = self.is_at_last_step() || self.is_sampled();
        let rests = |session: &Self, role| !is_due && session.engines.info(role).name.starts_with(&own_paths);
        let whole = |_| Action::Select(Query::default());
        self.by_each_reader(|it, role| if rests(it, role) { Ok(()) } else { it.probe(role, None, whole) })?;
        self.by_each_reader(|it, role| if rests(it, role) { Ok(()) } else { it.probe_earlier_versions(role, write) })?;
        self.by_each_reader(Self::probe_the_feed)?;
        self.by_each_reader(|it, role| it.probe_with_a_filter(role, write))?;
        self.by_each_reader(|it, role| if rests(it, role) { Ok(()) } else { it.probe_in_a_form(role, write) })
    }

    /// True of one step in four.
    fn is_sampled(&self) -> bool {
        Sha256::digest(format!("{} {}", self.index, self.case.steps[self.index]))[0].is_multiple_of(4)
    }

    /// Earlier versions must still read as they did.
    fn probe_earlier_versions(&mut self, role: Role, write: &Write<'_>) -> Checked {
        let history = self.model.history();
        // These change what any version is read from. Other writes could harm only the one that they replace, unless
        // the log is old enough for them to clean it.
        let is_upkeep = matches!(write.operation, Operation::Vacuum(_) | Operation::Checkpoint | Operation::CleanLog);
        // That one was read as the latest a step ago, so it is read again only where it has come to differ in more than
        // its rows, and now and then.
        let is_due = self.is_at_last_step()
            || self.is_sampled()
            || write.start.is_some_and(|start| history.is_redefined_since(start));
        let count = if is_upkeep || !history.is_logged(0) { MOST_VERSIONS } else { usize::from(is_due) };
        let select = |version| Action::Select(Query { version, ..Query::default() });
        let mut earlier = (0..history.latest().unwrap_or(0)).rev().take(count);
        earlier.try_for_each(|version| self.probe(role, Some(version), select))
    }

    /// A filter aimed at values in the table must find the right rows, however the engine skips files.
    fn probe_with_a_filter(&mut self, role: Role, write: &Write<'_>) -> Checked {
        let history = self.model.history();
        let table = history.latest().map(|latest| history.table(latest));
        let Some(table) = table.filter(|table| !table.rows.is_empty() && write.reply.is_ok()) else { return Ok(()) };
        let (of_a_row, of_a_value) = filter(table, &format!("{} {}", self.index, write.operation));
        let select = |predicate| Action::Select(Query { predicate: Some(predicate), ..Query::default() });
        let of_a_row = of_a_row.map(select).filter(|read| !self.avoids(role, &read.clone().into()));
        self.probe(role, None, |_| of_a_row.unwrap_or_else(|| select(of_a_value)))
    }

    /// The feed of each version is read as soon as it is committed.
    fn probe_the_feed(&mut self, role: Role) -> Checked {
        let history = self.model.history();
        let is_new = |latest: &usize| *latest > 0 && self.model.made_by[*latest] == self.index;
        match history.latest().filter(is_new).filter(|latest| history.table(*latest).definition.has_change_feed()) {
            Some(latest) => self.probe(role, Some(latest), |version| {
                Action::Changes(ChangeRange { from: version.unwrap_or(VersionRef::Number(0)), to: None })
            }),
            None => Ok(()),
        }
    }

    /// One more read of any of those kinds, or of the history, in a form that the engine declares.
    fn probe_in_a_form(&mut self, role: Role, write: &Write<'_>) -> Checked {
        let history = self.model.history();
        let Some(latest) = history.latest().filter(|_| !self.engines.info(role).forms.is_empty()) else {
            return Ok(());
        };
        let seed = format!("{} {} in a form", self.index, write.operation);
        let (dice, table) = (Sha256::digest(&seed), history.table(latest));
        let select = |predicate, version| Action::Select(Query { predicate, version, columns: None });
        let filter = (!table.rows.is_empty()).then(|| filter(table, &seed).1);
        let has_feed = latest > 0 && table.definition.has_change_feed();
        let form = Some(&dice[1..]);
        match dice[0] % 16 {
            0..7 if filter.is_some() => self.probe_in(form, role, None, |_| select(filter, None)),
            7..11 => self.probe_in(form, role, None, |_| select(None, None)),
            11..13 if latest > 0 => self.probe_in(form, role, Some(latest - 1), |version| select(None, version)),
            13 => self.probe_in(form, role, None, |_| Action::History),
            14.. if has_feed => self.probe_in(form, role, Some(latest), |version| {
                Action::Changes(ChangeRange { from: version.unwrap_or(VersionRef::Number(0)), to: None })
            }),
            _ => Ok(()),
        }
    }

    /// Whether a probe is beyond the limits of the engine in `role`, or would set off a known finding of it.
    fn avoids(&mut self, role: Role, read: &Step) -> bool {
        let reader = self.engines.label(role);
        let mut found = None;
        let mut facts = || found.get_or_insert_with(|| self.facts.facts_of_next(read, &self.model.catalog)).clone();
        self.engines.info(role).limits.rule_out(read, &mut facts).is_some()
            || (self.known.avoids_any() && self.known.avoids_for(reader.as_deref(), &facts()))
    }

    fn probe(
        &mut self,
        role: Role,
        version: Option<usize>,
        action: impl FnOnce(Option<VersionRef>) -> Action,
    ) -> Checked {
        self.probe_in(None, role, version, action)
    }

    /// Makes one probe, which `action` builds from a name for the model's `version`, and whose form is drawn from the
    /// bytes `form`. Where it fails, the failure gets a case that ends with the probe as a step of its own.
    fn probe_in(
        &mut self,
        form: Option<&[u8]>,
        role: Role,
        version: Option<usize>,
        action: impl FnOnce(Option<VersionRef>) -> Action,
    ) -> Checked {
        if self.model.history().latest().is_none() || (self.engines.info(role).costly_reads && !self.is_sampled()) {
            return Ok(());
        }
        let label = version.map(|version| {
            let step = self.model.made_by[version];
            let label = self.case.steps[step].label.clone().unwrap_or_else(|| format!("version_of_{step}"));
            self.model.history_mut().label(&label, version);
            (step, label)
        });
        let mut step = Step::from(action(label.as_ref().map(|(_, label)| VersionRef::Step(label.clone()))));
        if let Some(bytes) = form {
            let facts = self.facts.facts_of_next(&step, &self.model.catalog);
            step.form = of_probe(self.engines.info(role), &step, &facts, bytes);
            if step.form.is_plain() || !is_judged_when_relaxed(&step, &self.model.catalog) {
                return Ok(());
            }
        }
        let (needs, declared) =
            (Capability::needed_by(&step, self.model.history()), &self.engines.info(role).capabilities);
        if !needs.iter().all(|need| declared.contains(need)) || self.avoids(role, &step) {
            return Ok(());
        }
        let earlier = self.sink.failures.len();
        let outcome = self.read(role, &step).map(drop);
        let outcome = self.sink.go_on_after(outcome);
        for failure in &mut self.sink.failures[earlier..] {
            failure.facts = self.facts.facts_of_next(&step, &self.model.catalog);
            let mut steps = [&self.case.steps[..=self.index], std::slice::from_ref(&step)].concat();
            label.iter().for_each(|(step, label)| steps[*step].label = Some(label.clone()));
            failure.witness = Some(Case { steps });
        }
        outcome
    }
}
