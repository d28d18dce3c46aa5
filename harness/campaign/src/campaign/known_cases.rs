//! Which known findings apply to a run. An entry's own case alone decides whether its bug is still there.

use deltacheck_core::{Case, Known, KnownFinding, Refusal, Run, Severity, StepResult, TableFormat};
use deltacheck_model::Step;

use crate::worker::Worker;

/// What its own case says of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// It still shows, or its case cannot tell by its nature.
    Stays,
    /// Its case ran whole and passed.
    Fixed,
    /// Its case failed in another way, perhaps before it got to the bug.
    Undecided,
    /// The engine cannot run its case.
    DoesNotApply,
}

/// Drops the entries about engines that are not in this run, and those about other versions.
pub(super) fn keep_applicable(known: &mut Known, worker: &Worker) {
    let others = || worker.readers.iter().chain(worker.info.co_writer.as_deref());
    known.findings.retain(|entry| {
        let engine = entry.reader.as_ref().map_or(Some(&worker.info), |name| others().find(|own| own.name == *name));
        engine.is_some_and(|own| entry.applies_to(&own.version) && entry.applies_with(&own.dependencies))
    });
}

/// The cases of the engine's own entries that are about other versions of it.
pub(super) fn of_other_versions<'a>(known: &'a Known, worker: &'a Worker) -> impl Iterator<Item = Case> + 'a {
    let is_of_another = |entry: &&KnownFinding| entry.reader.is_none() && !entry.applies_to(&worker.info.version);
    known.findings.iter().filter(is_of_another).map(|entry| entry.case.clone())
}

/// `run` is that of the entry's own case.
pub(super) fn status(entry: &KnownFinding, run: &Run, worker: &Worker) -> Status {
    if run.failures.iter().any(|failure| entry.shows_as(failure)) || entry.flaky || !can_show(entry, worker) {
        return Status::Stays;
    }
    let reader = worker.readers.iter().find(|own| entry.reader.as_ref() == Some(&own.name));
    let reads = reader.and_then(|reader| run.readers.0.get(&reader.label()));
    if (run.strayed_at.is_none() && run.skipped().next().is_some()) || reads.is_some_and(|reads| reads.skipped > 0) {
        return Status::DoesNotApply;
    }
    let is_sound = |result: &StepResult| {
        matches!(result, StepResult::Done | StepResult::Refused { expected: Refusal::Required | Refusal::Allowed, .. })
    };
    let fails_otherwise = run.failures.iter().any(|failure| {
        entry.is_about(failure.signature.reader.as_deref()) && failure.signature.severity == Severity::Violation
    });
    let passes = run.steps.len() == entry.case.steps.len() && run.steps.iter().all(is_sound) && !fails_otherwise;
    if passes { Status::Fixed } else { Status::Undecided }
}

/// Whether an entry's case gets as far as the engine that it is about.
fn can_show(entry: &KnownFinding, worker: &Worker) -> bool {
    let mut readers = worker.readers.iter().filter(|own| own.format == TableFormat::Delta || entry.is_about_uniform());
    let reads = |name: &String| entry.is_of_a_read() && readers.any(|own| own.name == *name);
    entry.reader.as_ref().is_none_or(reads) || entry.case.steps.last().is_some_and(Step::is_by_co_writer)
}
