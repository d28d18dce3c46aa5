//! Known findings: bugs that are on record, so that they neither fail the gate nor hide the next one.

mod draft;
pub(crate) mod pattern;
mod readers;
mod versions;

use std::collections::{BTreeMap, BTreeSet};

use deltacheck_model::FloatOrder;
use serde::{Deserialize, Deserializer, Serialize};

use crate::case::Case;
use crate::facts::Facts;
use crate::failure::{Failure, Severity};
use crate::harm::Harm;
use pattern::{Symptom, Trigger};
use versions::Versions;
pub use versions::compare_versions;

const FORMAT: u32 = 1;

/// A file of known findings.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Known {
    format: u32,
    #[serde(default, deserialize_with = "one_or_many")]
    include: Vec<String>,
    /// Stands for [`KnownFinding::avoid`] in each entry of the file itself that leaves it out.
    #[serde(default)]
    avoid: bool,
    /// Its entries, with those of the files that it includes.
    #[serde(default, rename = "finding")]
    pub findings: Vec<KnownFinding>,
}

/// One bug on record.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFinding {
    /// Its name, which no other entry of the file has.
    pub id: String,
    /// What is wrong, in one line.
    pub title: String,
    /// How much its failure weighs.
    pub severity: Severity,
    /// What it does to users, where that is not what its failure shows.
    pub harm: Option<Harm>,
    /// Another entry with the same cause, as `ENGINE/ID`.
    pub cause: Option<String>,
    /// Why it is no bug, such as that the engine documents it.
    pub not_a_bug: Option<String>,
    /// Plain versions say where it was seen. With a range among them, it applies to these alone.
    #[serde(default, deserialize_with = "one_or_many")]
    versions: Vec<Versions>,
    /// The versions of the engine's dependencies, such as pyarrow, with which alone it shows.
    #[serde(default)]
    dependencies: BTreeMap<String, Versions>,
    /// The rule, or the behaviour of Delta Spark, that it breaks.
    #[serde(default)]
    pub breaks: String,
    /// Links to its report and its fix.
    #[serde(default, deserialize_with = "one_or_many")]
    pub upstream: Vec<String>,
    /// The one kind of store, `memory` or `folder`, on which it shows.
    pub store: Option<String>,
    /// Its case does not fail every time.
    #[serde(default)]
    pub flaky: bool,
    /// How often a flaky case failed, such as `3/10`.
    pub replays: Option<String>,
    /// A failure with its signature and its trigger is known without any test. Not for a violation.
    #[serde(default)]
    pub harmless: bool,
    /// The generator steps around its trigger, as it must where not every way in which the bug shows is on record.
    pub avoid: Option<bool>,
    /// The reader that it is about, if not the engine that writes.
    pub reader: Option<String>,
    /// The tables of `conform` whose misreading it explains. No shrinking can show that, so they are named.
    #[serde(default)]
    pub tables: Vec<String>,
    /// It comes from an included file, so it is not out of date where it does not fail.
    #[serde(skip)]
    pub included: bool,
    /// A small case whose last step shows it.
    pub case: Case,
    #[serde(rename = "signature")]
    symptoms: Vec<Symptom>,
    #[serde(rename = "trigger")]
    triggers: Vec<Trigger>,
}

fn one_or_many<'de, D: Deserializer<'de>, T: TryFrom<String, Error: std::fmt::Display>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected text in quotes, or a list of such")]
    enum Given {
        One(String),
        Many(Vec<String>),
    }
    let texts = match Given::deserialize(deserializer)? {
        Given::One(text) => vec![text],
        Given::Many(texts) => texts,
    };
    texts.into_iter().map(|text| T::try_from(text).map_err(serde::de::Error::custom)).collect()
}

/// What is wrong with a file of known findings.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct KnownError(String);

impl Default for Known {
    fn default() -> Self {
        Self { format: FORMAT, include: Vec::new(), avoid: false, findings: Vec::new() }
    }
}

impl Known {
    /// Reads a file that includes no other.
    pub fn parse(text: &str) -> Result<Self, KnownError> {
        Self::parse_with(text, |_| Err("only the command and `Known::parse_with` follow an include".to_owned()))
    }

    /// Reads a file, and has `load` fetch each that it includes. Of two entries with one id, the first stays.
    pub fn parse_with(text: &str, mut load: impl FnMut(&str) -> Result<Self, String>) -> Result<Self, KnownError> {
        let mut known: Self =
            toml::from_str(text).map_err(|error| KnownError(error.to_string().trim_end().to_owned()))?;
        if known.format != FORMAT {
            return Err(KnownError(format!("this is format {}; this deltacheck reads {FORMAT}", known.format)));
        }
        let mut ids = BTreeSet::new();
        for finding in &known.findings {
            let flaw = if ids.insert(&finding.id) { finding.flaw() } else { Some("the id is taken".to_owned()) };
            if let Some(flaw) = flaw {
                return Err(KnownError(format!("in the finding `{}`: {flaw}", finding.id)));
            }
        }
        known.findings.iter_mut().for_each(|entry| entry.avoid = entry.avoid.or(Some(known.avoid && !entry.harmless)));
        for name in std::mem::take(&mut known.include) {
            let mut other = load(&name).map_err(|cause| KnownError(format!("cannot include `{name}`: {cause}")))?;
            other.findings.retain(|entry| known.findings.iter().all(|own| own.id != entry.id));
            // Its versions may be those of another engine, so its case alone decides.
            let included = |entry| KnownFinding { included: true, versions: Vec::new(), ..entry };
            known.findings.extend(other.findings.into_iter().map(included));
        }
        Ok(known)
    }

