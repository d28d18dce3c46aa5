//! Finds out what fails in a case, and which engine is to blame.

use std::collections::BTreeMap;

use deltacheck_adapters::shipped_known_findings;
use deltacheck_core::{Case, EngineInfo, Executor, Failure, Finding, Known, KnownFinding};
use deltacheck_export::{Package, Target};
use deltacheck_log::requirement;

use crate::engines::{EngineName, EngineOptions, Store};
use crate::error::{Error, Result};
use crate::{Launcher, Worker};

const LONGEST_DETAIL: usize = 100;

/// A bug, as far as it is known.
pub(super) struct Evidence {
    /// It ends with the step that fails.
    pub case: Case,
    pub title: String,
    /// The check and the rule that fail.
    pub symptom: Option<(String, String)>,
    /// The engine's name, with its read path if it is not the usual one.
    pub blamed: String,
    /// It is a reader or the co-writer.
    pub is_of_second_engine: bool,
    pub options: EngineOptions,
    pub entry: Option<KnownFinding>,
    /// `None` unless the case has been run, and has failed.
    pub sighting: Option<Sighting>,
}

pub(super) struct Sighting {
    pub failure: Failure,
    pub writer: EngineInfo,
    pub blamed: EngineInfo,
}

impl Evidence {
    /// Without a run, an entry on record with the same case says what fails, or else a rule in a comment of `file`.
    pub fn unseen(case: Case, options: EngineOptions, file: &str) -> Self {
        let second = options.readers.first().or(options.co_writer.as_ref().filter(|own| *own != "reference"));
        let blamed = EngineName::split(second.unwrap_or(&options.engine)).0;
        let entry = on_record(&blamed).unwrap_or_default().into_iter().find(|entry| entry.case == case);
        let comments = file.lines().filter_map(|line| line.trim().strip_prefix("--"));
        let rule =
            comments.flat_map(str::split_whitespace).find_map(|word| requirement(word.trim_end_matches(['.', ','])));
        let last = case.steps.last().map(ToString::to_string).unwrap_or_default();
        let plain = Self {
            title: shortened(&last),
            symptom: rule.map(|rule| ("protocol".to_owned(), rule.id.clone())),
            is_of_second_engine: second.is_some(),
            entry: None,
            sighting: None,
            case,
            blamed,
            options,
        };
        entry.into_iter().fold(plain, Self::described_by)
    }

    pub fn described_by(mut self, entry: KnownFinding) -> Self {
        if self.sighting.is_none() {
            self.symptom = entry.usual_symptom().map(|(check, rule)| (check.to_owned(), rule.to_owned()));
            self.blamed = entry.reader.clone().unwrap_or(self.blamed);
        }
        Self { title: entry.title.clone(), entry: Some(entry), ..self }
    }

    /// The blamed engine without its read path.
    pub fn engine(&self) -> &str {
        self.blamed.split('/').next().unwrap_or_default()
    }

    /// The API of the blamed engine.
    pub fn target(&self) -> Option<Target> {
        // Before 1.0, the package's SQL had another API, or none.
        let is_old = self.sighting.as_ref().is_some_and(|seen| seen.blamed.version.starts_with("0."));
        match Target::of_engine(&self.blamed)? {
            Target::Python(Package::Deltalake) if is_old => Some(Target::Python(Package::DeltalakePyarrow)),
            target => Some(target),
        }
    }
}

/// The entries that ship for an engine, with those that it includes.
pub(super) fn on_record(engine: &str) -> Result<Vec<KnownFinding>> {
    fn load(engine: &str) -> std::result::Result<Known, String> {
        let parse = |text: String| Known::parse_with(&text, load).map_err(|error| error.to_string());
        shipped_known_findings(engine).map_or_else(|| Ok(Known::default()), parse)
    }
    Ok(load(engine).map_err(Error::not_done)?.findings)
}

/// The engines that have been started, which several cases may share.
#[derive(Default)]
pub(super) struct Bench(BTreeMap<String, Result<Worker>>);

