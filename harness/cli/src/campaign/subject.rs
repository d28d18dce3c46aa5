//! The engine under test, less the failures that its baseline has too.

use std::time::Duration;

use deltacheck_core::{Case, Executor, Failure, Finding, Known, Run, RunError, Severity};

use crate::args::EngineArgs;
use crate::exit;
use crate::worker::{Launcher, Worker};

/// How to start the engine under test, and the one that it is compared with.
pub struct Engines {
    pub tested: Launcher,
    baseline: Option<Launcher>,
    shrink_time: Duration,
}

impl Engines {
    pub fn new(args: &EngineArgs, baseline: Option<&str>) -> exit::Result<Self> {
        let baseline = baseline.map(|engine| Launcher::new(&EngineArgs { engine: engine.to_owned(), ..args.clone() }));
        Ok(Self { tested: Launcher::new(args)?, baseline: baseline.transpose()?, shrink_time: args.shrink_time })
    }

    pub fn start(&self, known: &Known) -> exit::Result<Subject> {
        let baseline = self.baseline.as_ref().map(|launcher| launcher.start(known));
        Ok(Subject {
            worker: self.tested.start(known)?,
            baseline: baseline.transpose()?,
            shrink_time: self.shrink_time,
        })
    }
}

pub struct Subject {
    pub worker: Worker,
    pub baseline: Option<Worker>,
    /// A hang costs the step's whole time limit at each try, and could otherwise hold up the run for hours.
    pub shrink_time: Duration,
}

impl Subject {
    /// Drops each failure at a step that the baseline does not pass. Returns how many there were.
    pub fn compare(&mut self, case: &Case, run: &mut Run) -> Result<u64, RunError> {
        let Some(baseline) = &mut self.baseline else { return Ok(0) };
        let mut dropped = 0;
        for failure in std::mem::take(&mut run.failures) {
            let finding = Finding::unshrunk(case, &failure);
            if passes(&baseline.execute(&finding.case, false)?, &finding.failure) {
                run.failures.push(failure);
            } else {
                dropped += 1;
            }
        }
        Ok(dropped)
    }
}

/// Whether the baseline's run got as far as `failure`, which is at the last step, and did that step right.
pub fn passes(run: &Run, failure: &Failure) -> bool {
    let spoils = |old: &Failure| {
        let (old, new) = (&old.signature, &failure.signature);
        // Each rule of the protocol is judged apart from the others.
        old.rule == new.rule || (old.severity == Severity::Violation && old.check != "protocol")
    };
    // The beginning of a race is a step, and is not counted as one.
    let races = run.tally.0.get("race").map_or(0, |counts| counts.ran);
    run.skipped.is_empty()
        && run.tally.total().ran + races > failure.step as u64
        && !run.failures.iter().filter(|old| old.step == failure.step).any(spoils)
}

/// Shrinking through this keeps a case passing on the baseline, so a regression cannot turn into an old bug.
impl Executor for Subject {
    fn execute(&mut self, case: &Case, probes: bool) -> Result<Run, RunError> {
        let mut run = self.worker.execute(case, probes)?;
        self.compare(case, &mut run)?;
        Ok(run)
    }
}
