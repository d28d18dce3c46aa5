//! Holds what the engine did in a case against what the baseline did in it.

use deltacheck_core::{Case, Check, EngineInfo, Failure, Refusal, Run, Severity, StepResult};
use deltacheck_model::Action;

/// The rule of a step that the model lets an engine refuse, but that the baseline carries out.
pub(super) const NEWLY_REFUSED: &str = "newly-refused";

/// What the baseline does at the step of a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    /// It gets the step right, so the failure is a regression.
    Passes,
    /// It gets the step wrong in the same way, so the failure is old.
    Same,
    /// It gets the step wrong in another way, skips it, or does not get that far.
    Unclear,
}

/// `baseline` is a run of the case that ends in `failure`.
pub(crate) fn compare(baseline: &Run, failure: &Failure) -> Comparison {
    let new = &failure.signature;
    let at_step = || baseline.failures.iter().filter(|old| old.step == failure.step).map(|old| &old.signature);
    // The words of an error change between releases, and so does the check that sees wrong rows first.
    if at_step()
        .any(|old| (&old.rule, old.severity, old.reader.is_some()) == (&new.rule, new.severity, new.reader.is_some()))
    {
        return Comparison::Same;
    }
    let has_run = baseline.steps.get(failure.step).is_some_and(|result| !matches!(result, StepResult::Skipped { .. }));
    // Each rule of the protocol is judged apart from the others.
    let mut faults = at_step().filter(|old| old.severity == Severity::Violation && !old.is_of(Check::Protocol));
    // To refuse what the baseline carried out stops the user's job, whatever else the baseline got wrong in it.
    let is_of_outcome = new.is_of(Check::Outcome) && new.severity == Severity::Divergence && new.rule != NEWLY_REFUSED;
    let is_spoilt = faults.any(|old| !is_of_outcome || old.is_of(Check::Outcome) || old.is_of(Check::Crash));
    // After a write that went wrong, it may have another table than the engine, on which the bug does not show.
    let has_strayed = baseline.strayed_at.is_some_and(|step| step < failure.step);
    if has_run && !is_spoilt && !has_strayed { Comparison::Passes } else { Comparison::Unclear }
}

/// How many steps the baseline must run to tell whether it does one that the engine was free to refuse. In a race,
/// the order of the storage calls decides who is refused, so the steps from there on do not count.
pub(super) fn steps_to_last_refusal(case: &Case, run: &Run) -> Option<usize> {
    let before_races = case.steps.iter().take_while(|step| step.action != Action::BeginRace).count();
    let is_free = |result: &StepResult| matches!(result, StepResult::Refused { expected: Refusal::Allowed, .. });
    run.steps.iter().take(before_races).rposition(is_free).map(|step| step + 1)
}

/// The first step at which the two runs part, if there the baseline rightly does what the engine refuses.
pub(super) fn newly_refused(case: &Case, run: &Run, baseline: &Run, engine: &EngineInfo) -> Option<Failure> {
    let differ = |(new, old)| std::mem::discriminant::<StepResult>(new) != std::mem::discriminant(old);
    let step = run.steps.iter().zip(&baseline.steps).position(differ)?;
    let StepResult::Refused { message, expected: Refusal::Allowed } = &run.steps[step] else { return None };
    let is_faulty =
        |run: &Run| run.failures.iter().any(|each| each.step == step && each.signature.severity != Severity::Advisory);
    if baseline.steps[step] != StepResult::Done || is_faulty(baseline) || is_faulty(run) {
        return None;
    }
    let title = format!("A step that the baseline carries out is refused: {}", case.steps[step].action.name());
    let failure = Failure::new(Check::Outcome, NEWLY_REFUSED, title).severity(Severity::Divergence).error(message);
    Some(failure.at_step(case, step, engine.float_order))
}
