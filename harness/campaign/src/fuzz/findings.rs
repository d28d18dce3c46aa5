//! Turns what the fuzzers have seen into findings: replayed, told from the known ones, minimised, one for each cause.

use std::process::{Command, Stdio};
use std::time::{Instant, SystemTime};

use deltacheck_core::Failure;
use deltacheck_fuzz::{Fatal, Input, KnownInput, KnownInputs, fingerprint, is_ours, minimise, targets};

use super::fuzzer::Harvest;
use super::judge::Judge;
use super::options::{FuzzEvent, FuzzOptions, Observer};
use super::report;
use crate::error::{Error, Result};
use crate::report::{Ending, FileVerdict, FindingRecord, Folder, Report, rounded};
use crate::{inputs, interrupt};

pub struct Findings<'a> {
    options: &'a FuzzOptions,
    engine: String,
    known: &'a KnownInputs,
    folder: Option<&'a Folder>,
    judge: Judge<'a>,
    start: SystemTime,
    record: Report,
}

/// How often a failure was seen, and when first.
#[derive(Clone, Copy)]
struct Seen(u64, SystemTime);

impl Seen {
    fn now() -> Self {
        Self(1, SystemTime::now())
    }
}

impl<'a> Findings<'a> {
    pub fn new(
        options: &'a FuzzOptions,
        engine: &str,
        known: &'a KnownInputs,
        folder: Option<&'a Folder>,
        judge: Judge<'a>,
    ) -> Self {
        let record = Report { seed: options.seed.map(u64::from), ..Report::empty(engine) };
        Self { options, engine: engine.to_owned(), known, folder, judge, start: SystemTime::now(), record }
    }

    /// An entry's own case alone decides whether its bug is still there.
    pub fn confirm(&mut self, entry: &KnownInput) -> Result<()> {
        let (input, failures) = self.judge.judge(&entry.case)?;
        if let Some(failure) = failures.iter().find(|failure| entry.shows_as(failure)) {
            self.add(&input, failure, Seen::now(), false);
        } else {
            self.record.gone.push(entry.id.clone());
            self.record.stale.extend(self.options.known.as_ref().map(|_| entry.id.clone()));
        }
        Ok(())
    }

    pub fn replay(&mut self, input: &Input) -> Result<FileVerdict> {
        let (input, failures) = self.judge.judge(input)?;
        self.record.cases += 1;
        failures.iter().for_each(|failure| self.add(&input, failure, Seen::now(), false));
        let is_new = failures.iter().any(|failure| self.known.explaining(failure).is_none());
        Ok(if is_new {
            FileVerdict::Fails
        } else if failures.is_empty() {
            FileVerdict::Passes
        } else {
            FileVerdict::Known
        })
    }

    pub fn take_in(&mut self, harvest: Harvest, observer: Observer<'_>) -> Result<()> {
        let name = &harvest.record.name;
        for (sighting, time) in harvest.sightings {
            let seen = Seen(sighting.hits, time);
            if name == targets::WHOLE_CASE.name
                && !is_ours(&sighting.failure)
                && self.add_case(&sighting.input, seen)?
            {
                continue;
            }
            let replays = self.failure_like(&sighting.failure, &sighting.input)?.is_some();
            self.add(&sighting.input, &sighting.failure, seen, !replays);
        }
        for death in harvest.deaths {
            let seen = Seen(1, death.time);
            let (input, failures) = self.judge.judge(&death.input)?;
            let is_fatal = |failure: &Failure| failure.signature.check == "crash" && failure.signature.rule != "panic";
            match (failures.into_iter().find(is_fatal), death.crash) {
                (Some(failure), _) => self.add(&input, &failure, seen, false),
                // Only a sanitizer may be able to show it.
                (None, Some(report)) => self.add(&input, &Fatal::Death.failure(&report), seen, true),
                (None, None) => observer(FuzzEvent::NotRepeated(name)),
            }
        }
        self.record.cases += harvest.record.executions;
        self.record.engine_seconds += harvest.record.cpu_seconds;
        self.record.targets.push(harvest.record);
        self.write(&Ending::Running)
    }

