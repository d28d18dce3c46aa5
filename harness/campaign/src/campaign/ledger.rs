//! All that a run has done and found so far.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use deltacheck_core::{Case, Drawn, EngineInfo, Finding, Known, KnownFinding, Refusal, Run, StepResult};

use super::recorder::Recorder;
use super::subject::Compared;
use crate::interrupt;
use crate::options::StopAt;
use crate::report::{Ending, FindingRecord, Report, is_thin, rounded};

/// Reasons may quote values, so a long run could otherwise collect them without end.
const MOST_REASONS: usize = 100;

/// A finding, and where in the run it turned up.
#[derive(Clone)]
pub(crate) struct Occurrence {
    pub compared: Compared,
    /// Its place among the cases and tests of the run.
    pub place: u64,
    pub seconds: f64,
    pub shrink_seconds: Option<f64>,
}

pub(crate) struct Ledger {
    start: Instant,
    pub(super) recorder: Recorder,
    /// Its findings are in the order of their arrival, and it has no verdict.
    pub(super) draft: Report,
    pub(super) ending: Ending,
    /// The sum of a hash of each case, so that two runs can show that they ran the same ones.
    digest: u64,
    /// For each finding of the draft, the occurrence of the earliest case.
    earliest: Vec<Occurrence>,
    /// Each different way in which a new finding has shown.
    shapes: Vec<Finding>,
    /// The known findings that apply, once their cases have run.
    pub known: Known,
    /// Those whose case passes now.
    pub gone: Vec<KnownFinding>,
}

impl Ledger {
    pub(super) fn new(recorder: Recorder, draft: Report, start: Instant) -> Self {
        let (earliest, shapes, known, gone) = Default::default();
        Self { start, recorder, draft, ending: Ending::Running, digest: 0, earliest, shapes, known, gone }
    }

    pub fn engine(&self) -> &EngineInfo {
        &self.recorder.engine
    }

    /// The error that has ended the run, if one has.
    pub fn error(&self) -> Option<&str> {
        if let Ending::Error(error) = &self.ending { Some(error) } else { None }
    }

    pub(super) fn tick(&mut self) -> &Report {
        self.draft.seconds = rounded(self.start.elapsed().as_secs_f64());
        self.draft.interrupted = interrupt::asked();
        &self.draft
    }

    /// With its verdict as things stand.
    pub fn report(&self) -> Report {
        let mut findings: Vec<_> = self.earliest.iter().zip(&self.draft.findings).collect();
        findings.sort_by_key(|(earliest, _)| earliest.place);
        let findings = findings.into_iter().map(|(_, record)| record.clone()).collect();
        let mut report = Report { findings, engine_seconds: rounded(self.draft.engine_seconds), ..self.draft.clone() };
        report.conclude(&self.ending);
        report
    }

    /// Whether it has the finding at which a run with this rule ends.
    pub(super) fn ends_at(&self, stop_at: StopAt) -> bool {
        match stop_at {
            StopAt::Nothing => false,
            StopAt::Failure => self.draft.findings.iter().any(|finding| finding.more.fails),
            StopAt::AnyFinding => self.draft.new_findings().next().is_some(),
        }
    }

    /// In the order of their cases.
    pub fn new_findings(&self) -> Vec<&Occurrence> {
        let mut new: Vec<_> = self.earliest.iter().filter(|each| each.compared.finding.known.is_none()).collect();
        new.sort_by_key(|each| (each.place, &each.compared.finding.fingerprint));
        new
    }

    /// For every run of a case, whether or not it counts as one of the campaign's.
    pub(super) fn count_run(&mut self, run: &Run, also_on_baseline: u64) {
        let draft = &mut self.draft;
        draft.engine_seconds += run.engine_seconds;
        draft.also_on_baseline += also_on_baseline;
        draft.rules_applied.extend(run.rules_applied.iter().cloned());
        run.not_checked.iter().for_each(|(rule, count)| *draft.not_checked.entry(rule.clone()).or_default() += count);
    }

