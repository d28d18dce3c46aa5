//! The folder that a run leaves: `report.json`, the same for CI, and the case files.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use deltacheck_core::{EngineInfo, Finding, Profile};
use deltacheck_log::requirement;
use deltacheck_model::Action;

use super::draft::replace;
use super::record::{FORMAT, FindingRecord, Particulars, Record, Verdict};
use super::{junit, markdown};
use crate::args::{EngineArgs, GateArgs, Shard, StoreKind};
use crate::campaign::{Ledger, Listed, Subject};
use crate::commands::gate;
use crate::exit::{Error, Result, Status};
use crate::interrupt;

/// What is known of a run before it starts.
pub struct Report {
    pub engine: EngineInfo,
    pub baseline: Option<String>,
    pub out: Option<PathBuf>,
    pub gate: GateArgs,
    campaign: Option<(u64, Profile, Shard)>,
    /// The options with which a replay gives the same verdict.
    options: Vec<String>,
}

impl Report {
    pub fn new(subject: &Subject, out: Option<&Path>, args: &EngineArgs, gate: &GateArgs) -> Self {
        Self {
            engine: subject.worker.info.clone(),
            baseline: subject.baseline.as_ref().map(|baseline| versioned(&baseline.info)),
            out: out.map(Path::to_owned),
            gate: gate.clone(),
            campaign: None,
            options: options(args, gate),
        }
    }

    pub fn of_campaign(self, seed: u64, profile: Profile, shard: Shard) -> Self {
        Self { campaign: Some((seed, profile, shard)), ..self }
    }

    pub fn replay_command(&self, finding: &Finding) -> Option<String> {
        // The read of a given table has no steps that make the table.
        finding.case.steps.first().filter(|first| !matches!(first.action, Action::Select(_)))?;
        let words = ["deltacheck replay".to_owned(), shell_path(&self.out.as_ref()?.join(case_path(finding)))];
        Some([&words[..], &self.options].concat().join(" "))
    }

    /// May be called at any time, so that a run that is killed leaves a whole report.
    pub fn write(&self, ledger: &Ledger) -> Result<()> {
        self.out.iter().try_for_each(|out| write_folder(out, &self.record(ledger)))
    }

    /// Writes the last report, with how the run has ended, and passes that on.
    pub fn finish(&self, ledger: &Ledger, outcome: Result<Status>) -> Result<Status> {
        let mut record = self.record(ledger);
        if matches!(outcome, Ok(Status::NothingNew)) {
            record.verdict = Verdict::Passes;
        }
        self.out.iter().try_for_each(|out| write_folder(out, &record)).and(outcome)
    }

    pub fn record(&self, ledger: &Ledger) -> Record {
        let capabilities = self.engine.capabilities.iter().map(|capability| serde_json::json!(capability));
        Record {
            format: FORMAT,
            engine: versioned(&self.engine),
            baseline: self.baseline.clone(),
            verdict: if gate::is_red(ledger, &self.gate) { Verdict::Fails } else { Verdict::Unfinished },
            seed: self.campaign.map(|(seed, ..)| seed),
            profile: self.campaign.map(|(_, profile, _)| profile.to_string()),
            shard: self.campaign.map(|(.., shard)| (shard.index + 1, shard.count)),
            cases: ledger.cases,
            case_digest: format!("{:016x}", ledger.case_digest),
            steps: ledger.tally.total().ran,
            seconds: rounded(ledger.seconds()),
            engine_seconds: rounded(ledger.engine_seconds),
            interrupted: interrupt::asked(),
            capabilities: capabilities.filter_map(|name| Some(name.as_str()?.to_owned())).collect(),
            operations: ledger.tally.0.clone(),
            readers: ledger.readers.0.clone(),
            not_checked: ledger.not_checked.clone(),
            also_on_baseline: ledger.also_on_baseline,
            gone: ledger.gone.iter().map(|entry| entry.id.clone()).collect(),
            stale: gate::stale(ledger, &self.gate).iter().map(|entry| entry.id.clone()).collect(),
            findings: in_order(ledger).into_iter().map(|listed| self.finding(listed)).collect(),
            tests: ledger.tests.clone(),
            targets: Vec::new(),
            pairs: ledger.pairs.clone(),
            runs: Vec::new(),
        }
    }

