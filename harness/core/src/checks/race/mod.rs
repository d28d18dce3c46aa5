//! The end of a race: the actors run, and what they did and said must add up to one history.

mod commits;
mod replies;

use std::ops::RangeInclusive;

use deltacheck_log::Breach;
use deltacheck_model::{Action, History, Operation, Scan, Step, StoreFault, Turn, Unjudged};

use super::{Stop, Trial, own_read, protocol, retention};
use crate::engine::{EngineError, ErrorClass, Source};
use crate::failure::{Blame, Failure};
use crate::race::{self, Event, Gate, Reply, Task, Timeline};

const CHECK: &str = "isolation";

/// One actor, once all have ended.
struct Actor<'a> {
    name: &'a str,
    step: &'a Step,
    /// With the columns that it was given.
    operation: Option<Operation>,
    reply: Reply,
    /// As `NAME@VERSION`, where the co-writer runs it.
    other_engine: Option<String>,
    /// The engine's numbers for the latest version at its first call and at its last. `None` is no table.
    window: RangeInclusive<Option<u64>>,
    faults: Vec<StoreFault>,
    /// The version in which its operation took effect, and whether that changed anything.
    effect: Option<(u64, bool)>,
}

impl Actor<'_> {
    fn keyword(&self) -> String {
        self.operation.as_ref().map_or_else(|| "SELECT".to_owned(), super::written::keyword)
    }

    /// The model's version that was the latest at its first call.
    fn start(&self, history: &History) -> Option<usize> {
        self.window.start().and_then(|number| history.numbered(number))
    }

    /// `what` ends the title. `account` is what this actor did, in a sentence that goes on from its name.
    fn failure(&self, rule: &str, what: &str, account: &str) -> Failure {
        self.owns(Failure::new(CHECK, rule, format!("{} in a race {what}", self.keyword())).detail(account))
    }

    /// The model types a step's rows by the table that they meet, but the actor got them at `base`, as the race began.
    fn unless_retyped(&self, trial: &Trial<'_>, base: Option<usize>, stop: Stop) -> Stop {
        let (Some(values), Some(base)) = (self.operation.as_ref().and_then(Operation::rows), base) else {
            return stop;
        };
        let types = |version| values.to_batch(&trial.history.table(version).definition.schema).ok().map(|it| it.schema);
        if (base..=trial.history.latest().unwrap_or(base)).all(|version| types(version) == types(base)) {
            return stop;
        }
        Unjudged::Unspecified(format!("another actor has changed a type of the rows of {}", self.name)).into()
    }

    fn owns(&self, mut failure: Failure) -> Failure {
        let found = self.window.start().map_or("no table".to_owned(), |number| format!("version {number}"));
        failure.detail = format!("{} began at {found}. {}", self.name, failure.detail);
        self.step.action.name().clone_into(&mut failure.signature.operation);
        failure.signature.reader.clone_from(&self.other_engine);
        failure.blame(if self.operation.is_some() { Blame::Writer } else { Blame::Reader })
    }
}

pub(crate) fn end_race(trial: &mut Trial<'_>, turns: &[Turn]) -> Result<(), Stop> {
    let Some(race) = trial.history.end_race() else { return Ok(()) };
    let mut properties = trial.history.current().into_iter().flat_map(|table| &table.definition.properties);
    let is_absolute = properties.any(|(key, value)| key.starts_with("deltacheck.") && value == "absolute");
    if is_absolute && trial.co_writer.is_some() {
        return Err(Unjudged::Unspecified("absolute paths lead past the address of an actor".to_owned()).into());
    }
    let names: Vec<&str> = race.steps.iter().filter_map(|step| step.writer.as_deref()).collect();
    let tasks = race.steps.iter().map(|step| task(trial, race.base, step)).collect::<Result<Vec<_>, _>>()?;
    let gate = Gate::new(&names, turns);
    let mut racers = Vec::new();
    for (place, step) in race.steps.iter().enumerate() {
        let racer = trial.call_for(step, |engine| engine.racer(gate.turnstile(place)))?;
        racers.push(racer.map_err(|error| Stop::Environment(error.message))?);
    }
    let replies = trial.call(|_| race::run(racers, &gate, &tasks));
    let events = gate.events();
    let is_any_dead = events.iter().any(|event| event.fault == Some(StoreFault::Death));
    let verdict = match replies {
        // An actor that is dead still runs, with every call failing.
        Err(Stop::Failed(_)) if is_any_dead => Err(Unjudged::Unspecified("a dead actor may panic".to_owned()).into()),
        Err(stop) => Err(stop),
        Ok(Err(error)) => Err(Stop::Environment(error.message)),
        Ok(Ok(replies)) => {
            let steps = race.steps.iter().zip(replies).enumerate();
            let actors = steps.map(|(place, (step, reply))| actor(trial, &events, place, step, reply)).collect();
            judge(trial, race.base, actors, &events)
        }
    };
    verdict.map_err(|stop| match stop {
        Stop::Failed(mut failure) => {
            let timeline = Timeline::of(&names, &events);
            failure.detail = format!("{}\n\n{timeline}", failure.detail);
            failure.timeline = Some(timeline);
            Stop::Failed(failure)
        }
        other => other,
    })
}

