//! Plays the case on the model, and writes down the calls that lead up to its last step.

use std::collections::BTreeMap;

use deltacheck_model::{
    Action, Committed, FloatOrder, Force, History, Operation, Outcomes, Query, Staging, Step, VersionRef,
};

use crate::bug::Bug;
use crate::calls::{Move, Point, Read, Write};
use crate::ending::{self, Ending};
use crate::error::{ExportError, Result};
use crate::race::{self, Interruption};
use crate::text::variable;

pub(crate) struct Plan {
    /// The script starts on the files that this many steps of the case leave.
    pub given_steps: usize,
    /// This many of the steps are the case's own, and come before its last step or the race that ends it.
    pub shared_steps: usize,
    /// The times of those files matter.
    pub is_dated: bool,
    /// Each with the place of its step.
    pub moves: Vec<(usize, Move)>,
    /// Where the last write is held up, and what others write meanwhile.
    pub interruption: Option<(Interruption, Vec<Move>)>,
    /// The version that the last step would commit.
    pub next_version: u64,
    pub ending: Ending,
    /// The name of the table's folder, if the case chooses it.
    pub folder: Option<String>,
}

/// The model, and the names that the script has given to its versions.
pub(crate) struct Walk {
    pub history: History,
    /// The oldest version that a writer has held.
    pub oldest_held: Option<usize>,
    versions: BTreeMap<String, String>,
    /// Engines differ on whether a step that changes nothing commits, so after one a version has no sure number.
    is_numbered_alike: bool,
}

impl Plan {
    /// At least the first `given_steps` are not the script's to take.
    pub fn new(bug: &Bug<'_>, given_steps: usize) -> Result<Self> {
        let (steps, shared_steps, interruption) = without_last_race(bug.steps)?;
        if steps.iter().any(|step| step.table.is_some() || matches!(step.action, Action::Clone { .. })) {
            return Err(ExportError("the case has several tables, and a script has one".to_owned()));
        }
        let last = steps.len() - 1;
        let is_foreign = |(place, step): (usize, &Step)| match &step.action {
            Action::Stage(_) | Action::EndRace(_) => true,
            Action::Write(_) if bug.is_of_second_engine => place < last || !step.is_by_co_writer(),
            Action::Write(_) => step.is_by_co_writer(),
            _ => false,
        };
        let given_steps = given_steps.max(steps.iter().enumerate().rposition(is_foreign).map_or(0, |place| place + 1));
        if given_steps > shared_steps && shared_steps + 1 != bug.steps.len() {
            return Err(ExportError("a script cannot follow a race of another engine".to_owned()));
        }

        let (history, versions) = (History::new(FloatOrder::default()), BTreeMap::new());
        let mut walk = Walk { history, oldest_held: None, versions, is_numbered_alike: true };
        let mut moves = Vec::new();
        let at = |place: usize| {
            let action = steps[place].action.name();
            move |ExportError(cause)| ExportError(format!("step {} ({action}): {cause}", place + 1))
        };
        for place in 0..last {
            let taken = walk.take(&steps[place], &steps[place + 1..], place < given_steps);
            moves.extend(taken.map_err(at(place))?.into_iter().map(|step| (place, step)));
        }
        let is_lost = |step: &Step| {
            let opens =
                |other: &Step| matches!(&other.action, Action::Open(own) if Some(own.as_str()) == step.writer());
            step.writer().is_some() && !steps[given_steps..].iter().any(opens)
        };
        if steps[given_steps..].iter().any(is_lost) {
            return Err(ExportError("a writer holds its snapshot across a step that a script cannot take".to_owned()));
        }
        let next_version = walk.history.next_number();
        let fault = interruption.and_then(|interruption| interruption.fault);
        let ending = ending::choose(&mut walk, &steps[last], bug.symptom, given_steps <= last, fault);
        let interruption = interruption.map(|interruption| {
            let first = moves.partition_point(|(place, _)| *place + interruption.meanwhile < last);
            (interruption, moves.drain(first..).map(|(_, step)| step).collect())
        });
        let is_timed = |step: &Step| {
            matches!(step.action, Action::Stage(Staging::AdvanceClock { .. }))
                || step.action.parts().versions.iter().any(|version| version.is_time() && version.label().is_some())
        };
        let (is_dated, ending) = (steps.iter().any(is_timed), ending.map_err(at(last))?);
        let folder = steps[0].form.get("folder").map(str::to_owned);
        Ok(Self { given_steps, shared_steps, is_dated, moves, interruption, next_version, ending, folder })
    }
}

/// Also returns how many of the steps come before the last one or its race.
fn without_last_race(steps: &[Step]) -> Result<(Vec<Step>, usize, Option<Interruption>)> {
    let begin = steps.iter().rposition(|step| step.action == Action::BeginRace);
    match (steps.last().map(|step| &step.action), begin) {
        (None, _) => Err(ExportError("the case has no steps".to_owned())),
        (Some(Action::EndRace(turns)), Some(begin)) => {
            let (sequence, interruption) = race::in_sequence(&steps[begin + 1..steps.len() - 1], turns)?;
            Ok(([&steps[..begin], &sequence].concat(), begin, interruption))
        }
        _ => Ok((steps.to_vec(), steps.len() - 1, None)),
    }
}

