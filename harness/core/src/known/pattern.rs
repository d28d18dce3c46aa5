//! How a known finding says what it looks like, and what sets it off.

use serde::{Deserialize, Serialize};

use crate::facts::vocabulary::{is_fact_of_a_column, is_fact_of_a_step};
use crate::facts::{Facts, Words};
use crate::failure::{Check, Failure, Severity, Signature};

/// A pattern over signatures. Each field may list alternatives, as `a|b`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Symptom {
    check: String,
    rule: String,
    operation: Option<String>,
    /// A part of the engine's message, or of its plain words.
    error: Option<String>,
}

impl Symptom {
    pub fn of(signature: &Signature) -> Self {
        let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let (check, rule) = (signature.check.clone(), signature.rule.clone());
        Self { check, rule, operation: given(&signature.operation), error: given(&signature.error) }
    }

    /// The first of its checks, and the first of its rules.
    pub fn first(&self) -> (&str, &str) {
        (self.check.split('|').next().unwrap_or_default(), self.rule.split('|').next().unwrap_or_default())
    }

    /// Whether it can match a failure of one of these checks, in one of these operations.
    pub fn allows(&self, checks: &[&str], operations: &[&str]) -> bool {
        let any = |alternatives: &str, words: &[&str]| alternatives.split('|').any(|each| words.contains(&each));
        any(&self.check, checks) && self.operation.as_ref().is_none_or(|own| any(own, operations))
    }

    pub fn ends_the_process(&self) -> bool {
        self.check.split('|').any(|check| check == Check::Crash.as_ref()) && self.rule != "panic"
    }

    pub fn is_distinct_in(&self, failure: &Failure) -> bool {
        let signature = &failure.signature;
        // The rule of a wrong outcome is the one that went unenforced.
        let names_a_rule = signature.is_of(Check::Outcome) && signature.rule != "fails";
        self.error.is_some() || names_a_rule || signature.rule.ends_with("table-id")
    }

    /// Whether a failure of an entry with this `severity` can look so.
    pub fn matches(&self, severity: Severity, failure: &Failure) -> bool {
        let signature = &failure.signature;
        let among = |alternatives: &str, word: &str| alternatives.split('|').any(|each| each == word);
        let is_said = |part: &str| failure.detail.contains(part) || signature.error.contains(part);
        let is_named = |(check, rule): (&str, &str)| among(&self.check, check) && among(&self.rule, rule);
        let stands_for = |name: (&str, &str)| is_named(name) && severity == signature.severity;
        let is_alike = match (signature.check.as_str(), signature.rule.as_str()) {
            own if stands_for(own) => true,
            // Wrong rows have these names from an old snapshot, in a write's counts, and beside the version before.
            ("isolation", "no-serial-order")
            | ("metrics", "rows-inserted" | "rows-updated" | "rows-deleted")
            | ("protocol", "cdf.matches-rows" | "file.data-change") => stands_for(("snapshot", "rows")),
            // DML whose predicate wrongly matches no row commits nothing.
            ("isolation", "write-lost") if among("delete|update|merge", &signature.operation) => {
                stands_for(("snapshot", "rows"))
            }
            ("isolation", part @ ("schema" | "partitioning" | "properties" | "constraints")) => {
                stands_for(("snapshot", part))
            }
            ("isolation", "rows") => stands_for(("filtered-read", "rows")),
            // An error at an unusual step is put down to what is unusual in it, unless its words are those of a known bug.
            ("outcome", _) if signature.severity == Severity::Divergence => {
                is_named(("outcome", "fails")) && self.error.is_some()
            }
            _ => false,
        };
        // What shows only once a race is over may be the work of any of its actors.
        let is_by = |operation: &str| {
            operation == signature.operation
                || (signature.operation == "race" && failure.facts.step.contains(&*format!("racer:{operation}")))
        };
        is_alike
            && self.operation.as_ref().is_none_or(|operations| operations.split('|').any(is_by))
            && self.error.as_ref().is_none_or(|parts| parts.split('|').any(is_said))
    }
}

/// Facts that all hold at one step. A term is `a`, `a|b` for either, or `!a|b` for neither.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Trigger {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub step: Vec<String>,
    /// These hold of one and the same column.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub column: Vec<String>,
}

impl Trigger {
    pub fn is_empty(&self) -> bool {
        self.step.iter().chain(&self.column).all(|term| term.starts_with('!'))
    }

    /// A word in it that is no fact.
    pub fn unknown_fact(&self) -> Option<&str> {
        let words = |term| str::trim_start_matches(term, '!').split('|');
        let of_step = self.step.iter().map(String::as_str).flat_map(words).filter(|word| !is_fact_of_a_step(word));
        of_step
            .chain(self.column.iter().map(String::as_str).flat_map(words).filter(|word| !is_fact_of_a_column(word)))
            .next()
    }

    pub fn holds(&self, facts: &Facts) -> bool {
        all_hold(&self.step, &facts.step) && facts.columns.iter().any(|column| all_hold(&self.column, column))
    }
}

fn all_hold(terms: &[String], words: &Words) -> bool {
    let any_holds = |alternatives: &str| alternatives.split('|').any(|word| words.contains(word));
    terms.iter().all(|term| term.strip_prefix('!').map_or_else(|| any_holds(term), |negated| !any_holds(negated)))
}
