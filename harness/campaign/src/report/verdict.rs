//! Whether a run passes, fails or is unfinished. Every command's exit status comes from here.

use deltacheck_core::Severity;

use super::record::{FileVerdict, FindingRecord, Report, TestResult, Verdict};
use super::shards::missing_shards;
use crate::words::counted;

/// An operation that was due this often and never succeeded has not been tested. Fewer may be chance.
const OFTEN: u64 = 10;
/// The same for the thin cases of a short run.
const MANY_THIN: u64 = 5;

/// How far a run has got.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It goes on. A run that is killed leaves such a report.
    Running,
    /// It has done its work, or has been interrupted.
    Ended,
    /// This error has ended it.
    Error(String),
}

/// Whether a new finding fails the run. It is a `regression` if the baseline gets its step right.
pub(crate) fn fails(severity: Severity, strict: bool, regression: bool) -> bool {
    match severity {
        Severity::Violation => true,
        Severity::Divergence => strict || regression,
        Severity::Advisory => false,
    }
}

/// Whether a generated case tested less than half of what was drawn for it.
pub(crate) fn is_thin(ran: u64, not_run: u64) -> bool {
    not_run > ran
}

impl Report {
    /// Sets the verdict and its reason from the rest of the report, and puts the findings in order.
    pub fn conclude(&mut self, ending: &Ending) {
        self.findings.sort_by_key(FindingRecord::rank);
        (self.verdict, self.reason) = decide(self, ending);
    }

    /// Whether it is of `conform`, whose tests are its whole result. A campaign has tests too, and always a shard.
    pub(super) fn is_of_the_suite(&self) -> bool {
        self.shard.is_none() && !self.tests.is_empty()
    }

    /// For a test.
    ///
    /// # Panics
    ///
    /// Unless the verdict is [`Verdict::Passes`], with the text that the command would print.
    #[track_caller]
    pub fn assert_passes(&self) {
        assert!(self.verdict == Verdict::Passes, "{}\n{}", self.text(), self.reason);
    }
}

fn decide(report: &Report, ending: &Ending) -> (Verdict, String) {
    if let Some(causes) = failures(report) {
        // The rest went untested, so a fix of these alone may not be enough.
        let rest = if let Ending::Error(error) = ending {
            format!(", and the run is not complete: {error}")
        } else {
            String::new()
        };
        return (Verdict::Fails, format!("The gate fails on {causes}{rest}"));
    }
    let gap = match ending {
        Ending::Running => Some("it is still going, or it was killed".to_owned()),
        Ending::Error(error) => Some(error.clone()),
        Ending::Ended if report.interrupted => Some("it was interrupted".to_owned()),
        Ending::Ended if report.runs.is_empty() => untested(report),
        Ending::Ended => unfinished_part(&report.runs),
    };
    match (gap, report.new_findings().count()) {
        (Some(gap), _) => (Verdict::Unfinished, format!("The run is not complete: {gap}")),
        (None, 0) => (Verdict::Passes, "Nothing new".to_owned()),
        (None, new) => (Verdict::Passes, format!("The gate passes, with {}", counted(new, "minor new finding"))),
    }
}

fn failures(report: &Report) -> Option<String> {
    let failing = report.findings.iter().filter(|finding| finding.more.fails).count();
    let fixed = counted(report.stale.len(), "fixed bug");
    let causes = [
        (failing > 0).then(|| counted(failing, "new finding")),
        (!report.stale.is_empty()).then(|| format!("{fixed} that your known findings still list")),
    ];
    let causes: Vec<String> = causes.into_iter().flatten().collect();
    let has_failed_part = report.runs.iter().any(|run| run.verdict == Verdict::Fails);
    if causes.is_empty() {
        has_failed_part.then(|| "one of its runs".to_owned())
    } else {
        Some(causes.join(", and on "))
    }
}

fn unfinished_part(runs: &[Report]) -> Option<String> {
    let unfinished = runs.iter().filter(|run| run.verdict != Verdict::Passes).count();
    let parts = (unfinished > 0).then(|| format!("{unfinished} of {} did not finish", counted(runs.len(), "run")));
    missing_shards(runs).into_iter().next().or(parts)
}

