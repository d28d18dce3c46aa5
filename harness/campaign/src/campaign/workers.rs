//! The workers of one run, which take turns to run cases and to shrink failures.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::agenda::{Agenda, Task};
use super::event::Event;
use super::ledger::Ledger;
use super::round::{Round, Shared, lock};
use super::tasks::Tasks;
use crate::error::Result;
use crate::report::Folder;

const IDLE: Duration = Duration::from_millis(20);
const BETWEEN_TICKS: Duration = Duration::from_millis(100);
/// The report is also saved at each new finding.
const BETWEEN_SAVES: Duration = Duration::from_secs(15);

/// After an error, the ledger still holds all that was found.
pub(super) fn run(
    round: &Round<'_>,
    ledger: &mut Ledger,
    jobs: usize,
    folder: Option<&Folder>,
    observer: &mut dyn FnMut(Event<'_>),
) -> Result<()> {
    let halted = AtomicBool::new(ledger.ends_at(round.campaign.stop_at));
    let agenda = Agenda::new(round.given.tests.len(), round.campaign.plan());
    let shared = Shared { state: Mutex::new((agenda, ledger)), halted };
    let outcome = thread::scope(|scope| {
        let (events, arrivals) = mpsc::channel();
        let start = |events| scope.spawn(|| shared.halt_on(work(round, &shared, events)));
        let workers: Vec<_> = std::iter::repeat_n(events, jobs).map(start).collect();
        let (mut outcome, mut saved) = (Ok(()), None::<(Instant, usize)>);
        loop {
            match arrivals.recv_timeout(BETWEEN_TICKS) {
                Ok(event) => observer(event),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            let ledger = &mut lock(&shared.state).1;
            let found = ledger.tick().findings.len();
            observer(Event::Progress(&ledger.draft));
            if let Some(folder) = folder
                && saved.is_none_or(|(when, before)| found > before || when.elapsed() >= BETWEEN_SAVES)
            {
                saved = Some((Instant::now(), found));
                outcome = outcome.and(shared.halt_on(folder.write(&ledger.report())));
            }
        }
        let ended = workers.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        ended.fold(outcome, Result::and)
    });
    let (agenda, ledger) = shared.state.into_inner().unwrap_or_else(PoisonError::into_inner);
    agenda.leftovers().for_each(|occurrence| round.keep_unshrunk(ledger, occurrence));
    outcome
}

fn work(round: &Round<'_>, shared: &Shared<'_>, events: Sender<Event<'static>>) -> Result<()> {
    if shared.is_ending() {
        return Ok(());
    }
    let mut tasks = Tasks { round, shared, subject: (round.start_subject)()?, events };
    let plan = round.campaign.plan().zip(round.generator.as_ref());
    loop {
        let task = {
            let (agenda, ledger) = &mut *lock(&shared.state);
            shared.halted.fetch_or(ledger.ends_at(round.campaign.stop_at), Ordering::Relaxed);
            if shared.is_ending() {
                return Ok(());
            }
            agenda.next(|occurrence| ledger.count_if_accounted_for(&occurrence.compared))
        };
        match (task, plan) {
            (Task::Test(index), _) => tasks.test(&round.given.tests[index], index as u64)?,
            (Task::Case(index), Some((plan, generator))) => {
                if let Some(scenario) = round.given.scenarios.get(index as usize) {
                    tasks.test(scenario, index)?;
                }
                tasks.generated(&generator.draw(plan.seed, index), index, plan.profile.has_probes())?;
            }
            (Task::Shrink(occurrence), _) => {
                let shrunk = tasks.shrink(&occurrence)?;
                let (agenda, ledger) = &mut *lock(&shared.state);
                agenda.shrunk(&occurrence);
                tasks.keep(ledger, shrunk);
            }
            (Task::Wait, _) => thread::sleep(IDLE),
            (Task::End | Task::Case(_), _) => return Ok(()),
        }
    }
}
