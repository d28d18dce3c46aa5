//! Makes a failing case as small and as plain as it can be while it fails in the same way.

mod columns;
mod edit;
mod exprs;
mod forms;
mod names;
mod nested;
mod race;
mod steps;
mod values;
mod walk;

use std::collections::HashSet;

use deltacheck_model::{Action, Catalog, FloatOrder};

use crate::case::Case;
use crate::facts::Facts;
use crate::failure::{Check, Failure};
use crate::known::{Known, KnownFinding};
use crate::run::{Executor, Run, RunError};
use crate::unspecified::open_write;

/// The most runs of the engine for one case.
const MOST_RUNS: usize = 3000;

/// Lists edits that make a case simpler, the boldest first.
type Pass = fn(&Case, FloatOrder) -> Vec<edit::Edit<'_>>;

const PASSES: [Pass; 17] = [
    steps::shorten_series,
    steps::keep_the_ends,
    forms::simplify,
    columns::keep_named,
    steps::drop_steps,
    race::serialize,
    race::simplify_schedule,
    steps::replace_history,
    steps::drop_options,
    columns::drop_columns,
    steps::drop_rows,
    nested::simplify,
    exprs::simplify,
    columns::simplify_definition,
    columns::simplify_types,
    values::simplify,
    names::rename,
];

/// The first edit of each makes the later runs of [`Shrinker::try_without_triggers`] cheap.
const TRIMS: [Pass; 2] = [steps::shorten_series, steps::replace_history];
/// The gentlest come first, since a bold edit would take a new bug's cause out along with the trigger.
const DISARMING: [Pass; 6] = [
    values::simplify,
    exprs::simplify,
    columns::simplify_definition,
    columns::simplify_types,
    steps::drop_options,
    steps::drop_rows,
];
/// How many of those passes get a run, and how many edits of each are looked at for one that takes a trigger out.
const DISARMING_RUNS: usize = 3;
const DISARMING_EDITS: usize = 80;

pub(crate) struct Shrinker<'a> {
    executor: &'a mut dyn Executor,
    known: &'a Known,
    order: FloatOrder,
    pub case: Case,
    pub failure: Failure,
    /// A known bug that damaged the table at an earlier step, when the case was last replayed.
    pub damaged_by: Option<&'a KnownFinding>,
    /// No case is run twice, so shrinking cannot go round in circles.
    tried: HashSet<String>,
    /// Edits are only tried out, and not run with every check.
    is_quick: bool,
}

impl<'a> Shrinker<'a> {
    pub fn new(
        executor: &'a mut dyn Executor,
        known: &'a Known,
        order: FloatOrder,
        case: Case,
        failure: Failure,
    ) -> Self {
        let tried = HashSet::from([case.to_string()]);
        Self { executor, known, order, tried, case, failure, damaged_by: None, is_quick: true }
    }

    /// Tries a few edits that take the triggers of known findings out, and keeps those that the failure outlives.
    pub fn try_without_triggers(&mut self) -> Result<(), RunError> {
        for pass in TRIMS {
            self.try_first(pass, 1, false)?;
        }
        // The facts of a large case take long to work out.
        let edits = if self.case.time_factor() > 1 { 2 } else { DISARMING_EDITS };
        let mut runs = 0;
        for pass in DISARMING {
            if runs < DISARMING_RUNS && !self.known.suspects(&self.failure).is_empty() {
                runs += usize::from(self.try_first(pass, edits, true)?);
            }
        }
        Ok(())
    }

    /// Runs the first of a pass's `most` edits that is worth it. Returns whether there was one.
    fn try_first(&mut self, pass: Pass, most: usize, only_without_triggers: bool) -> Result<bool, RunError> {
        let case = self.case.clone();
        let mut candidates = pass(&case, self.order).into_iter().take(most).map(|edit| edited(&case, edit));
        let first = candidates.find(|each| *each != case && self.is_worth_a_run(each, only_without_triggers));
        Ok(first.map(|candidate| self.keep_if_failing(candidate)).transpose()?.is_some())
    }

    /// Returns whether it got to the end, with no edit left to try.
    pub fn shrink(&mut self, stop: &dyn Fn() -> bool) -> Result<bool, RunError> {
        let start = (self.case.clone(), self.failure.clone());
        self.descend(stop)?;
        // A quick run can overlook an earlier failure, which would end the case before this one shows.
        if self.case != start.0 && !stop() && !self.replays()? {
            (self.case, self.failure) = start;
            (self.tried, self.is_quick) = (HashSet::from([self.case.to_string()]), false);
            self.descend(stop)?;
        }
        Ok(!stop() && self.tried.len() <= MOST_RUNS)
    }

