//! The end of a race: the actors run, and what they did and said must add up to one history.

use deltacheck_log::Breach;
use deltacheck_model::{Action, Committed, Operation, Outcomes, Race, Scan, Step, StoreFault, Turn, Unjudged};

use super::engines::Role;
use super::session::Session;
use super::steps::result_of;
use crate::checks::race::actor::RaceActor;
use crate::checks::race::commits::{self, Calls, RaceCommit};
use crate::checks::race::replies;
use crate::checks::sink::{Checked, Stop};
use crate::checks::{own_read, protocol, retention};
use crate::engine::Source;
use crate::race::gate::{Event, Gate};
use crate::race::timeline::Timeline;
use crate::race::{self, Reply, Task};
use crate::run::{Refusal, StepResult};

impl Session<'_> {
    /// Runs the race, and gives its timeline to each failure that it shows.
    pub fn end_race(&mut self, turns: &[Turn]) -> Checked {
        let Some(race) = self.model.history_mut().end_race() else { return Ok(()) };
        let names: Vec<&str> = race.steps.iter().filter_map(|step| step.actor.name()).collect();
        let (gate, earlier) = (Gate::new(&names, turns), self.sink.failures.len());
        let mut outcome = self.run_race(&race, &gate);
        let last = if let Err(Stop::Failed(failure)) = &mut outcome { Some(&mut **failure) } else { None };
        for failure in self.sink.failures[earlier..].iter_mut().chain(last) {
            let timeline = Timeline::of(&names, &gate.events());
            failure.detail = format!("{}\n\n{timeline}", failure.detail);
            failure.timeline = Some(timeline);
        }
        outcome
    }

    fn run_race(&mut self, race: &Race, gate: &Gate) -> Checked {
        let mut properties = self.model.history().current().into_iter().flat_map(|table| &table.definition.properties);
        let is_absolute = properties.any(|(key, value)| key.starts_with("deltacheck.") && value == "absolute");
        if is_absolute && self.engines.has_co_writer() {
            return Err(Unjudged::Unspecified("absolute paths lead past the address of an actor".to_owned()).into());
        }
        let tasks = race.steps.iter().map(|step| self.task(race.base, step)).collect::<Result<Vec<_>, _>>()?;
        let mut racers = Vec::new();
        for (place, step) in race.steps.iter().enumerate() {
            let racer = self.engines.call(Role::of(step), |engine| engine.racer(gate.turnstile(place)))?;
            racers.push(racer.map_err(|error| Stop::Environment(error.message))?);
        }
        let replies = self.engines.call(Role::Writer, |_| race::run(racers, gate, &tasks));
        let (events, first) = (gate.events(), self.index - race.steps.len());
        let replies = match replies {
            // An actor that is dead still runs, with every call failing.
            Err(Stop::Failed(_)) if events.iter().any(|event| event.fault == Some(StoreFault::Death)) => {
                return Err(Unjudged::Unspecified("a dead actor may panic".to_owned()).into());
            }
            Err(crash @ Stop::Failed(_)) => {
                self.run.steps[first..].fill(StepResult::Failed);
                return Err(crash);
            }
            replies => replies?.map_err(|error| Stop::Environment(error.message))?,
        };
        let mut actors = Vec::new();
        for (place, (step, reply)) in race.steps.iter().zip(replies).enumerate() {
            let counts = self.run.tally.of(step.action.name());
            counts.ran += 1;
            counts.refused += u64::from(reply.is_err());
            self.run.steps[first + place] = StepResult::of(&reply, None);
            actors.push(self.actor(&events, place, step, reply));
        }
        self.judge_race(race.base, &mut actors, &events)
    }

    fn task(&self, base: Option<usize>, step: &Step) -> Result<Task, Stop> {
        let history = self.model.history();
        match &step.action {
            Action::Write(operation) => {
                let mut request = history.expect(base, operation)?.request;
                self.address_versions(&mut request)?;
                Ok(Task::Write(Box::new(request)))
            }
            Action::Select(query) => Ok(Task::Read(history.select(None, query, history.order())?.1.request)),
            _ => Err(Unjudged::IllFormed("an actor writes or selects".to_owned()).into()),
        }
    }

    fn actor<'s>(&self, events: &[Event], place: usize, step: &'s Step, reply: Reply) -> RaceActor<'s> {
        let history = self.model.history();
        let is_own = |event: &Event| event.actor == place;
        let latest_before =
            |end: usize| events[..end].iter().filter_map(Event::commit).max().or(history.latest_number());
        let (first, last) = (events.iter().position(is_own), events.iter().rposition(is_own));
        let operation = match (&step.action, history.latest()) {
            (Action::Write(operation), Some(base)) => Some(history.pinned(base, operation)),
            (Action::Write(operation), None) => Some(operation.clone()),
            _ => None,
        };
        RaceActor {
            name: step.actor.name().unwrap_or_default(),
            step,
            operation,
            reply,
            other_engine: self.engines.label(Role::of(step)),
            window: latest_before(first.unwrap_or(0))..=latest_before(last.unwrap_or(0)),
            faults: events.iter().filter(|event| is_own(event)).filter_map(|event| event.fault).collect(),
            effect: None,
        }
    }

    fn judge_race(&mut self, base: Option<usize>, actors: &mut [RaceActor<'_>], events: &[Event]) -> Checked {
        self.judge(Role::Writer, commits::check_each_once, &Calls { actors, events })?;
        let no_files = || Stop::Environment("an engine that races must show its files".to_owned());
        let audit = self.files.as_mut().ok_or_else(no_files)?.audit()?;
        let author = |breach: &Breach| {
            let commit = events.iter().find(|event| event.commit().is_some() && event.commit() == breach.version);
            actors[commit.map(|event| event.actor).or((actors.len() == 1).then_some(0))?].operation.as_ref()
        };
        let files = protocol::NewFiles { report: &audit.report, table: &audit.table, author: &author };
        self.judge(Role::Writer, protocol::check_files, &files)?;

        let first = self.index - actors.len();
        for (number, place) in events.iter().filter_map(|event| Some((event.commit()?, event.actor))) {
            let outcome = self.record_commit(&mut actors[place], number);
            self.settle(first + place, &actors[place], base, outcome)?;
        }
        for (place, actor) in actors.iter().enumerate() {
            if let Some(vacuum @ Operation::Vacuum(_)) = &actor.operation {
                // Even one that fails may have deleted files.
                let history = self.model.history_mut();
                history.accept(history.latest(), vacuum, &Outcomes::default(), None);
            }
            if let StepResult::Refused { expected, .. } = &mut self.run.steps[first + place]
                && actor.must_be_refused(self.model.history())
            {
                *expected = Refusal::Required;
            }
            let outcome = self.judge(Role::Writer, replies::check, actor);
            self.settle(first + place, actor, base, outcome)?;
        }

        self.engines.refresh_writer()?;
        let Some(table) = audit.table else { return Ok(()) };
        let files = table.map_err(|error| commits::unreadable(&error))?;
        if self.model.history().latest_number() != Some(files.version) {
            return Err(Stop::Environment(format!(
                "version {} did not pass the turnstile of any actor",
                files.version
            )));
        }
        let read = self.engines.call(Role::Writer, |engine| engine.read(Source::Latest, &Scan::default()))?;
        self.judge(
            Role::Writer,
            own_read::check_read,
            &own_read::OwnRead { after: "a race", files: &files, read: &read, has_same_rows: false },
        )?;
        self.judge(Role::Writer, retention::check, &"A race")
    }

    /// Gives the actor of step `index` the result that a check's `outcome` calls for.
    fn settle(&mut self, index: usize, actor: &RaceActor<'_>, base: Option<usize>, outcome: Checked) -> Checked {
        let outcome = outcome.map_err(|stop| actor.unless_retyped(self.model.history(), base, stop));
        match (&outcome, &mut self.run.steps[index]) {
            (Err(Stop::Failed(failure)), StepResult::Refused { expected, .. })
                if result_of(failure) != StepResult::Failed =>
            {
                *expected = Refusal::Wrong
            }
            (Err(Stop::Failed(_)), result) => *result = StepResult::Failed,
            _ => {}
        }
        outcome
    }

    /// Has version `number` judged, and adds it to the model.
    fn record_commit(&mut self, actor: &mut RaceActor<'_>, number: u64) -> Checked {
        let (context, sink) = self.view(Role::Writer);
        let commit = RaceCommit::observe(&context, actor, number)?;
        let outcome = commits::check(&context, &commit, sink);
        let RaceCommit { after, serial, keeps_rows, is_idle, operation, .. } = commit;
        let latest = self.model.history().latest();
        let (start, operation, outcomes) = match (outcome, serial) {
            (Ok(()), Some(serial)) => {
                actor.effect = Some((number, !is_idle));
                self.run.tally.of(operation.name()).changed += u64::from(!keeps_rows);
                (serial.start, operation, serial.adopted)
            }
            // An engine may commit more versions for one operation, if the others change nothing.
            (Err(Stop::Failed(_)), _) if is_idle => {
                (latest, Operation::Checkpoint, self.model.history().expect(latest, &Operation::Checkpoint)?.outcomes)
            }
            (outcome, _) => return outcome,
        };
        self.model.table_ids.push(after.table_id);
        self.model.made_by.push(self.index);
        self.model.history_mut().accept(start, &operation, &outcomes, Some(Committed { number, rows: after.rows }));
        Ok(())
    }
}