    /// A failure of `input` with the same cause as `failure`, and as known or as new.
    fn failure_like(&mut self, failure: &Failure, input: &Input) -> Result<Option<Failure>> {
        let kind = |failure: &Failure| (fingerprint(failure), self.known.explaining(failure).map(|entry| &entry.id));
        let (concrete, failures) = self.judge.judge(input)?;
        // An archive or a case that has lost its first line is taken for dice.
        Ok(failures.into_iter().find(|other| concrete == *input && kind(other) == kind(failure)))
    }

    fn add(&mut self, input: &Input, failure: &Failure, seen: Seen, is_flaky: bool) {
        let entry = self.known.explaining(failure);
        let mut finding = report::finding(&self.engine, input, failure, entry, is_flaky);
        let is_listed = self.record.findings.iter().any(|listed| listed.fingerprint == finding.fingerprint);
        if !is_listed && !is_flaky && entry.is_none() && (self.options.shrink || self.options.replay.is_empty()) {
            let (input, failure) = self.minimised(input, failure);
            finding = report::finding(&self.engine, &input, &failure, None, false);
        }
        finding.more.replay =
            self.folder.map(|out| report::replay_command(self.options, &out.path().join(&finding.case)));
        self.list(finding, seen);
    }

    fn list(&mut self, finding: FindingRecord, Seen(hits, time): Seen) {
        let first_seen_seconds = rounded(time.duration_since(self.start).unwrap_or_default().as_secs_f64());
        match self.record.findings.iter_mut().find(|listed| listed.fingerprint == finding.fingerprint) {
            Some(listed) => listed.hits += hits,
            None => self.record.findings.push(FindingRecord { hits, first_seen_seconds, ..finding }),
        }
    }

    fn minimised(&mut self, input: &Input, failure: &Failure) -> (Input, Failure) {
        let (start, mut last) = (Instant::now(), failure.clone());
        let with = |bytes: &[u8]| Input { target: input.target.clone(), bytes: bytes.to_vec() };
        let bytes = minimise(&input.bytes, |bytes| {
            if start.elapsed() >= self.options.shrink_time || interrupt::asked() {
                return None;
            }
            Some(self.failure_like(failure, &with(bytes)).ok()?.map(|same| last = same).is_some())
        });
        (with(&bytes), last)
    }

    /// Hands a whole case to `deltacheck shrink`, and says whether that has found anything.
    fn add_case(&mut self, input: &Input, seen: Seen) -> Result<bool> {
        let shrink = || {
            let folder = tempfile::TempDir::with_prefix("deltacheck-")?;
            std::fs::write(folder.path().join("case.sql"), &input.bytes)?;
            Command::new(std::env::current_exe()?)
                .args(["shrink", "case.sql", "--out", ".", "--engine", "reference"])
                .args(["--shrink-time", &format!("{}ms", self.options.shrink_time.as_millis().max(1))])
                .args(self.options.no_known.then_some("--no-known"))
                .current_dir(&folder)
                .stdout(Stdio::null())
                .status()
                .map(|_| folder)
        };
        let folder = shrink().map_err(|error| Error::not_done(format!("cannot shrink a case: {error}")))?;
        let report = inputs::text(&folder.path().join("report.json")).ok();
        let findings = report.and_then(|text| serde_json::from_str::<Report>(&text).ok()).unwrap_or_default().findings;
        let is_found = !findings.is_empty();
        for mut finding in findings {
            finding.more.replay =
                self.folder.map(|out| report::case_command(self.options, &out.path().join(&finding.case)));
            self.list(finding, seen);
        }
        Ok(is_found)
    }

    /// May be called at any time, so that a campaign that is killed leaves a whole report.
    pub fn write(&mut self, ending: &Ending) -> Result<()> {
        let record = &mut self.record;
        record.seconds = rounded(self.start.elapsed().unwrap_or_default().as_secs_f64());
        (record.steps, record.interrupted) = (record.cases, interrupt::asked());
        record.conclude(ending);
        self.folder.iter().try_for_each(|folder| folder.write(record))
    }

    /// `outcome` is how the campaign or the replay has ended.
    pub fn finish(mut self, outcome: Result<()>) -> Result<Report> {
        self.write(&outcome.map_or_else(|error| Ending::Error(error.to_string()), |()| Ending::Ended))?;
        Ok(self.record)
    }
}
