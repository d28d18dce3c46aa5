//! A campaign: workers take turns to run new cases and to shrink failures.

mod agenda;
mod ledger;
mod subject;

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use deltacheck_core::{Case, Executor, Explorer, Finding, Generator, Known, Profile, Run};

pub use agenda::{Agenda, Budget};
pub use ledger::{Ledger, Listed, Sighting};
pub use subject::{Engines, Subject, passes};

use crate::exit::Result;
use crate::interrupt;
use agenda::Task;

const IDLE: Duration = Duration::from_millis(20);

/// The runs of cases in which nothing failed, by their text.
pub type Passed = Mutex<HashMap<String, Run>>;

pub struct Campaign<'a> {
    pub engines: &'a Engines,
    pub known: &'a Known,
    pub generator: Generator,
    pub profile: Profile,
    pub seed: u64,
    /// Each worker chooses its cases by what it has seen.
    pub explores: bool,
    /// Lets a campaign that is repeated run only the cases that have changed.
    pub passed: Option<&'a Passed>,
    pub state: Mutex<(Agenda, Ledger)>,
}

pub fn shrink(finding: Finding, subject: &mut Subject, known: &Known) -> Result<Finding> {
    let (start, order, limit) = (Instant::now(), subject.worker.info.float_order, subject.shrink_time);
    Ok(finding.shrink(subject, known, order, &|| interrupt::asked() || start.elapsed() >= limit)?)
}

impl Campaign<'_> {
    fn lock(&self) -> MutexGuard<'_, (Agenda, Ledger)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls `watch` a few times a second. After an error, the ledger still holds all that was found.
    pub fn run(&self, jobs: usize, mut watch: impl FnMut(&Ledger) -> Result<()>) -> Result<()> {
        let halting = |result: Result<()>| result.inspect_err(|_| self.lock().0.halt());
        let outcome = thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(|| halting(self.work()))).collect();
            let mut outcome = Ok(());
            while !workers.iter().all(thread::ScopedJoinHandle::is_finished) {
                thread::sleep(5 * IDLE);
                let watched = watch(&self.lock().1);
                outcome = outcome.and(halting(watched));
            }
            let ended = workers
                .into_iter()
                .map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            ended.fold(outcome, Result::and)
        });
        let (agenda, ledger) = &mut *self.lock();
        agenda.leftovers().for_each(|sighting| ledger.keep_unshrunk(sighting));
        outcome
    }

    fn work(&self) -> Result<()> {
        let mut subject = self.engines.start(self.known)?;
        let mut explorer = self.explores.then(|| Explorer::new(self.generator.clone(), self.seed));
        let mut heeded = 0;
        loop {
            let task = {
                let (agenda, ledger) = &mut *self.lock();
                if let Some(explorer) = &mut explorer {
                    ledger.shapes[heeded..].iter().for_each(|finding| explorer.step_around(finding));
                    heeded = ledger.shapes.len();
                }
                agenda.next(|sighting| ledger.count_if_accounted_for(sighting))
            };
            match task {
                Task::Run(index) => self.run_case(&mut subject, index, explorer.as_mut())?,
                Task::Shrink(sighting) => {
                    let start = Instant::now();
                    let finding = shrink(sighting.finding.clone(), &mut subject, self.known)?;
                    let shrink_seconds = Some(start.elapsed().as_secs_f64());
                    let (agenda, ledger) = &mut *self.lock();
                    agenda.shrunk(&sighting);
                    ledger.add(Sighting { finding, shrink_seconds, ..*sighting });
                }
                Task::Wait => thread::sleep(IDLE),
                Task::End => return Ok(()),
            }
        }
    }

    fn execute(&self, subject: &mut Subject, case: &Case) -> Result<Run> {
        let passed = || self.passed.map(|passed| passed.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(run) = passed().and_then(|passed| passed.get(&case.to_string()).cloned()) {
            return Ok(run);
        }
        let run = subject.worker.execute(case, self.profile.has_probes())?;
        if let Some(mut passed) = passed().filter(|_| run.failures.is_empty()) {
            passed.insert(case.to_string(), run.clone());
        }
        Ok(run)
    }

    fn run_case(&self, subject: &mut Subject, index: u64, explorer: Option<&mut Explorer>) -> Result<()> {
        let case = explorer.map_or_else(|| self.generator.case(self.seed, index), |it| it.case(index));
        let mut run = if case.steps.is_empty() { Run::default() } else { self.execute(subject, &case)? };
        let also_on_baseline = subject.compare(&case, &mut run)?;
        let findings = run.findings(&case, self.known);
        let (agenda, ledger) = &mut *self.lock();
        ledger.count_case(&case, &run);
        ledger.also_on_baseline += also_on_baseline;
        let sightings = findings.into_iter().map(|finding| ledger.sighting(finding, index));
        let (known, unexplained): (Vec<_>, _) = sightings.partition(|sighting| sighting.finding.known.is_some());
        known.into_iter().for_each(|sighting| ledger.add(sighting));
        agenda.ran(index, unexplained);
        Ok(())
    }
}