    pub(super) fn count_case(&mut self, case: &Case, run: &Run) {
        let mut hasher = DefaultHasher::new();
        case.to_string().hash(&mut hasher);
        self.digest = self.digest.wrapping_add(hasher.finish());
        let draft = &mut self.draft;
        draft.case_digest = format!("{:016x}", self.digest);
        draft.cases += 1;
        draft.steps += run.tally.total().ran;
        draft.steps_not_reached += (case.steps.len() as u64).saturating_sub(begun(run));
        draft.pairs.add(&run.pairs);
        run.readers.0.iter().for_each(|(name, reads)| draft.readers.entry(name.clone()).or_default().add(*reads));
        run.tally.0.iter().for_each(|(kind, own)| draft.operations.entry(kind.clone()).or_default().counts.add(*own));
        for (step, result) in case.steps.iter().zip(&run.steps) {
            let steps = draft.operations.get_mut(step.action.name());
            match (result, steps) {
                (StepResult::Skipped { reason }, _) => {
                    if draft.skipped_for.len() < MOST_REASONS || draft.skipped_for.contains_key(reason) {
                        *draft.skipped_for.entry(reason.clone()).or_default() += 1;
                    }
                }
                (StepResult::Done, Some(steps)) => steps.succeeded += 1,
                (StepResult::Failed | StepResult::Refused { expected: Refusal::Wrong, .. }, Some(steps)) => {
                    steps.failed += 1;
                }
                (StepResult::Refused { .. }, _) | (_, None) => {}
            }
        }
    }

    pub(super) fn count_drawn(&mut self, drawn: &Drawn, run: &Run) {
        self.count_case(&drawn.case, run);
        let draft = &mut self.draft;
        draft.steps_drawn += drawn.steps_drawn;
        draft.steps_avoided += drawn.steps_avoided;
        drawn.avoided_by.iter().for_each(|(id, count)| *draft.avoided_by.entry(id.clone()).or_default() += count);
        for (kind, count) in &drawn.avoided_kinds {
            draft.operations.entry((*kind).to_owned()).or_default().avoided += count;
        }
        let ran = (run.steps.len() - run.skipped().count()) as u64;
        draft.thin_cases += u64::from(is_thin(ran, drawn.case.steps.len() as u64 - ran + drawn.steps_avoided));
    }

    pub(super) fn occurrence(&self, compared: Compared, place: u64) -> Occurrence {
        Occurrence { compared, place, seconds: self.start.elapsed().as_secs_f64(), shrink_seconds: None }
    }

    pub(super) fn add(&mut self, occurrence: Occurrence) {
        let finding = &occurrence.compared.finding;
        if finding.known.is_none() && !self.shapes.iter().any(|shape| shape.accounts_for(finding)) {
            self.shapes.push(finding.clone());
        }
        let record = || {
            let mut record = self.recorder.record(&occurrence.compared);
            record.more.shrink_seconds = occurrence.shrink_seconds.map(rounded);
            FindingRecord { hits: 1, first_seen_seconds: rounded(occurrence.seconds), ..record }
        };
        let Some(index) = self.index_of(&finding.fingerprint) else {
            self.draft.findings.push(record());
            return self.earliest.push(occurrence);
        };
        let listed = &self.draft.findings[index];
        let (hits, first_seen_seconds) = (listed.hits + 1, listed.first_seen_seconds.min(rounded(occurrence.seconds)));
        // One that fails the run speaks for one that does not.
        let rank = |each: &Occurrence| (!self.recorder.fails(&each.compared), each.place);
        if rank(&occurrence) < rank(&self.earliest[index]) {
            self.draft.findings[index] = record();
            self.earliest[index] = occurrence;
        }
        let listed = &mut self.draft.findings[index];
        (listed.hits, listed.first_seen_seconds) = (hits, first_seen_seconds);
    }

    fn index_of(&self, fingerprint: &str) -> Option<usize> {
        self.draft.findings.iter().position(|listed| listed.fingerprint == fingerprint)
    }

    /// Counts a failure towards a new finding that it repeats, which saves shrinking it.
    ///
    /// A wrong guess hides a bug only behind another that weighs as much in the verdict, so it cannot pass a gate.
    pub(super) fn count_if_accounted_for(&mut self, compared: &Compared) -> bool {
        let shape = self.shapes.iter().find(|shape| shape.accounts_for(&compared.finding));
        let Some(index) = shape.and_then(|shape| self.index_of(&shape.fingerprint)) else { return false };
        let listed = &mut self.draft.findings[index];
        let counts = listed.more.fails || !self.recorder.fails(compared);
        listed.hits += u64::from(counts);
        counts
    }
}

/// The read of a given table is counted, but has no result of a step.
fn begun(run: &Run) -> u64 {
    let total = run.tally.total();
    (run.steps.len() as u64).max(total.ran + total.skipped)
}