    fn descend(&mut self, stop: &dyn Fn() -> bool) -> Result<(), RunError> {
        // Edits that take a trigger out go first, so that a new bug is not dropped in favour of an old one beside it.
        while !self.known.suspects(&self.failure).is_empty() && self.round(true, stop)? {}
        while self.round(false, stop)? {}
        Ok(())
    }

    pub fn replays(&mut self) -> Result<bool, RunError> {
        let run = self.executor.execute(&self.case, false)?;
        let damages = |earlier: &&Failure| {
            earlier.step < self.failure.step
                && matches!(self.case.steps[earlier.step].action, Action::Write(_) | Action::EndRace(_))
                && !earlier.signature.is_of(Check::Metrics)
                && earlier.signature.rule != "fails"
        };
        let known = self.known;
        let mut entries = run.failures.iter().filter(damages).flat_map(|earlier| known.suspects(earlier));
        self.damaged_by = entries.find(|entry| !entry.harmless);
        Ok(self.failure_in(run).is_some())
    }

    /// Tries every edit once. Returns whether any was kept.
    fn round(&mut self, only_without_triggers: bool, stop: &dyn Fn() -> bool) -> Result<bool, RunError> {
        let mut progress = false;
        for pass in PASSES {
            let mut next = 0;
            'edits: loop {
                let case = self.case.clone();
                for edit in pass(&case, self.order).into_iter().skip(next) {
                    if stop() || self.tried.len() > MOST_RUNS {
                        return Ok(false);
                    }
                    let candidate = edited(&case, edit);
                    if candidate != case
                        && self.is_worth_a_run(&candidate, only_without_triggers)
                        && self.keep_if_failing(candidate)?
                    {
                        progress = true;
                        continue 'edits;
                    }
                    next += 1;
                }
                break;
            }
        }
        Ok(progress)
    }

    /// Whether a runner would take every step, and, if that is asked, the last step has lost a trigger.
    fn is_worth_a_run(&self, candidate: &Case, only_without_triggers: bool) -> bool {
        let loses_a_trigger = || {
            let facts = Facts::of(candidate, self.order).unwrap_or_default().pop().unwrap_or_default();
            self.known.suspects(&self.failure).iter().any(|entry| !entry.is_triggered_by(&facts))
        };
        // An edit may give an unspecified write a meaning, but never take one away: that would make a poor repro.
        let is_fit = |is_open: bool| !is_open || ends_open(&self.case, self.order) == Some(true);
        ends_open(candidate, self.order).is_some_and(is_fit) && (!only_without_triggers || loses_a_trigger())
    }

    fn keep_if_failing(&mut self, mut candidate: Case) -> Result<bool, RunError> {
        if !self.tried.insert(candidate.to_string()) {
            return Ok(false);
        }
        let run =
            if self.is_quick { self.executor.try_out(&candidate) } else { self.executor.execute(&candidate, false) };
        let Some(failure) = self.failure_in(run?) else { return Ok(false) };
        candidate.steps.truncate(failure.step + 1);
        (self.case, self.failure) = (candidate, failure);
        Ok(true)
    }

    /// The first with the same signature that has no new trigger, by which it could pass for a known finding.
    fn failure_in(&self, run: Run) -> Option<Failure> {
        let present = self.known.suspects(&self.failure);
        let is_present = |entry: &&KnownFinding| present.iter().any(|other| other.id == entry.id);
        let mut alike = run.failures.into_iter().filter(|failure| failure.signature == self.failure.signature);
        alike.find(|failure| self.known.suspects(failure).iter().all(is_present))
    }
}

/// Whether the model leaves the result of the last step open. `None` unless a runner would take every step.
fn ends_open(case: &Case, order: FloatOrder) -> Option<bool> {
    let (mut catalog, (last, earlier)) = (Catalog::new(order), case.steps.split_last()?);
    earlier.iter().try_for_each(|step| catalog.simulate(step).ok().map(drop))?;
    if catalog.clone().simulate(last).is_ok() { Some(false) } else { open_write(last, &catalog).map(|_| true) }
}

fn edited(case: &Case, edit: edit::Edit<'_>) -> Case {
    let mut candidate = case.clone();
    edit(&mut candidate);
    candidate.drop_idle_labels();
    race::drop_idle_turns(&mut candidate);
    candidate
}