/// What was asked of a run that has ended, and was not tested.
fn untested(report: &Report) -> Option<String> {
    let is_suite = report.is_of_the_suite();
    if is_suite && report.tests.iter().all(|test| test.result >= TestResult::Unsupported) {
        return Some("no test could be run, so nothing was checked".to_owned());
    }
    if report.steps == 0 {
        return Some("no step ran, so nothing was checked".to_owned());
    }
    // `replay` says of each file what it skipped. A gate must not lose one of the user's tests without a word.
    let is_gate = report.shard.is_some();
    let mut files = report.files.iter().filter(|file| file.verdict != FileVerdict::Fails);
    if let Some(file) = files.find(|file| (report.strict && !file.ran_whole) || (is_gate && file.skipped_last)) {
        return Some(format!("not every step of {} ran", file.name));
    }
    if is_gate { untested_by_the_generator(report) } else { None }
}

fn untested_by_the_generator(report: &Report) -> Option<String> {
    if report.operations.values().all(|steps| steps.counts.refused == steps.counts.ran) {
        return Some("the engine refused every operation, so nothing was checked".to_owned());
    }
    if let Some((reader, _)) = report.readers.iter().find(|(_, reads)| reads.refused == reads.ran) {
        return Some(format!("{reader} answered no read, so it was not checked"));
    }
    if report.thin_cases >= MANY_THIN.min(report.cases.max(2)) && 2 * report.thin_cases > report.cases {
        let (thin, all) = (report.thin_cases, report.cases);
        return Some(format!("in {thin} of {all} cases, most steps were avoided, skipped or never reached"));
    }
    let never = report.operations.iter().filter_map(|(kind, steps)| {
        let due = steps.failed + steps.counts.skipped + steps.avoided;
        (steps.succeeded == 0 && due >= OFTEN).then(|| format!("`{kind}` was due {due} times"))
    });
    let never: Vec<String> = never.collect();
    (!never.is_empty()).then(|| format!("{}, and never once succeeded", never.join(", ")))
}

#[cfg(test)]
mod tests {
    use deltacheck_core::Counts;

    use super::super::record::OperationRecord;
    use super::{Ending, Report, Verdict, decide};

    fn gate_with(delete: OperationRecord) -> Report {
        let append = OperationRecord { counts: Counts { ran: 90, ..Counts::default() }, succeeded: 90, ..delete };
        let operations = [("append".to_owned(), append), ("delete".to_owned(), delete)].into();
        Report { shard: Some((1, 1)), cases: 20, steps: 90, operations, ..Report::default() }
    }

    fn verdict(report: &Report) -> Verdict {
        decide(report, &Ending::Ended).0
    }

    #[test]
    fn an_operation_must_succeed_once_if_it_was_often_due_in_any_way() {
        let skipped = OperationRecord { counts: Counts { skipped: 10, ..Counts::default() }, ..Default::default() };
        let failed = OperationRecord { failed: 10, ..Default::default() };
        let avoided = OperationRecord { avoided: 10, ..Default::default() };
        for delete in [skipped, failed, avoided] {
            assert_eq!(verdict(&gate_with(delete)), Verdict::Unfinished);
            assert_eq!(verdict(&gate_with(OperationRecord { succeeded: 1, ..delete })), Verdict::Passes);
        }
        assert_eq!(verdict(&gate_with(OperationRecord { failed: 9, ..failed })), Verdict::Passes);
    }

    #[test]
    fn only_a_run_that_has_ended_by_itself_with_most_cases_tested_passes() {
        let gate = gate_with(OperationRecord::default());
        assert_eq!(verdict(&Report { thin_cases: 10, ..gate.clone() }), Verdict::Passes);
        assert_eq!(verdict(&Report { thin_cases: 11, ..gate.clone() }), Verdict::Unfinished);
        assert_eq!(verdict(&Report { interrupted: true, ..gate.clone() }), Verdict::Unfinished);
        assert_eq!(decide(&gate, &Ending::Running).0, Verdict::Unfinished);
        assert_eq!(decide(&gate, &Ending::Error("the disk is full".to_owned())).0, Verdict::Unfinished);
        let red = Report { interrupted: true, stale: vec!["a".to_owned()], ..gate };
        let (verdict, reason) = decide(&red, &Ending::Error("the disk is full".to_owned()));
        assert!(verdict == Verdict::Fails && reason.ends_with("not complete: the disk is full"), "{reason}");
    }
}