fn task(trial: &Trial<'_>, base: Option<usize>, step: &Step) -> Result<Task, Stop> {
    match &step.action {
        Action::Write(operation) => {
            let mut request = trial.history.expect(base, operation)?.request;
            trial.address_versions(&mut request)?;
            Ok(Task::Write(Box::new(request)))
        }
        Action::Select(query) => Ok(Task::Read(trial.history.select(None, query, trial.info.float_order)?.1.request)),
        _ => Err(Unjudged::IllFormed("an actor writes or selects".to_owned()).into()),
    }
}

fn actor<'a>(trial: &Trial<'_>, events: &[Event], place: usize, step: &'a Step, reply: Reply) -> Actor<'a> {
    let is_own = |event: &Event| event.actor == place;
    let latest_before = |end: usize| events[..end].iter().filter_map(Event::commit).max().or(trial.latest_number());
    let (first, last) = (events.iter().position(is_own), events.iter().rposition(is_own));
    let operation = match (&step.action, trial.history.latest()) {
        (Action::Write(operation), Some(base)) => Some(trial.history.pinned(base, operation)),
        (Action::Write(operation), None) => Some(operation.clone()),
        _ => None,
    };
    Actor {
        name: step.writer.as_deref().unwrap_or_default(),
        step,
        operation,
        reply,
        other_engine: trial.info.co_writer.as_ref().filter(|_| step.is_by_co_writer()).map(|info| info.label()),
        window: latest_before(first.unwrap_or(0))..=latest_before(last.unwrap_or(0)),
        faults: events.iter().filter(|event| is_own(event)).filter_map(|event| event.fault).collect(),
        effect: None,
    }
}

fn judge(trial: &mut Trial<'_>, base: Option<usize>, mut actors: Vec<Actor<'_>>, events: &[Event]) -> Result<(), Stop> {
    for actor in &actors {
        let counts = trial.run.tally.of(actor.step.action.name());
        counts.ran += 1;
        counts.refused += u64::from(actor.reply.is_err());
    }
    commits::each_once(&actors, events)?;
    let Some(files) = &mut trial.files else {
        return Err(Stop::Environment("an engine that races must show its files".to_owned()));
    };
    let audit = files.audit()?;
    let author = |breach: &Breach| {
        let commit = events.iter().find(|event| event.commit().is_some() && event.commit() == breach.version);
        actors[commit.map(|event| event.actor).or((actors.len() == 1).then_some(0))?].operation.as_ref()
    };
    let is_broken = protocol::report(trial, &audit.report, author);
    if is_broken && matches!(audit.table, Some(Err(_))) {
        return Err(Stop::Reported);
    }
    for (number, place) in events.iter().filter_map(|event| Some((event.commit()?, event.actor))) {
        commits::explain(trial, &mut actors[place], number)
            .map_err(|stop| actors[place].unless_retyped(trial, base, stop))?;
    }
    for actor in &actors {
        replies::judge(trial, actor).map_err(|stop| actor.unless_retyped(trial, base, stop))?;
    }

    trial.call(|engine| engine.refresh())?.map_err(|error: EngineError| Stop::Environment(error.message))?;
    let table = match audit.table {
        None => return Ok(()),
        Some(Ok(table)) => table,
        Some(Err(error)) => return Err(commits::unreadable(&error).into()),
    };
    if trial.has_committed(&table) {
        let cause = format!("version {} did not pass the turnstile of any actor", table.version);
        return Err(Stop::Environment(cause));
    }
    let read = trial.call(|engine| engine.read(Source::Latest, &Scan::default()))?;
    match own_read::compare(trial, &table, &read, "a race") {
        Some(failure) => Err(failure.blame(Blame::Reader).into()),
        None => retention::nothing_lost(trial, "A race"),
    }
}

fn is_conflict(reply: &Reply) -> bool {
    matches!(reply, Err(EngineError { class: ErrorClass::Conflict, .. }))
}