impl Walk {
    /// A read before the last step leads to no call, since nothing depends on it.
    fn take(&mut self, step: &Step, later: &[Step], is_given: bool) -> Result<Vec<Move>> {
        let start = self.history.start(step)?;
        let mut moves = Vec::new();
        match &step.action {
            _ if is_given || step.form.defers_creation() => {}
            Action::Open(writer) => {
                self.oldest_held = self.oldest_held.or(start);
                moves.push(Move::Open(variable("writer", writer)));
            }
            Action::Write(operation) => {
                let (mut write, outcomes) = self.write(step, operation)?;
                write.is_kept = step.writer().is_some() && later.iter().any(|other| other.writer() == step.writer());
                // Some engines leave it to their caller to skip a transaction that the table has seen.
                if !start.is_some_and(|start| self.history.table(start).has_applied(&write.request)) {
                    let is_stale = start != self.history.latest();
                    let is_refused = (outcomes.reference().is_none() && outcomes.force() != Some(Force::May))
                        || start.is_some_and(|start| is_stale && self.history.is_redefined_since(start));
                    moves.push(if is_refused { Move::Refused(write) } else { Move::Write(write) });
                }
            }
            _ => {}
        }
        let before = self.history.latest();
        self.simulate(step)?;
        if let Some((old, new)) = before.zip(self.history.latest()).filter(|(old, new)| old != new) {
            let (old, new) = (self.history.table(old), self.history.table(new));
            self.is_numbered_alike &= old.definition != new.definition || !old.has_rows(&new.rows);
        }

        let versions = later.iter().flat_map(|step| step.action.parts().versions);
        let uses: Vec<_> = versions.filter(|own| step.label.is_some() && own.label() == step.label.as_ref()).collect();
        if let Some((label, latest)) = step.label.as_ref().zip(self.history.latest()).filter(|_| !uses.is_empty()) {
            let mut version = self.history.number(latest).to_string();
            if !is_given && !self.is_numbered_alike {
                version = variable("version", label);
                moves.push(Move::Label(version.clone()));
            }
            self.versions.insert(label.clone(), version);
            if !is_given && uses.iter().any(|version| version.is_time()) {
                moves.insert(0, Move::Pause);
                moves.push(Move::Pause);
            }
        }
        Ok(moves)
    }

    /// Takes a write that an engine may refuse as done: had it been refused, shrinking would have dropped it.
    pub fn simulate(&mut self, step: &Step) -> Result<()> {
        let (start, latest) = (self.history.start(step)?, self.history.latest());
        let outcomes = self.history.simulate(step)?.filter(|own| own.force() == Some(Force::May) && start == latest);
        if let (Action::Write(operation), Some(outcomes), None) = (&step.action, outcomes, self.history.race())
            && let Some(rows) = outcomes.results.first().cloned()
        {
            let committed = Committed { number: self.history.next_number(), rows };
            self.history.accept(start, operation, &outcomes, Some(committed));
            self.history.finish(step);
        }
        Ok(())
    }

    /// The call for a step that has not been taken yet, and what it may do to the version that it starts from.
    pub fn write(&self, step: &Step, operation: &Operation) -> Result<(Write, Outcomes)> {
        let start = self.history.start(step)?;
        let expectation = self.history.expect_in(&step.form, start, operation)?;
        let outcomes = expectation.outcomes;
        let on = start.map_or(&outcomes.effect.definition, |start| &self.history.table(start).definition).clone();
        let points = step.action.parts().versions.into_iter().map(|version| self.point(version));
        let (writer, points) = (step.writer().map(|writer| variable("writer", writer)), points.collect::<Result<_>>()?);
        let form = self.history.deferred_creation().map_or_else(|| step.form.clone(), |create| create.and(&step.form));
        let (request, is_first) = (expectation.request, start.is_none());
        Ok((Write { writer, is_kept: false, request, on, points, form, is_first }, outcomes))
    }

    pub fn read(&self, step: &Step, query: &Query) -> Result<(Read, Outcomes)> {
        let (version, expectation) = self.history.select(step.writer(), query, self.history.order())?;
        let read = Read {
            writer: step.writer().map(|writer| variable("writer", writer)),
            at: query.version.as_ref().map(|version| self.point(version)).transpose()?,
            scan: expectation.request,
            on: self.history.table(version).definition.clone(),
            form: step.form.clone(),
        };
        Ok((read, expectation.outcomes))
    }

    pub fn point(&self, version: &VersionRef) -> Result<Point> {
        let labelled = version.label().and_then(|label| self.versions.get(label)).cloned().unwrap_or_default();
        let has_own_times =
            self.history.current().is_some_and(|it| it.definition.is_on("delta.enableInCommitTimestamps"));
        Ok(match version {
            VersionRef::Number(number) => Point::Version(number.to_string()),
            VersionRef::Time(millis) => Point::Time(*millis),
            VersionRef::Step(_) => Point::Version(labelled),
            _ if has_own_times => return Err(ExportError("a script cannot name an in-commit timestamp".to_owned())),
            VersionRef::TimeOfStep(_) => Point::Commit { version: labelled, is_before: false },
            VersionRef::TimeBeforeStep(_) => Point::Commit { version: labelled, is_before: true },
        })
    }
}
