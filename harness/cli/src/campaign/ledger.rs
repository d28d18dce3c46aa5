//! All that a run has done and found.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use deltacheck_core::{Case, Finding, KnownFinding, Pairs, Run, Tally};

use crate::output::TestRecord;

/// A finding, and where in the run it turned up.
#[derive(Clone)]
pub struct Sighting {
    pub finding: Finding,
    pub case_index: u64,
    pub seconds: f64,
    pub shrink_seconds: Option<f64>,
}

/// All sightings of one fingerprint.
pub struct Listed {
    /// That of the earliest case.
    pub first: Sighting,
    pub hits: u64,
    pub first_seen_seconds: f64,
}

pub struct Ledger {
    start: Instant,
    pub cases: u64,
    /// The sum of a hash of each case, so that two runs can show that they ran the same ones.
    pub case_digest: u64,
    pub tally: Tally,
    pub pairs: Pairs,
    pub engine_seconds: f64,
    /// The reads of each reader.
    pub readers: Tally,
    pub not_checked: BTreeMap<String, u64>,
    /// Failures at a step that the baseline does not pass either.
    pub also_on_baseline: u64,
    pub findings: Vec<Listed>,
    /// Known findings whose own case passes now.
    pub gone: Vec<KnownFinding>,
    /// Those of `conform`.
    pub tests: Vec<TestRecord>,
    /// Each different way in which a new finding has shown.
    pub shapes: Vec<Finding>,
}

impl Ledger {
    pub fn new() -> Self {
        Self {
            start: Instant::now(),
            cases: 0,
            case_digest: 0,
            tally: Tally::default(),
            pairs: Pairs::default(),
            engine_seconds: 0.0,
            readers: Tally::default(),
            not_checked: BTreeMap::new(),
            also_on_baseline: 0,
            findings: Vec::new(),
            gone: Vec::new(),
            tests: Vec::new(),
            shapes: Vec::new(),
        }
    }

    pub fn seconds(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    pub fn count_case(&mut self, case: &Case, run: &Run) {
        let mut hasher = DefaultHasher::new();
        case.to_string().hash(&mut hasher);
        self.case_digest = self.case_digest.wrapping_add(hasher.finish());
        self.cases += 1;
        self.tally.add(&run.tally);
        self.readers.add(&run.readers);
        self.pairs.add(&run.pairs);
        self.engine_seconds += run.engine_seconds;
        for (rule, count) in &run.not_checked {
            *self.not_checked.entry(rule.clone()).or_default() += count;
        }
    }

    pub fn sighting(&self, finding: Finding, case_index: u64) -> Sighting {
        Sighting { finding, case_index, seconds: self.seconds(), shrink_seconds: None }
    }

    pub fn add(&mut self, sighting: Sighting) {
        let finding = &sighting.finding;
        if finding.known.is_none() && !self.shapes.iter().any(|shape| shape.accounts_for(finding)) {
            self.shapes.push(finding.clone());
        }
        let Some(listed) = self.listed(&sighting.finding.fingerprint) else {
            self.findings.push(Listed { hits: 1, first_seen_seconds: sighting.seconds, first: sighting });
            return;
        };
        listed.hits += 1;
        listed.first_seen_seconds = listed.first_seen_seconds.min(sighting.seconds);
        if sighting.case_index < listed.first.case_index {
            listed.first = sighting;
        }
    }

    fn listed(&mut self, fingerprint: &str) -> Option<&mut Listed> {
        self.findings.iter_mut().find(|listed| listed.first.finding.fingerprint == fingerprint)
    }

    /// Counts a failure towards a new finding that it repeats, which saves shrinking it.
    ///
    /// A wrong guess hides a bug behind another that is reported with the same severity, so it cannot pass a gate.
    pub fn count_if_accounted_for(&mut self, sighting: &Sighting) -> bool {
        let shape = self.shapes.iter().find(|shape| shape.accounts_for(&sighting.finding));
        let fingerprint = shape.map(|shape| shape.fingerprint.clone());
        fingerprint.and_then(|fingerprint| self.listed(&fingerprint)).map(|listed| listed.hits += 1).is_some()
    }

    pub fn keep_unshrunk(&mut self, sighting: Sighting) {
        if !self.count_if_accounted_for(&sighting) {
            self.add(sighting);
        }
    }
}
