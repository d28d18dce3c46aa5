//! `deltacheck mutants`: plants each bug in the reference engine, and sees how soon a campaign finds it.

use std::collections::BTreeSet;
use std::time::Instant;

use deltacheck_core::{Engine, Executor, Finding, Generator, Known, Runner, Severity, watch_panics};
use deltacheck_reference::{Mutant, Reference};
use serde::Serialize;

use crate::args::MutantsArgs;
use crate::exit::{Error, Result, Status};
use crate::interrupt;
use crate::output::{counted, note, say, write_file};

#[derive(Serialize)]
struct Report {
    format: u32,
    seed: u64,
    mutants: Vec<Hunt>,
}

/// One mutant's campaign. The times run to its first finding, or to its end.
#[derive(Serialize)]
struct Hunt {
    name: &'static str,
    about: &'static str,
    killed: bool,
    seconds: f64,
    cpu_seconds: f64,
    cases: u64,
    #[serde(flatten)]
    kill: Option<Kill>,
}

#[derive(Serialize)]
struct Kill {
    title: String,
    severity: Severity,
    check: String,
    rule: String,
    /// Each `check/rule` that the first failing case set off.
    fired: BTreeSet<String>,
    /// The shrunk case, and its length.
    case: String,
    steps: usize,
}

pub fn mutants(args: &MutantsArgs) -> Result<Status> {
    let named =
        |name: &String| Mutant::named(name).ok_or_else(|| Error::bad_input(format!("there is no mutant `{name}`")));
    let chosen: Vec<Mutant> = if args.names.is_empty() {
        Mutant::all().collect()
    } else {
        args.names.iter().map(named).collect::<Result<_>>()?
    };
    let mut report = Report { format: 1, seed: args.seed, mutants: Vec::new() };
    write_report(args, &report)?;
    interrupt::listen()?;
    watch_panics();
    note(&format!("{}, seed {}", counted(chosen.len(), "mutant"), args.seed));
    say(&format!("{:34}{:>8}{:>8}{:>7}  check", "mutant", "seconds", "cases", "steps"));
    for mutant in chosen {
        let hunt = hunt(mutant, args)?;
        if interrupt::asked() {
            return Err(Error::not_done("interrupted; the report has the mutants so far"));
        }
        let end = hunt.kill.as_ref().map_or_else(
            || format!("{:7}  SURVIVED: {}", "", hunt.about),
            |kill| format!("{:>7}  {}/{}", kill.steps, kill.check, kill.rule),
        );
        say(&format!("{:34}{:>8.2}{:>8}{end}", hunt.name, hunt.seconds, hunt.cases));
        report.mutants.push(hunt);
        write_report(args, &report)?;
    }
    say(&summary(&report.mutants));
    Ok(if report.mutants.iter().all(|hunt| hunt.killed) { Status::NothingNew } else { Status::Failed })
}

/// The cases are those of `deltacheck run --engine reference` with the same seed, and the mutant's profile.
fn hunt(mutant: Mutant, args: &MutantsArgs) -> Result<Hunt> {
    let (known, mut engine) = (Known::default(), Reference::in_memory().with_mutant(mutant));
    let info = engine.info();
    let generator = Generator::new(info.clone(), mutant.profile, known.clone());
    let mut runner = Runner::new(&mut engine, &known);
    let (start, cpu_start) = (Instant::now(), cpu_seconds());
    let (mut cases, mut findings) = (0, Vec::new());
    let has_budget = |cases: u64| args.cases.map_or_else(|| start.elapsed() < args.time, |most| cases < most);
    while findings.is_empty() && has_budget(cases) && !interrupt::asked() {
        let case = generator.case(args.seed, cases);
        findings = runner.execute(&case, true)?.findings(&case, &known);
        cases += 1;
    }
    let (seconds, cpu_seconds) = (start.elapsed().as_secs_f64(), cpu_seconds() - cpu_start);
    let fired =
        findings.iter().map(|it| format!("{}/{}", it.failure.signature.check, it.failure.signature.rule)).collect();
    let worst = findings.into_iter().min_by_key(|finding| finding.failure.signature.severity);
    let shrunk = worst.map(|it| it.shrink(&mut runner, &known, info.float_order, &interrupt::asked)).transpose()?;
    let kill = shrunk.map(|finding| record(mutant, finding, fired, args)).transpose()?;
    Ok(Hunt { name: mutant.name, about: mutant.about, killed: kill.is_some(), seconds, cpu_seconds, cases, kill })
}

/// A finding counts only if the clean engine does not share it.
fn record(mutant: Mutant, finding: Finding, fired: BTreeSet<String>, args: &MutantsArgs) -> Result<Kill> {
    let case = format!("cases/{}.sql", mutant.name);
    write_file(&args.out.join(&case), finding.case.to_string())?;
    let clean = Runner::new(&mut Reference::in_memory(), &Known::default()).execute(&finding.case, false)?;
    if let Some(failure) = clean.failures.first() {
        let path = args.out.join(&case);
        return Err(Error::not_done(format!("the clean engine fails {} too: {}", path.display(), failure.title)));
    }
    let (steps, signature, title) = (finding.case.steps.len(), finding.failure.signature, finding.failure.title);
    Ok(Kill { title, severity: signature.severity, check: signature.check, rule: signature.rule, fired, case, steps })
}

fn write_report(args: &MutantsArgs, report: &Report) -> Result<()> {
    write_file(&args.out.join("report.json"), serde_json::to_vec_pretty(report).map_err(Error::not_done)?)
}

fn summary(hunts: &[Hunt]) -> String {
    let kills: Vec<(&Hunt, &Kill)> = hunts.iter().filter_map(|hunt| Some((hunt, hunt.kill.as_ref()?))).collect();
    let spread = |measure: fn(&Hunt, &Kill) -> f64| {
        let mut all: Vec<f64> = kills.iter().map(|(hunt, kill)| measure(hunt, kill)).collect();
        all.sort_by(f64::total_cmp);
        all.get(all.len() / 2).copied().zip(all.last().copied())
    };
    let mut text = format!("\n{} of {} killed.", kills.len(), hunts.len());
    if let (Some(wall), Some(cpu), Some(steps)) =
        (spread(|it, _| it.seconds), spread(|it, _| it.cpu_seconds), spread(|_, it| it.steps as f64))
    {
        text += &format!("\nMedian: {:.2} s ({:.2} s of CPU), {} steps.", wall.0, cpu.0, steps.0);
        text += &format!(" Most: {:.2} s ({:.2} s of CPU), {} steps.", wall.1, cpu.1, steps.1);
        text += "\nReplay:  deltacheck replay OUT/cases/MUTANT.sql --engine reference@MUTANT";
    }
    text
}

fn cpu_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only writes to `time`, which outlives it.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}
