//! `deltacheck run`.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};

use deltacheck_core::{Executor, Generator, Known};

use super::gate;
use crate::args::RunArgs;
use crate::campaign::{self, Agenda, Budget, Campaign, Ledger};
use crate::exit::{Error, Result, Status};
use crate::output::{Progress, Report, print_results};
use crate::worker::{Launcher, Worker};
use crate::{inputs, interrupt};

pub fn run(args: &RunArgs) -> Result<Status> {
    let launcher = Launcher::new(&args.engine)?;
    let mut known = inputs::known(&args.gate, &launcher.engine, args.engine.store)?;
    // Small enough to pass through any reader of JSON, and to type.
    let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
    let budget = args.cases.map_or(Budget::Time(args.time), Budget::Cases);
    let jobs = args.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    interrupt::listen()?;

    let mut ledger = Ledger::new();
    let mut worker = launcher.start(&known)?;
    let engine = worker.info.clone();
    let report = Report::new(&engine, Some(&args.out), &args.engine, &args.gate).of_campaign(seed, args.profile);
    report.write(&ledger)?;
    let mut progress = Progress::start(&engine, seed, budget, args.shard, jobs);
    replay_known(&mut worker, &mut known, &mut ledger)?;
    drop(worker);

    let generator = Generator::new(engine, args.profile, known.clone());
    let state = Mutex::new((Agenda::new(budget, args.shard), ledger));
    let campaign = Campaign { launcher: &launcher, known: &known, generator, seed, state };
    let outcome = campaign.run(jobs, |ledger| if progress.update(ledger) { report.write(ledger) } else { Ok(()) });
    progress.finish();

    let (_, ledger) = campaign.state.into_inner().unwrap_or_else(PoisonError::into_inner);
    print_results(&ledger, &report, true);
    report.write(&ledger).and(outcome)?;
    let total = ledger.tally.total();
    if total.ran > 0 && total.refused == total.ran {
        return Err(Error::not_done("the engine refused every operation, so nothing was checked"));
    }
    gate::status(&ledger, &args.gate)
}

/// An entry's own case alone decides whether its bug is still there. If it is gone, it is no longer stepped around.
fn replay_known(worker: &mut Worker, known: &mut Known, ledger: &mut Ledger) -> Result<()> {
    worker.keep_applicable(known);
    let listed = known.clone();
    for entry in std::mem::take(&mut known.findings) {
        let run = worker.execute(&entry.case, false)?;
        let (its_own, others): (Vec<_>, Vec<_>) =
            run.findings(&entry.case, &listed).into_iter().partition(|finding| entry.shows_as(&finding.failure));
        let stays = !its_own.is_empty()
            || entry.flaky
            || (entry.reader.is_some() && !entry.is_of_a_read())
            || interrupt::asked();
        for finding in its_own.into_iter().take(1) {
            ledger.add(ledger.sighting(finding.explained_by(entry.clone()), 0));
        }
        // Its case may have come to fail in another way.
        for finding in others.into_iter().filter(|finding| finding.known.is_none()) {
            ledger.add(ledger.sighting(campaign::shrink(finding, worker, &listed)?, 0));
        }
        if stays { &mut known.findings } else { &mut ledger.gone }.push(entry);
    }
    Ok(())
}
