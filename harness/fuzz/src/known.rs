//! The known findings of the fuzz targets. An entry is like one about a case, but its case is an [`Input`], and it has
//! no trigger: the signature says where the bug is.

use std::collections::BTreeSet;

use deltacheck_core::{Failure, Harm, Severity};
use serde::Deserialize;

use crate::input::Input;
use crate::trial::is_ours;

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownInputs {
    format: u32,
    #[serde(default, rename = "finding")]
    pub findings: Vec<KnownInput>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownInput {
    pub id: String,
    pub title: String,
    pub severity: Severity,
    /// What it does to users.
    pub harm: Option<Harm>,
    /// Another entry with the same cause, as `ENGINE/ID`.
    pub cause: Option<String>,
    /// Why it is no bug.
    pub not_a_bug: Option<String>,
    /// Where it was seen.
    #[serde(default)]
    pub versions: Vec<String>,
    #[serde(default)]
    pub breaks: String,
    #[serde(default)]
    pub upstream: Vec<String>,
    pub case: Input,
    #[serde(rename = "signature")]
    symptoms: Vec<Symptom>,
}

/// Each field may list alternatives, as `a|b`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Symptom {
    check: String,
    rule: String,
    operation: Option<String>,
    /// A part of the failure's message. That of a panic ends with its place.
    error: Option<String>,
}

impl KnownInputs {
    pub fn parse(text: &str) -> Result<Self, String> {
        let known: Self = toml::from_str(text).map_err(|error| error.to_string().trim_end().to_owned())?;
        if known.format != FORMAT {
            return Err(format!("this is format {}; this deltacheck reads {FORMAT}", known.format));
        }
        let mut ids = BTreeSet::new();
        for KnownInput { id, symptoms, .. } in &known.findings {
            if !ids.insert(id) {
                return Err(format!("in the finding `{id}`: the id is taken"));
            }
            if symptoms.is_empty() || symptoms.iter().any(|each| each.operation.is_none() && each.error.is_none()) {
                return Err(format!("in the finding `{id}`: it needs a signature with an `operation` or an `error`"));
            }
        }
        Ok(known)
    }

    pub fn explaining(&self, failure: &Failure) -> Option<&KnownInput> {
        self.findings.iter().find(|finding| finding.shows_as(failure))
    }
}

impl KnownInput {
    /// In a checkout, the folder of a crate has another name and its lines have moved. So a panic of the entry's own
    /// case, among `failures`, gives the place anew, if it is in the same file.
    pub fn follow_to(&mut self, failures: &[Failure]) {
        let file_of = |place: &str| Some(place.rsplit_once("/src/")?.1.rsplit_once(':')?.0.to_owned());
        let panics = failures.iter().filter(|failure| failure.signature.rule == "panic" && !is_ours(failure));
        let places: Vec<&str> = panics.filter_map(|panic| Some(panic.detail.rsplit_once("\nat ")?.1)).collect();
        for error in self.symptoms.iter_mut().filter_map(|symptom| symptom.error.as_mut()) {
            if let Some(place) = places.iter().find(|place| file_of(place).is_some_and(|it| Some(it) == file_of(error)))
            {
                (*place).clone_into(error);
            }
        }
    }

    /// Whether its case ends the process that runs it, or never ends.
    pub fn is_fatal(&self) -> bool {
        self.symptoms.iter().any(|symptom| symptom.check == "crash" && symptom.rule != "panic")
    }

    /// A bug of our own is never known: it gets fixed.
    pub fn shows_as(&self, failure: &Failure) -> bool {
        let signature = &failure.signature;
        let among = |alternatives: &str, word: &str| alternatives.split('|').any(|each| each == word);
        let matches = |symptom: &Symptom| {
            among(&symptom.check, &signature.check)
                && among(&symptom.rule, &signature.rule)
                && symptom.operation.as_ref().is_none_or(|operations| among(operations, &signature.operation))
                && symptom.error.as_ref().is_none_or(|parts| parts.split('|').any(|part| failure.detail.contains(part)))
        };
        !is_ours(failure) && self.severity == signature.severity && self.symptoms.iter().any(matches)
    }
}
