//! Known findings: bugs that are on record, so that they neither fail the gate nor hide the next one.

mod pattern;
mod readers;

use std::collections::BTreeSet;

use deltacheck_model::FloatOrder;
use serde::{Deserialize, Serialize};

use crate::case::Case;
use crate::facts::Facts;
use crate::failure::{Failure, Severity};
use pattern::{Symptom, Trigger};

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Known {
    format: u32,
    #[serde(default, rename = "finding")]
    pub findings: Vec<KnownFinding>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFinding {
    pub id: String,
    pub title: String,
    pub severity: Severity,
    /// Where it was seen. Its case, not this list, decides whether it is still there.
    #[serde(default)]
    pub versions: Vec<String>,
    /// The rule, or the behaviour of Delta Spark, that it breaks.
    #[serde(default)]
    pub breaks: String,
    pub upstream: Option<String>,
    /// The one kind of store, `memory` or `folder`, on which it shows.
    pub store: Option<String>,
    /// Its case does not fail every time.
    #[serde(default)]
    pub flaky: bool,
    /// The generator need not step around it, since the case goes on after it. Not for a violation.
    #[serde(default)]
    pub harmless: bool,
    /// The reader that it is about, if not the engine that writes.
    pub reader: Option<String>,
    pub case: Case,
    #[serde(rename = "signature")]
    symptoms: Vec<Symptom>,
    #[serde(rename = "trigger")]
    triggers: Vec<Trigger>,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct KnownError(String);

impl Default for Known {
    fn default() -> Self {
        Self { format: FORMAT, findings: Vec::new() }
    }
}

impl Known {
    pub fn parse(text: &str) -> Result<Self, KnownError> {
        let known: Self = toml::from_str(text).map_err(|error| KnownError(error.to_string().trim_end().to_owned()))?;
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
        Ok(known)
    }

    /// Whether the generator should step around a step with these facts.
    pub(crate) fn avoids(&self, facts: &Facts) -> bool {
        self.findings.iter().any(|finding| !finding.harmless && finding.is_triggered_by(facts))
    }

    /// The entries that could explain a failure: each has its signature, and a trigger at the step that fails. Only
    /// shrinking tells whether one does.
    pub fn suspects(&self, failure: &Failure) -> Vec<&KnownFinding> {
        self.findings
            .iter()
            .filter(|finding| finding.shows_as(failure) && finding.is_triggered_by(&failure.facts))
            .collect()
    }
}

impl KnownFinding {
    pub fn shows_as(&self, failure: &Failure) -> bool {
        self.is_about(failure.signature.reader.as_deref())
            && self.severity == failure.signature.severity
            && self.symptoms.iter().any(|symptom| symptom.matches(failure))
    }

    pub fn is_triggered_by(&self, facts: &Facts) -> bool {
        self.concerns(facts) && self.triggers.iter().any(|trigger| trigger.holds(facts))
    }

    fn flaw(&self) -> Option<String> {
        if self.symptoms.is_empty() || self.triggers.is_empty() || self.triggers.iter().any(Trigger::is_empty) {
            return Some("it needs a signature, and a trigger that names a fact".to_owned());
        }
        if let Some(word) = self.triggers.iter().find_map(Trigger::stranger) {
            return Some(format!("`{word}` is not a fact of a step in `step`, nor of a column in `column`"));
        }
        if self.store.as_deref().is_some_and(|store| !["memory", "folder"].contains(&store)) {
            return Some("its store is neither `memory` nor `folder`".to_owned());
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