    /// Without the entries about other versions of the engine that writes.
    pub(crate) fn of_version(mut self, version: &str) -> Self {
        self.findings.retain(|entry| entry.reader.is_some() || entry.applies_to(version));
        self
    }

    /// Whether there is anything for a probe to step around, and so a use for the facts of each step.
    pub(crate) fn avoids_any(&self) -> bool {
        self.findings.iter().any(|finding| !finding.harmless)
    }

    /// The entries that could explain a failure: each has its signature, and a trigger at the step that fails.
    pub fn suspects(&self, failure: &Failure) -> Vec<&KnownFinding> {
        self.findings
            .iter()
            .filter(|finding| finding.shows_as(failure) && finding.is_triggered_by(&failure.facts))
            .collect()
    }
}

impl KnownFinding {
    /// Whether it speaks of this version of its engine. Outside its ranges, its bug is a new one.
    pub fn applies_to(&self, version: &str) -> bool {
        !self.versions.iter().any(Versions::is_range) || self.versions.iter().any(|each| each.holds(version))
    }

    /// Whether it speaks of an engine that runs on these versions. One that the engine does not name rules nothing out.
    pub fn applies_with(&self, dependencies: &BTreeMap<String, String>) -> bool {
        self.dependencies.iter().all(|(name, range)| dependencies.get(name).is_none_or(|own| range.holds(own)))
    }

    /// The check and the rule that its signature lists first.
    pub fn usual_symptom(&self) -> Option<(&str, &str)> {
        self.symptoms.first().map(Symptom::first)
    }

    /// Whether a failure has one of its signatures.
    pub fn shows_as(&self, failure: &Failure) -> bool {
        self.is_about(failure.signature.reader.as_deref())
            && self.symptoms.iter().any(|symptom| symptom.matches(self.severity, failure))
    }

    /// Whether one of its triggers holds at a step with these facts.
    pub fn is_triggered_by(&self, facts: &Facts) -> bool {
        let holds = |facts: &Facts| self.concerns(facts) && self.triggers.iter().any(|trigger| trigger.holds(facts));
        holds(facts) || facts.actors.iter().any(holds)
    }

    /// Whether a campaign's cases leave out its trigger. A hang, or the death of the engine, costs too much to repeat.
    pub(crate) fn is_avoided(&self) -> bool {
        self.avoid == Some(true) || self.ends_the_process()
    }

    fn ends_the_process(&self) -> bool {
        self.symptoms.iter().any(Symptom::ends_the_process)
    }

    /// Whether its signature points at one bug by itself. Wrong rows, or an error in any words, can have many causes.
    pub(crate) fn is_distinct_in(&self, failure: &Failure) -> bool {
        self.symptoms.iter().any(|symptom| symptom.matches(self.severity, failure) && symptom.is_distinct_in(failure))
    }

    fn flaw(&self) -> Option<String> {
        if self.symptoms.is_empty() || self.triggers.is_empty() || self.triggers.iter().any(Trigger::is_empty) {
            return Some("it needs a signature, and a trigger that names a fact".to_owned());
        }
        if let Some(word) = self.triggers.iter().find_map(Trigger::unknown_fact) {
            return Some(format!("`{word}` is not a fact of a step in `step`, nor of a column in `column`"));
        }
        if self.store.as_deref().is_some_and(|store| !["memory", "folder"].contains(&store)) {
            return Some("its store is neither `memory` nor `folder`".to_owned());
        }
        if self.replays.is_some() && !self.flaky {
            return Some("`replays` goes with `flaky = true`".to_owned());
        }
        if self.harmless && self.severity == Severity::Violation {
            return Some("a violation cannot be harmless".to_owned());
        }
        match Facts::of(&self.case, FloatOrder::default()) {
            Err(cause) => Some(format!("its case is ill-formed: {cause}")),
            Ok(steps) if steps.last().is_some_and(|facts| self.is_triggered_by(facts)) => None,
            Ok(steps) => {
                let last = steps.last().map(|facts| format!("{:?}, with the columns {:?}", facts.step, facts.columns));
                Some(format!(
                    "no trigger holds in its own case, at the last step, whose facts are {}",
                    last.unwrap_or_default()
                ))
            }
        }
    }
}