    fn finding(&self, listed: &Listed) -> FindingRecord {
        let finding = &listed.first.finding;
        let signature = &finding.failure.signature;
        FindingRecord {
            fingerprint: finding.fingerprint.clone(),
            title: finding.title().to_owned(),
            severity: signature.severity,
            check: signature.check.clone(),
            blame: finding.failure.blame,
            known: finding.known.is_some(),
            case: case_path(finding),
            steps: finding.case.steps.len(),
            hits: listed.hits,
            first_seen_seconds: rounded(listed.first_seen_seconds),
            more: Particulars {
                engine: versioned(&self.engine),
                reader: signature.reader.clone(),
                rule: signature.rule.clone(),
                operation: signature.operation.clone(),
                fails: gate::fails(finding, &self.gate),
                known_id: finding.known.as_ref().map(|entry| entry.id.clone()),
                links: finding.known.iter().flat_map(|entry| entry.upstream.clone()).collect(),
                flaky: finding.flaky,
                replays: finding.replays,
                sql: self.case_file(finding),
                detail: finding.failure.detail.clone(),
                replay: self.replay_command(finding),
                facts: finding.failure.facts.clone(),
                timeline: finding.failure.timeline.clone(),
                shrink_seconds: listed.first.shrink_seconds.map(rounded),
            },
        }
    }

    fn case_file(&self, finding: &Finding) -> String {
        let text = finding.case.to_string();
        let (header, steps) = text.split_once('\n').unwrap_or_default();
        let title = format!("{} {}: {}", self.engine.name, self.engine.version, finding.title());
        // `export` looks for it, to assert what no read shows.
        let rule = requirement(&finding.failure.signature.rule).filter(|rule| !title.contains(&rule.id));
        let rule = rule.map(|rule| format!("-- It breaks the protocol's rule {}\n", rule.id)).unwrap_or_default();
        format!("{header}\n-- {}\n{rule}{steps}", title.replace(char::is_control, " "))
    }
}

/// The cases go first, so that a report never names a file that is not there.
pub fn write_folder(out: &Path, record: &Record) -> Result<()> {
    let write = || -> io::Result<()> {
        fs::create_dir_all(out.join("cases"))?;
        record.findings.iter().try_for_each(|finding| replace(&out.join(&finding.case), &finding.more.sql))?;
        replace(&out.join("report.json"), serde_json::to_string_pretty(record)? + "\n")?;
        replace(&out.join("junit.xml"), junit::junit(record)?)?;
        replace(&out.join("summary.md"), markdown::summary(record))
    };
    write().map_err(|error| Error::not_done(format!("cannot write the report in {}: {error}", out.display())))
}

/// New before known, the gravest first, and then as they were generated.
pub(super) fn in_order(ledger: &Ledger) -> Vec<&Listed> {
    let mut findings: Vec<&Listed> = ledger.findings.iter().collect();
    findings.sort_by_key(|Listed { first, .. }| {
        (first.finding.known.is_some(), first.finding.failure.signature.severity, first.case_index)
    });
    findings
}

fn versioned(engine: &EngineInfo) -> String {
    format!("{}@{}", engine.name, engine.version)
}

fn case_path(finding: &Finding) -> String {
    format!("cases/{}.sql", finding.fingerprint)
}

pub fn rounded(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}

/// The options that choose the engines and the verdict, as a shell takes them.
pub fn options(args: &EngineArgs, gate: &GateArgs) -> Vec<String> {
    let engine = Some(&args.engine).filter(|engine| *engine != "delta-rs");
    let mut options: Vec<String> = engine.iter().map(|engine| format!("--engine {}", shell_word(engine))).collect();
    options.extend(args.readers.iter().map(|reader| format!("--reader {}", shell_word(reader))));
    options.extend(args.co_writer.iter().map(|engine| format!("--co-writer {}", shell_word(engine))));
    options.extend(gate.baseline.iter().map(|engine| format!("--baseline {}", shell_word(engine))));
    if let StoreKind::Remote(url) = &args.store {
        options.push(format!("--store {}", shell_word(url)));
    }
    let flags =
        [(args.store == StoreKind::Folder, "--store folder"), (gate.no_known, "--no-known"), (gate.strict, "--strict")];
    options.extend(flags.iter().filter(|(given, _)| *given).map(|(_, flag)| (*flag).to_owned()));
    options.extend(gate.known.iter().map(|file| format!("--known {}", shell_path(file))));
    options
}

/// A path as one word of a shell command, which cannot be taken for an option.
pub fn shell_path(path: &Path) -> String {
    let text = path.to_string_lossy();
    shell_word(&if text.starts_with('-') { format!("./{text}") } else { text.into_owned() })
}

fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/._-@".contains(letter));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
