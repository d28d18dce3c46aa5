//! The engine under test beside its baseline: runs a case, and decides which of its failures are old, known or new.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use deltacheck_core::{Case, Check, Executor, Failure, Finding, Known, KnownFinding, Run, RunError, StepResult};

use super::baseline::{Comparison, NEWLY_REFUSED, compare, newly_refused, steps_to_last_refusal};
use super::known_cases::{Status, status};
use crate::error::{Error, Result};
use crate::worker::{How, Worker};

/// How often the baseline gets to show a failure that comes and goes.
const FLAKY_TRIES: usize = 10;
/// What any engine that writes can do.
const PLAIN_CASE: &str = "CREATE TABLE t (k INT); INSERT INTO t VALUES (1), (2); INSERT INTO t VALUES (3)";

pub(crate) struct Subject {
    pub worker: Worker,
    pub baseline: Option<Worker>,
    pub shrink_time: Duration,
    /// The known findings are the user's own file.
    pub has_own_file: bool,
    /// What the case of each entry has done on the baseline, by the entry's id.
    pub on_baseline: HashMap<String, OnBaseline>,
    /// The start of the latest case, as far as it has anything to compare, and the baseline's run of that.
    pub beside: Option<(Case, Run)>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct OnBaseline {
    shows: bool,
    passes: bool,
}

/// A finding that the baseline does not show in the same way.
#[derive(Clone)]
pub(crate) struct Compared {
    pub finding: Finding,
    /// The baseline gets its step right.
    pub regression: bool,
}

impl Subject {
    /// A baseline that cannot write says nothing about any failure.
    pub fn require_working_baseline(&mut self) -> Result<()> {
        let Some(baseline) = &mut self.baseline else { return Ok(()) };
        let case: Case = PLAIN_CASE.parse().map_err(Error::not_done)?;
        let run = baseline.execute(&case, false)?;
        let Some(step) = (0..case.steps.len()).find(|step| run.steps.get(*step) != Some(&StepResult::Done)) else {
            return Ok(());
        };
        let cause = match run.failures.iter().rfind(|failure| failure.step == step) {
            Some(failure) => format!("{}. {}", failure.title, failure.detail.lines().next().unwrap_or_default()),
            None => "It did not run.".to_owned(),
        };
        let (name, step) = (baseline.info.label(), &case.steps[step]);
        Err(Error::not_done(format!("the baseline {name} does not work, even on `{step}`: {}", cause.trim_end())))
    }

    /// Runs a case on the engine. A step that it refuses and the baseline carries out is a failure too.
    pub fn run(&mut self, case: &Case, how: How) -> std::result::Result<Run, RunError> {
        let mut run = self.worker.carry_out(case, how)?;
        let failing = run.failures.iter().filter(|failure| failure.witness.is_none()).map(|failure| failure.step + 1);
        let steps = failing.chain(steps_to_last_refusal(case, &run)).max();
        self.beside = None;
        if let Some((baseline, steps)) = self.baseline.as_mut().zip(steps) {
            let start = Case { steps: case.steps[..steps].to_vec() };
            let old = baseline.execute(&start, false)?;
            // A process that has died takes with it what it saw of the earlier steps.
            let is_whole = !old.failures.iter().any(|failure| failure.signature.is_of(Check::Crash));
            self.beside = is_whole.then_some((start, old));
        }
        self.add_new_refusal(case, &mut run)?;
        Ok(run)
    }

    /// The baseline's run of at least so many steps of `case`, if there has just been one.
    fn beside(&self, case: &Case, steps: usize) -> Option<&Run> {
        let (start, run) = self.beside.as_ref()?;
        (start.steps.len() >= steps && case.steps.starts_with(&start.steps)).then_some(run)
    }

    fn add_new_refusal(&mut self, case: &Case, run: &mut Run) -> std::result::Result<(), RunError> {
        let Some(steps) = steps_to_last_refusal(case, run) else { return Ok(()) };
        let mut old = match (self.beside(case, steps).cloned(), &mut self.baseline) {
            (Some(old), _) => old,
            (None, Some(baseline)) => baseline.execute(&Case { steps: case.steps[..steps].to_vec() }, false)?,
            (None, None) => return Ok(()),
        };
        old.steps.truncate(steps);
        run.failures.extend(newly_refused(case, run, &old, &self.worker.info));
        Ok(())
    }

    /// Whether the entry's case passes on the baseline. Only the user can accept such a bug, in their own file.
    pub fn is_regression(&mut self, entry: &KnownFinding) -> Result<bool> {
        let is_own = self.has_own_file && !entry.included;
        Ok(!is_own && self.on_baseline(entry)?.passes)
    }

    fn on_baseline(&mut self, entry: &KnownFinding) -> Result<OnBaseline> {
        let beside = self.beside(&entry.case, entry.case.steps.len()).cloned();
        if let Some(baseline) = self.baseline.as_mut().filter(|_| !self.on_baseline.contains_key(&entry.id)) {
            let run = beside.map_or_else(|| baseline.execute(&entry.case, false), Ok)?;
            let shows = run.failures.iter().any(|old| entry.shows_as(old));
            let passes = status(entry, &run, baseline) == Status::Fixed;
            self.on_baseline.insert(entry.id.clone(), OnBaseline { shows, passes });
        }
        Ok(self.on_baseline.get(&entry.id).copied().unwrap_or_default())
    }

