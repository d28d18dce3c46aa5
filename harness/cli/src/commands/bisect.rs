//! `deltacheck bisect`: the releases of a Python engine between which a case starts or stops failing.

use std::process::{Command, Stdio};

use deltacheck_core::{Case, Executor, Finding, Known, Run, compare_versions};

use super::engines::install;
use crate::args::{BisectArgs, EngineArgs};
use crate::campaign::passes;
use crate::engines::EngineName;
use crate::exit::{Error, Result, Status};
use crate::inputs;
use crate::output::{note, say};
use crate::worker::Launcher;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Fails,
    Passes,
    /// It does not install, lacks a step, or fails in another way.
    CannotTell,
}

pub fn bisect(args: &BisectArgs) -> Result<Status> {
    let case = inputs::case(&args.case)?;
    let (name, given) = EngineName::split(&args.engine.engine);
    let releases = releases(&name, given, &args.releases)?;
    let run = |release: &str, case: &Case, probes| run_on(&format!("{name}@{release}"), &args.engine, case, probes);

    let ends = [releases.len() - 1, 0];
    let mut starts =
        given.map_or(ends.to_vec(), |given| releases.iter().position(|each| each == given).into_iter().collect());
    starts.dedup();
    let mut found = None;
    for start in &starts {
        found = gravest(&case, &run(&releases[*start], &case, true)?).map(|finding| (*start, finding));
        say(&format!("{name} {:10} {}", releases[*start], found.as_ref().map_or("passes", |(_, found)| found.title())));
        if found.is_some() {
            break;
        }
    }
    let Some((failing, finding)) = found else {
        return Err(Error::not_done(format!("name a release on which the case fails, as --engine {name}@VERSION")));
    };

    let mut judge = |place: usize| {
        let (verdict, words) = match run(&releases[place], &finding.case, false) {
            Ok(run) if run.failures.iter().any(|each| is_alike(each, &finding)) => (Verdict::Fails, "fails".to_owned()),
            Ok(run) if passes(&run, &finding.failure) => (Verdict::Passes, "passes".to_owned()),
            Ok(_) => (Verdict::CannotTell, "cannot tell: it lacks a step, or fails in another way".to_owned()),
            Err(error) => (Verdict::CannotTell, format!("cannot tell: {error}")),
        };
        say(&format!("{name} {:10} {words}", releases[place]));
        verdict
    };
    let (first, before) = edge(failing, (0..failing).rev().collect(), &mut judge);
    let (last, after) = edge(failing, (failing + 1..releases.len()).collect(), &mut judge);
    let (first, last) = (&releases[first], &releases[last]);
    say(&match before {
        Some(before) => format!("\nFirst fails on {first}, and passes on {}.", releases[before]),
        None => format!("\nFails on {first}, and no earlier release is seen to pass."),
    });
    say(&match after {
        Some(after) => format!("First passes again on {}, and fails on {last}.", releases[after]),
        None => format!("Still fails on {last}, and no later release is seen to pass."),
    });
    let bounds = [before.map(|_| format!(">={first}")), after.map(|after| format!("<{}", releases[after]))];
    let range = bounds.into_iter().flatten().collect::<Vec<_>>().join(", ");
    if !range.is_empty() {
        say(&format!("For a known finding: versions = [\"{range}\"]"));
    }
    Ok(Status::NothingNew)
}

/// `outwards` leads away from `failing`. Returns the furthest release that fails, and the nearest that passes.
fn edge(
    mut failing: usize,
    mut outwards: Vec<usize>,
    judge: &mut dyn FnMut(usize) -> Verdict,
) -> (usize, Option<usize>) {
    let mut passing = None;
    while !outwards.is_empty() {
        // Until one passes, the far end goes first: most bugs are as old as the engine, or still there.
        let place = if passing.is_some() { outwards.len() / 2 } else { outwards.len() - 1 };
        match judge(outwards[place]) {
            Verdict::Fails => {
                failing = outwards[place];
                outwards.drain(..=place);
            }
            Verdict::Passes => {
                passing = Some(outwards[place]);
                outwards.truncate(place);
            }
            Verdict::CannotTell => drop(outwards.remove(place)),
        }
    }
    (failing, passing)
}

fn gravest(case: &Case, run: &Run) -> Option<Finding> {
    run.findings(case, &Known::default()).into_iter().min_by_key(|finding| finding.failure.signature.severity)
}

/// The words of an error change between releases, and so does the read path that shows a bug.
fn is_alike(failure: &deltacheck_core::Failure, finding: &Finding) -> bool {
    failure.step == finding.failure.step && failure.signature.rule == finding.failure.signature.rule
}

fn run_on(engine: &str, args: &EngineArgs, case: &Case, probes: bool) -> Result<Run> {
    if EngineName::parse(engine).is_err() {
        install(engine)?;
    }
    let launcher =
        Launcher::new(&EngineArgs { engine: engine.to_owned(), ..args.with_co_writer(case.needs_co_writer()) })?;
    Ok(launcher.start(&Known::default())?.execute(case, probes)?)
}

/// Oldest first, and never none.
fn releases(name: &str, given: Option<&str>, listed: &[String]) -> Result<Vec<String>> {
    let mut releases = if listed.is_empty() { published(name)? } else { listed.to_vec() };
    releases.extend(given.map(str::to_owned));
    releases.sort_by(|one, other| compare_versions(one, other));
    releases.dedup();
    if releases.is_empty() { Err(Error::not_done(format!("pip lists no release of {name}"))) } else { Ok(releases) }
}

fn published(name: &str) -> Result<Vec<String>> {
    let manifest = EngineName::manifest(name).ok();
    let package = manifest.as_ref().and_then(|manifest| manifest.python_package());
    let Some((manifest, package)) = manifest.as_ref().zip(package) else {
        return Err(Error::bad_input(format!("`{name}` is no Python engine; give one, such as --engine deltalake")));
    };
    note(&format!("Asking pip for the releases of {package}"));
    let mut pip = Command::new("python3");
    pip.args(["-m", "pip", "index", "versions", "--disable-pip-version-check", &package]);
    let failed = |cause: &str| Error::not_done(format!("pip does not list the releases, so give --releases: {cause}"));
    let output = pip.stdin(Stdio::null()).output().map_err(|error| failed(&error.to_string()))?;
    let text = String::from_utf8_lossy(&output.stdout);
    let Some(versions) = text.lines().find_map(|line| line.strip_prefix("Available versions:")) else {
        return Err(failed(String::from_utf8_lossy(&output.stderr).trim()));
    };
    Ok(versions.split(',').map(str::trim).filter(|version| manifest.supports(version)).map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::{Verdict, edge};

    #[test]
    fn the_edge_is_found_in_few_tries_and_past_releases_that_cannot_tell() {
        for first_passing in 1..=64 {
            let mut tries = 0;
            let mut judge = |place| {
                tries += 1;
                if place < first_passing { Verdict::Fails } else { Verdict::Passes }
            };
            let found = edge(0, (1..64).collect(), &mut judge);
            assert_eq!(found, (first_passing - 1, Some(first_passing).filter(|place| *place < 64)));
            assert!(tries <= 7);
        }
        let verdicts = [Verdict::Fails, Verdict::Fails, Verdict::CannotTell, Verdict::Passes, Verdict::CannotTell];
        assert_eq!(edge(0, vec![1, 2, 3, 4], &mut |place| verdicts[place]), (1, Some(3)));
    }
}
