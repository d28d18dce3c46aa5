//! A campaign: workers take turns to run new cases and to shrink failures.

mod agenda;
mod ledger;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use deltacheck_core::{Executor, Finding, Generator, Known};

pub use agenda::{Agenda, Budget};
pub use ledger::{Ledger, Listed, Sighting};

use crate::exit::Result;
use crate::interrupt;
use crate::worker::{Launcher, Worker};
use agenda::Task;

/// A hang costs the step's whole time limit at each try, and could otherwise hold up the run for hours.
const SHRINK_TIME: Duration = Duration::from_secs(300);
const IDLE: Duration = Duration::from_millis(20);

pub struct Campaign<'a> {
    pub launcher: &'a Launcher,
    pub known: &'a Known,
    pub generator: Generator,
    pub seed: u64,
    pub state: Mutex<(Agenda, Ledger)>,
}

pub fn shrink(finding: Finding, worker: &mut Worker, known: &Known) -> Result<Finding> {
    let (start, order) = (Instant::now(), worker.info.float_order);
    Ok(finding.shrink(worker, known, order, &|| interrupt::asked() || start.elapsed() > SHRINK_TIME)?)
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
        let mut worker = self.launcher.start(self.known)?;
        loop {
            let task = {
                let (agenda, ledger) = &mut *self.lock();
                agenda.next(|sighting| ledger.count_if_accounted_for(sighting))
            };
            match task {
                Task::Run(index) => self.run_case(&mut worker, index)?,
                Task::Shrink(sighting) => {
                    let finding = shrink(sighting.finding.clone(), &mut worker, self.known)?;
                    let (agenda, ledger) = &mut *self.lock();
                    agenda.shrunk(&sighting);
                    ledger.add(Sighting { finding, ..*sighting });
                }
                Task::Wait => thread::sleep(IDLE),
                Task::End => return Ok(()),
            }
        }
    }

    fn run_case(&self, worker: &mut Worker, index: u64) -> Result<()> {
        let case = self.generator.case(self.seed, index);
        let run = if case.steps.is_empty() { Default::default() } else { worker.execute(&case, true)? };
        let findings = run.findings(&case, self.known);
        let (agenda, ledger) = &mut *self.lock();
        ledger.count_case(&case, &run);
        let sightings = findings.into_iter().map(|finding| ledger.sighting(finding, index));
        let (known, unexplained): (Vec<_>, _) = sightings.partition(|sighting| sighting.finding.known.is_some());
        known.into_iter().for_each(|sighting| ledger.add(sighting));
        agenda.ran(index, unexplained);
        Ok(())
    }
}
