//! Takes one step of a case, and records how it ended.

use std::ops::ControlFlow;
use std::time::Duration;

use deltacheck_model::{Action, Step, Unjudged};

use super::engines::Role;
use super::session::Session;
use crate::checks::sink::{Checked, Stop};
use crate::checks::{outcome, unreadable};
use crate::failure::{Blame, Check, Failure, Severity};
use crate::forms::is_judged_when_relaxed;
use crate::run::{Refusal, RunError, StepResult};

/// Between the writes of a case that names the time of a commit. It is several ticks of a file system's clock.
const PAUSE: Duration = Duration::from_millis(20);
const PAUSE_IN_MEMORY: Duration = Duration::from_millis(2);

impl Session<'_> {
    /// Takes step `index`, and says whether the case goes on. This is the one place that decides that.
    pub fn step(&mut self, index: usize) -> Result<ControlFlow<()>, RunError> {
        let (step, earlier) = (&self.case.steps[index], self.sink.failures.len());
        self.index = index;
        self.pause_before(step);
        self.facts.begin(step, &self.model.catalog);
        self.run.steps.push(StepResult::Done);
        let mut stop = self.take_by_all(step).err();
        if let Some(cause) = self.fault_of_file_system(stop.as_ref(), earlier) {
            self.sink.failures.truncate(earlier);
            stop = Some(Unjudged::Unspecified(cause).into());
        }
        let (goes_on, is_fatal) = (stop.is_none(), matches!(stop, Some(Stop::Failed(_))));
        match stop {
            None => self.model.catalog.finish(step),
            Some(Stop::Failed(failure)) => self.sink.report(*failure),
            Some(Stop::Unjudged(cause)) => self.skip(step, format!("{cause}; the case ends here")),
            Some(Stop::Reported | Stop::Skipped(_)) => {}
            Some(Stop::Environment(cause)) => return Err(RunError(cause)),
        }
        self.attribute(step, earlier, is_fatal);
        let goes_on = goes_on && !self.is_spoilt_by_a_known_bug(earlier);
        Ok(if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    }

    fn pause_before(&self, step: &Step) {
        if let (Some(files), Action::Write(_) | Action::Stage(_), true) = (&self.files, &step.action, self.names_a_time)
        {
            std::thread::sleep(if files.folder().is_some() { PAUSE } else { PAUSE_IN_MEMORY });
        }
    }

    /// Places the step's failures, which follow the `earlier` ones, and lets its own decide its result.
    fn attribute(&mut self, step: &Step, earlier: usize, is_fatal: bool) {
        let is_race = matches!(step.action, Action::EndRace(_));
        let mut result = None;
        for failure in &mut self.sink.failures[earlier..] {
            if failure.witness.is_none() {
                failure.facts = self.facts.facts();
                let is_own = is_race || failure.signature.reader.is_none();
                if is_own && (is_fatal || failure.signature.severity == Severity::Violation) {
                    result = Some(if is_race { StepResult::Failed } else { result_of(failure) });
                }
                if step.is_by_co_writer() && is_own && failure.blame == Blame::Writer {
                    failure.signature.reader = self.engines.label(Role::CoWriter);
                }
            }
            failure.place(self.case, self.index);
        }
        result.into_iter().for_each(|result| self.run.steps[self.index] = result);
    }

    fn skip(&mut self, step: &Step, reason: String) {
        self.run.tally.of(step.action.name()).skipped += 1;
        self.run.steps[self.index] = StepResult::Skipped { reason };
    }

    /// Has the step's own engine take it, and then the readers, if it is a read of the main table.
    fn take_by_all(&mut self, step: &Step) -> Checked {
        let taken = self.take(step);
        let history = self.model.history();
        let is_of_a_race = history.race().is_some() || step.action == Action::BeginRace;
        match taken {
            // Without a table no other step makes sense, and nor does a part of a race.
            Err(Stop::Skipped(cause)) if history.latest().is_none() || is_of_a_race => {
                return Err(Unjudged::Unspecified(cause).into());
            }
            Err(Stop::Skipped(cause)) => self.skip(step, cause),
            taken => taken?,
        }
        match step.action {
            Action::EndRace(_) | Action::Stage(_) => self.engines.refresh_readers(),
            Action::Select(_) | Action::Changes(_) | Action::History
                if step.actor.name().is_none() && step.table.is_none() =>
            {
                self.by_each_reader(|session, role| {
                    session.vet_capabilities(role, step)?;
                    session.spare(role)?;
                    session.read(role, step).map(drop)
                })
            }
            _ => Ok(()),
        }
    }

    fn spare(&mut self, role: Role) -> Checked {
        let Some(reader) = self.engines.label(role).filter(|_| self.spares_readers) else { return Ok(()) };
        if !self.known.spares(&reader, &self.facts.facts()) {
            return Ok(());
        }
        self.engines.reads.of(&reader).skipped += 1;
        Err(Stop::Skipped("it would meet a known bug of the reader".to_owned()))
    }

    fn vet_capabilities(&mut self, role: Role, step: &Step) -> Checked {
        if step.is_by_co_writer() && !self.engines.has_co_writer() {
            return Err(Stop::Skipped("there is no co-writer".to_owned()));
        }
        let (engine, history) = (self.engines.info(role), self.model.catalog.history(step.table.as_deref()));
        if let Some(cause) = engine.format_rules_out(step, history) {
            return Err(Stop::Skipped(cause.to_owned()));
        }
        let lacking = engine.lacks(step, history);
        let taker = engine.taker_of(step);
        let cause = lacking.map(|lacking| format!("the engine does not declare {lacking}"));
        cause
            .or_else(|| taker.limits.rule_out(step, || self.facts.facts()))
            .map_or(Ok(()), |cause| Err(Stop::Skipped(cause)))
    }

    fn vet_form(&self, step: &Step) -> Checked {
        let lacking = self.engines.info(Role::of(step)).undeclared_part(step);
        if !lacking.is_plain() {
            return Err(Stop::Skipped(format!("the engine does not declare {} {lacking}", step.action.name())));
        }
        if !is_judged_when_relaxed(step, &self.model.catalog) {
            return Err(Stop::Skipped("the engine's checks are relaxed, and the step may be refused".to_owned()));
        }
        Ok(())
    }

    fn take(&mut self, step: &Step) -> Checked {
        self.vet_capabilities(Role::Writer, step)?;
        self.vet_form(step)?;
        self.skip_if_senseless(step)?;
        let start = self.model.catalog.start(step)?;
        let is_unreadable = self.model.unreadable.is_some();
        let spoils = unreadable::reason(self.engines.info(Role::Writer), step);
        let done = |()| StepResult::Done;
        let result = match (&step.action, &step.table) {
            (Action::BeginRace, _) if is_unreadable => {
                return Err(Stop::Skipped("the table is one that must be refused".to_owned()));
            }
            (Action::BeginRace, _) => return Ok(self.model.history_mut().begin_race()?),
            (Action::EndRace(turns), _) => self.end_race(turns).map(done),
            // It runs, and is counted, at the end of its race.
            _ if self.model.history().race().is_some() => {
                self.run.steps[self.index] = StepResult::Skipped { reason: "its race was not run".to_owned() };
                return Ok(self.model.history_mut().join_race(step)?);
            }
            _ if is_unreadable => self.read(Role::Writer, step),
            (Action::Write(operation), _) if spoils.is_some() => {
                self.make_unreadable(step, operation, spoils).map(done)
            }
            (_, Some(name)) => self.step_on_clone(name, step),
            // A write counts as soon as the engine has answered, whatever the checks then make of it.
            (Action::Write(operation), None) => return self.write(step, operation, start),
            (Action::Stage(staging), None) => self.stage(staging).map(done),
            (Action::Clone { name, deep }, None) => self.make_clone(name, *deep).map(done),
            (Action::Open(writer), None) => self.open(writer, start.unwrap_or(0)).map(done),
            (Action::Select(_) | Action::Changes(_) | Action::History | Action::Stream(_), None) => {
                self.read(Role::Writer, step)
            }
        };
        self.count(step, result.as_ref().map(|result| *result != StepResult::Done));
        self.run.steps[self.index] = result?;
        Ok(())
    }

    fn open(&mut self, writer: &str, version: usize) -> Checked {
        let error = self.engines.call(Role::Writer, |engine| engine.open(writer))?.err();
        self.judge(Role::Writer, outcome::check_reply, &outcome::Answer::to_valid("OPEN", error))?;
        self.model.history_mut().hold(writer, version);
        Ok(())
    }
}

/// The result of a step that has shown `failure`.
pub(super) fn result_of(failure: &Failure) -> StepResult {
    if failure.signature.is_of(Check::Outcome) && failure.signature.rule == "fails" {
        return StepResult::Refused { message: failure.detail.clone(), expected: Refusal::Wrong };
    }
    StepResult::Failed
}