    /// `None` without a baseline.
    fn compare(&mut self, finding: &Finding) -> std::result::Result<Option<Comparison>, RunError> {
        let run = self.baseline.as_mut().map(|baseline| baseline.try_out(&finding.case)).transpose()?;
        Ok(run.map(|run| compare(&run, &finding.failure)))
    }

    /// The unshrunk findings of a run, and how many of its failures the baseline has too.
    pub fn findings(&mut self, case: &Case, run: &Run, known: &Known) -> Result<(Vec<Compared>, u64)> {
        if self.baseline.is_none() {
            let alone = |finding| Compared { finding, regression: false };
            return Ok((run.findings(case, known).into_iter().map(alone).collect(), 0));
        }
        let mut kept = Run::default();
        for failure in &run.failures {
            let beside = self.beside(case, failure.step + 1).filter(|_| failure.witness.is_none());
            let is_old = beside.is_some_and(|old| compare(old, failure) == Comparison::Same);
            if !is_old && self.compare(&Finding::unshrunk(case, failure))? != Some(Comparison::Same) {
                kept.failures.push(failure.clone());
            }
        }
        let mut findings = Vec::new();
        for finding in kept.findings(case, known) {
            let regression = self.compare(&finding)? == Some(Comparison::Passes);
            findings.push(self.hold_entry_to_baseline(Compared { finding, regression })?);
        }
        Ok((findings, (run.failures.len() - kept.failures.len()) as u64))
    }

    /// Settles a finding as known where that takes no shrinking.
    pub fn excuse(&mut self, compared: Compared, known: &Known) -> Result<Compared> {
        let Compared { finding, mut regression } = compared;
        if finding.known.is_some() || known.suspects(&finding.failure).is_empty() {
            return Ok(Compared { finding, regression });
        }
        let order = self.worker.info.float_order;
        let finding = finding.excuse(&mut self.worker, known, order)?;
        if finding.known.is_none() {
            regression = self.compare(&finding)? == Some(Comparison::Passes);
        }
        self.hold_entry_to_baseline(Compared { finding, regression })
    }

    /// `None` if the shrunk case shows that the failure is old.
    pub fn shrink(&mut self, compared: Compared, known: &Known, stop: &dyn Fn() -> bool) -> Result<Option<Compared>> {
        let (start, order, limit) = (Instant::now(), self.worker.info.float_order, self.shrink_time);
        let stop = || stop() || start.elapsed() >= limit;
        let Compared { finding, regression } = compared;
        let finding = if regression {
            let mut regressions = Regressions { rule: finding.failure.signature.rule.clone(), subject: self };
            finding.shrink(&mut regressions, known, order, &stop)?
        } else {
            finding.shrink(&mut self.worker, known, order, &stop)?
        };
        let comparison = self.compare(&finding)?;
        if comparison == Some(Comparison::Same) || self.is_flaky_on_baseline(&finding)? {
            return Ok(None);
        }
        self.hold_entry_to_baseline(Compared { finding, regression: comparison == Some(Comparison::Passes) }).map(Some)
    }

    /// A bug that both engines show at random may pass every replay on the one and the first try on the other.
    fn is_flaky_on_baseline(&mut self, finding: &Finding) -> Result<bool> {
        let Some(baseline) = &mut self.baseline else { return Ok(false) };
        for _ in 0..FLAKY_TRIES {
            if compare(&baseline.execute(&finding.case, false)?, &finding.failure) == Comparison::Same {
                return Ok(true);
            }
        }
        // An engine that is free to refuse may do so now and then.
        Ok(finding.flaky && finding.failure.signature.rule == NEWLY_REFUSED)
    }

    /// A bug that the baseline has too does not explain a failure at a step that the baseline gets right.
    fn hold_entry_to_baseline(&mut self, compared: Compared) -> Result<Compared> {
        let Compared { finding, regression } = compared;
        let is_void = match finding.known.as_ref().filter(|entry| regression && !entry.flaky) {
            Some(entry) => self.on_baseline(entry)?.shows || self.is_regression(entry)?,
            None => false,
        };
        Ok(Compared { finding: if is_void { finding.unexplained() } else { finding }, regression })
    }
}

/// Shrinking through this keeps a case passing on the baseline, so that a regression cannot turn into an old bug.
struct Regressions<'a> {
    subject: &'a mut Subject,
    /// That of the failure being shrunk. No other is worth a run of the baseline.
    rule: String,
}

impl Regressions<'_> {
    fn keep_regressions(&mut self, case: &Case, mut run: Run) -> std::result::Result<Run, RunError> {
        if self.rule == NEWLY_REFUSED {
            self.subject.add_new_refusal(case, &mut run)?;
        }
        let failures: Vec<Failure> = std::mem::take(&mut run.failures);
        for failure in failures.into_iter().filter(|failure| failure.signature.rule == self.rule) {
            if self.subject.compare(&Finding::unshrunk(case, &failure))? == Some(Comparison::Passes) {
                run.failures.push(failure);
            }
        }
        Ok(run)
    }
}

impl Executor for Regressions<'_> {
    fn execute(&mut self, case: &Case, probes: bool) -> std::result::Result<Run, RunError> {
        let run = self.subject.worker.execute(case, probes)?;
        self.keep_regressions(case, run)
    }

    fn try_out(&mut self, case: &Case) -> std::result::Result<Run, RunError> {
        let run = self.subject.worker.try_out(case)?;
        self.keep_regressions(case, run)
    }
}
