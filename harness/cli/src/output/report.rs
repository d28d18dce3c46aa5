//! `report.json`, and the case files beside it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use deltacheck_core::{EngineInfo, Finding, Profile};
use serde_json::{Value, json};

use super::Draft;
use crate::args::{EngineArgs, GateArgs, StoreKind};
use crate::campaign::{Ledger, Listed};
use crate::exit::{Error, Result};
use crate::interrupt;

const FORMAT: u32 = 1;

/// What is known of a run before it starts.
pub struct Report {
    pub engine: EngineInfo,
    pub out: Option<PathBuf>,
    campaign: Option<(u64, Profile)>,
    /// The options with which a replay gives the same verdict.
    options: Vec<String>,
}

impl Report {
    pub fn new(engine: &EngineInfo, out: Option<&Path>, args: &EngineArgs, gate: &GateArgs) -> Self {
        let flags = [
            (args.store == StoreKind::Folder, "--store folder"),
            (gate.no_known, "--no-known"),
            (gate.strict, "--strict"),
        ];
        let mut options: Vec<String> =
            flags.iter().filter(|(given, _)| *given).map(|(_, flag)| (*flag).to_owned()).collect();
        let writer = Some(("--engine", &args.engine)).filter(|(_, engine)| *engine != "delta-rs");
        let engines = writer.into_iter().chain(args.readers.iter().map(|reader| ("--reader", reader)));
        options.extend(engines.map(|(flag, engine)| format!("{flag} {}", shell_word(Path::new(engine)))));
        options.extend(gate.known.iter().map(|file| format!("--known {}", shell_word(file))));
        Self { engine: engine.clone(), out: out.map(Path::to_owned), campaign: None, options }
    }

    pub fn of_campaign(self, seed: u64, profile: Profile) -> Self {
        Self { campaign: Some((seed, profile)), ..self }
    }

    pub fn replay_command(&self, finding: &Finding) -> Option<String> {
        let words = ["deltacheck replay".to_owned(), shell_word(&self.out.as_ref()?.join(case_path(finding)))];
        Some([&words[..], &self.options].concat().join(" "))
    }

    /// May be called at any time, so that a run that is killed leaves a whole report.
    pub fn write(&self, ledger: &Ledger) -> Result<()> {
        let Some(out) = &self.out else { return Ok(()) };
        let write = || -> io::Result<()> {
            fs::create_dir_all(out.join("cases"))?;
            for finding in ledger.findings.iter().map(|listed| &listed.first.finding) {
                replace(&out.join(case_path(finding)), &self.case_file(finding))?;
            }
            replace(&out.join("report.json"), &format!("{:#}\n", self.json(ledger)))
        };
        write().map_err(|error| Error::not_done(format!("cannot write the report in {}: {error}", out.display())))
    }

    fn case_file(&self, finding: &Finding) -> String {
        let text = finding.case.to_string();
        let (header, steps) = text.split_once('\n').unwrap_or_default();
        let title = finding.title().replace(char::is_control, " ");
        format!("{header}\n-- {} {}: {title}\n{steps}", self.engine.name, self.engine.version)
    }

    fn json(&self, ledger: &Ledger) -> Value {
        json!({
            "format": FORMAT,
            "engine": format!("{}@{}", self.engine.name, self.engine.version),
            "seed": self.campaign.map(|(seed, _)| seed),
            "profile": self.campaign.map(|(_, profile)| profile.to_string()),
            "cases": ledger.cases,
            "case_digest": format!("{:016x}", ledger.case_digest),
            "steps": ledger.tally.total().ran,
            "seconds": rounded(ledger.seconds()),
            "engine_seconds": rounded(ledger.engine_seconds),
            "interrupted": interrupt::asked(),
            "operations": ledger.tally,
            "readers": ledger.readers,
            "not_checked": ledger.not_checked,
            "gone": ledger.gone.iter().map(|entry| &entry.id).collect::<Vec<_>>(),
            "findings": in_order(ledger).into_iter().map(finding_json).collect::<Vec<_>>(),
        })
    }
}

/// New before known, the gravest first, and then as they were generated.
pub(super) fn in_order(ledger: &Ledger) -> Vec<&Listed> {
    let mut findings: Vec<&Listed> = ledger.findings.iter().collect();
    findings.sort_by_key(|Listed { first, .. }| {
        (first.finding.known.is_some(), first.finding.failure.signature.severity, first.case_index)
    });
    findings
}

fn finding_json(listed: &Listed) -> Value {
    let finding = &listed.first.finding;
    let signature = &finding.failure.signature;
    json!({
        "fingerprint": finding.fingerprint,
        "title": finding.title(),
        "severity": signature.severity,
        "check": signature.check,
        "rule": signature.rule,
        "operation": signature.operation,
        "reader": signature.reader,
        "blame": finding.failure.blame,
        "known": finding.known.is_some(),
        "known_id": finding.known.as_ref().map(|entry| &entry.id),
        "flaky": finding.flaky,
        "case": case_path(finding),
        "steps": finding.case.steps.len(),
        "hits": listed.hits,
        "first_seen_seconds": rounded(listed.first_seen_seconds),
        "detail": finding.failure.detail,
        "facts": finding.failure.facts,
    })
}

fn case_path(finding: &Finding) -> String {
    format!("cases/{}.sql", finding.fingerprint)
}

fn rounded(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let mut draft = Draft::of(path)?;
    draft.file().write_all(text.as_bytes())?;
    draft.finish()
}

/// A path as one word of a shell command, which cannot be taken for an option.
fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into_owned() };
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/._-@".contains(letter));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