impl Bench {
    /// All that fails in the case, worst first.
    pub fn run(&mut self, case: &Case, options: &EngineOptions) -> Result<Vec<Evidence>> {
        // A script works in a folder.
        let options = EngineOptions { store: Store::Folder, ..options.clone() };
        let start = || Launcher::new(&crate::Target::Named(options.clone()))?.start(&Known::default());
        let worker =
            self.0.entry(format!("{options:?}")).or_insert_with(start).as_mut().map_err(|error| error.clone())?;
        let mut findings = worker.execute(case, true)?.findings(case, &Known::default());
        findings.sort_by_key(|finding| (finding.failure.signature.severity, finding.harm()));
        Ok(findings.into_iter().map(|finding| seen(finding, worker, &options)).collect())
    }

    /// Whether an engine that has been started runs on other versions than the entry's bug needs.
    pub fn rules_out(&self, entry: &KnownFinding, engine: &str) -> bool {
        let mut engines = self.0.values().flatten().flat_map(|worker| worker.readers.iter().chain([&worker.info]));
        engines.any(|own| own.name == engine && !entry.applies_with(&own.dependencies))
    }

    pub fn gravest(&mut self, case: &Case, options: &EngineOptions) -> Result<Option<Evidence>> {
        let Some(evidence) = self.run(case, options)?.into_iter().next() else { return Ok(None) };
        let entry =
            on_record(evidence.engine())?.into_iter().find(|entry| entry.case == *case && shows(entry, &evidence));
        Ok(Some(entry.into_iter().fold(evidence, Evidence::described_by)))
    }
}

/// Whether it has the entry's signature, on the entry's own engine.
pub(super) fn shows(entry: &KnownFinding, evidence: &Evidence) -> bool {
    let mut entry = entry.clone();
    entry.reader = entry.reader.or(evidence.is_of_second_engine.then(|| evidence.blamed.clone()));
    evidence.sighting.as_ref().is_some_and(|seen| entry.shows_as(&seen.failure))
}

fn seen(finding: Finding, worker: &Worker, options: &EngineOptions) -> Evidence {
    let Finding { case, failure, .. } = finding;
    let mut others = worker.readers.iter().chain(worker.info.co_writer.as_deref());
    let blamed = others.find(|other| failure.signature.reader == Some(other.label())).unwrap_or(&worker.info);
    Evidence {
        title: title(&case, &failure),
        symptom: Some((failure.signature.check.clone(), failure.signature.rule.clone())),
        blamed: blamed.name.clone(),
        is_of_second_engine: blamed.name.split('/').next() != Some(&worker.info.name),
        options: options.clone(),
        entry: None,
        sighting: Some(Sighting { failure, writer: worker.info.clone(), blamed: blamed.clone() }),
        case,
    }
}

/// A failure's own title names only its kind. This one adds the engine's error, or else the statement.
fn title(case: &Case, failure: &Failure) -> String {
    let kind = failure.title.strip_prefix("A valid ").unwrap_or(&failure.title);
    let kind: String = kind.chars().take(1).flat_map(char::to_uppercase).chain(kind.chars().skip(1)).collect();
    let is_error = failure.signature.rule == "fails" || !failure.signature.error.is_empty();
    let detail = match case.steps.last() {
        Some(last) if !is_error => last.to_string(),
        _ => gist(&failure.detail).to_owned(),
    };
    format!("{kind}: {}", shortened(&detail))
}

/// The first line of an error's innermost cause, without the names of the errors that wrap it.
fn gist(message: &str) -> &str {
    let mut line = message.rsplit("caused by\n").next().and_then(|cause| cause.lines().next()).unwrap_or_default();
    while let Some((_, rest)) = line.split_once(": ").filter(|(start, _)| {
        start.len() < 40 && ["error", "exception"].iter().any(|word| start.to_lowercase().ends_with(word))
    }) {
        line = rest;
    }
    line
}

fn shortened(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST_DETAIL) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.trim_end_matches([';', '.']).to_owned(),
    }
}
