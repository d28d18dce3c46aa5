//! A fuzz campaign, or a replay of its findings.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::thread;

use deltacheck_fuzz::{Input, KnownInputs, Target, seeds, targets};

use super::build::{Built, JUDGE, build};
use super::findings::Findings;
use super::fuzzer::Fuzzer;
use super::judge::Judge;
use super::options::{FuzzEvent, FuzzOptions, Observer};
use super::subject::Subject;
use crate::conform::{GOLDEN, SCENARIOS};
use crate::error::{Error, Result};
use crate::report::{Ending, Folder, Report};
use crate::{inputs, interrupt};

/// An error means that it could not start, or that its report could not be written.
pub fn fuzz(options: &FuzzOptions, observer: &(dyn Fn(FuzzEvent<'_>) + Sync)) -> Result<Report> {
    if !options.replay.is_empty() {
        return replay(options, observer);
    }
    let folder = Folder::claim(options.out.as_deref().unwrap_or(Path::new("deltacheck-out")))?;
    begin(options, &folder, observer)?;
    campaign(options, &folder, observer)
}

/// From here on, the folder speaks of this campaign and not of the one before.
fn begin(options: &FuzzOptions, folder: &Folder, observer: Observer<'_>) -> Result<()> {
    observer(FuzzEvent::Folder(folder.path()));
    let (known, judge) = (KnownInputs::default(), Judge::new(options, None));
    Findings::new(options, &options.engine, &known, Some(folder), judge).write(&Ending::Running)
}

fn known(options: &FuzzOptions, subject: &Subject) -> Result<KnownInputs> {
    let Some(path) = &options.known else {
        return Ok(if options.no_known { KnownInputs::default() } else { subject.release.known() });
    };
    let known = KnownInputs::parse(&inputs::text(path)?).and_then(|known| {
        known.findings.iter().try_for_each(|entry| Target::named(&entry.case.target).map(drop)).map(|()| known)
    });
    known.map_err(|cause| Error::bad_input(format!("{}: {cause}", path.display())))
}

/// Builds what is needed, and finds where the known panics are in a checkout.
fn prepare<'a>(
    options: &'a FuzzOptions,
    subject: &Subject,
    targets: &[Target],
) -> Result<(Built, KnownInputs, Judge<'a>)> {
    let mut known = known(options, subject)?;
    let built = build(options, subject, targets)?;
    let mut judge = Judge::new(options, built.programs.get(JUDGE).cloned());
    for entry in known.findings.iter_mut().filter(|_| subject.checkout.is_some()) {
        entry.follow_to(&judge.judge(&entry.case)?.1);
    }
    Ok((built, known, judge))
}

fn campaign(options: &FuzzOptions, folder: &Folder, observer: Observer<'_>) -> Result<Report> {
    let subject = Subject::of(options)?;
    let is_wanted = |target: &Target| match &options.targets[..] {
        [] => target.tests_the_engine() || (subject.is_default() && !options.short),
        named => named.iter().any(|named| named.name == target.name),
    };
    let chosen: Vec<Target> = targets::ALL.into_iter().filter(is_wanted).collect();
    let is_chosen = |name: &str| chosen.iter().any(|target| target.name == name);
    let corpus = subject.corpus(options)?;
    let (built, known, judge) = prepare(options, &subject, &chosen)?;

    let mut findings = Findings::new(options, &subject.label(), &known, Some(folder), judge);
    known
        .findings
        .iter()
        .filter(|entry| is_chosen(&entry.case.target))
        .try_for_each(|entry| findings.confirm(entry))?;

    let jobs = options.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let time = options.time / chosen.len().div_ceil(jobs) as u32;
    let seeds = seeds(&[GOLDEN, SCENARIOS].concat()).into_iter().filter(|(target, _)| is_chosen(target.name));
    let (waiting, findings) = (Mutex::new(seeds), Mutex::new(findings));
    let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next().filter(|_| !interrupt::asked());
    let work = || -> Result<()> {
        while let Some((target, seeds)) = next() {
            let fuzzer = Fuzzer { options, target, built: &built, corpus: corpus.join(target.name), time, observer };
            let harvest = fuzzer.run(&seeds, folder.path())?;
            findings.lock().unwrap_or_else(PoisonError::into_inner).take_in(harvest, observer)?;
        }
        Ok(())
    };
    let outcome = thread::scope(|scope| {
        let threads: Vec<_> = (0..jobs.min(chosen.len())).map(|_| scope.spawn(work)).collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    findings.into_inner().unwrap_or_else(PoisonError::into_inner).finish(outcome)
}

fn replay(options: &FuzzOptions, observer: Observer<'_>) -> Result<Report> {
    let inputs = options.replay.iter().map(|path| input(path, &options.targets)).collect::<Result<Vec<_>>>()?;
    let subject = Subject::of(options)?;
    let place = options.out.as_ref().map(|out| Folder::beside(out, "replayed", &options.replay, false));
    let folder = place.as_deref().map(Folder::claim).transpose()?;
    folder.iter().try_for_each(|folder| begin(options, folder, observer))?;
    let (_built, known, judge) = prepare(options, &subject, &[])?;
    let mut findings = Findings::new(options, &subject.label(), &known, folder.as_ref(), judge);
    let outcome = options.replay.iter().zip(inputs).try_for_each(|(path, input)| {
        if interrupt::asked() {
            return Err(Error::not_done("not every input was run"));
        }
        observer(FuzzEvent::Replayed(path, findings.replay(&input)?));
        Ok(())
    });
    findings.finish(outcome)
}

fn input(path: &Path, targets: &[Target]) -> Result<Input> {
    let bad = |cause: String| Error::bad_input(format!("{}: {cause}", path.display()));
    let bytes = inputs::read(path)?;
    if bytes.len() > deltacheck_core::Case::MAX_BYTES {
        return Err(bad(format!("an input holds at most {} MiB", deltacheck_core::Case::MAX_BYTES >> 20)));
    }
    match targets {
        _ if Input::has_header(&bytes) => {
            let input: Input = inputs::text(path)?.parse().map_err(bad)?;
            Target::named(&input.target).map(|_| input).map_err(bad)
        }
        [target] => Ok(Input { target: target.name.to_owned(), bytes }),
        _ => Err(bad("it does not name its target, so give that first: `deltacheck fuzz TARGET --replay FILE`".into())),
    }
}
