//! Names a bug by its symptom and by what its shrunk case still needs, so that one bug is one finding.

use sha2::{Digest, Sha256};

use crate::facts::{Facts, Words};
use crate::failure::Signature;

/// Facts that a shrunk case has only because it needs them.
#[rustfmt::skip]
const STEP_NEEDS: &[&str] = &[
    "unfit-literal", "property:", "stale", "after:checkpoint", "after:vacuum", "after:restore", "after:convert",
    "after:advance-clock", "z-order", "evolve", "replace-schema", "transaction", "constrained", "wide", "large",
    "by-time", "keep", "on-clone", "racer:", "at:",
];
#[rustfmt::skip]
const COLUMN_NEEDS: &[&str] = &[
    "type:", "partition", "not-null", "name:", "holds:", "against:", "rule:", "clustering", "added", "renamed", "retyped",
];
/// Facts that the plainest case has too, or at which shrinking often stops by chance.
const NOISE: [&str; 4] = ["int", "value", "zero", "negative"];

fn starting_with<'a>(words: &'a Words, prefixes: &'a [&str]) -> impl Iterator<Item = &'a String> {
    words.iter().filter(|word| prefixes.iter().any(|prefix| word.starts_with(prefix)))
}

/// What a shrunk case needs at its failing step, beyond a plain table of integers.
pub(crate) fn needs(facts: &Facts) -> Words {
    let of_columns = facts.columns.iter().flat_map(|column| starting_with(column, COLUMN_NEEDS));
    let telling = of_columns.filter(|word| word.split_once(':').is_none_or(|(_, kind)| !NOISE.contains(&kind)));
    starting_with(&facts.step, STEP_NEEDS).chain(telling).cloned().collect()
}

pub(crate) fn fingerprint(signature: &Signature, facts: &Facts) -> String {
    let needs = needs(facts);
    // One cause mostly breaks several operations, so the operation counts only where nothing tells more.
    let cause: Vec<&String> = if !signature.error.is_empty() {
        starting_with(&needs, &["stale", "at:"]).collect()
    } else if signature.rule != "rows" && signature.check != "isolation" {
        Vec::new()
    } else if let Some(need) = needs.get("unfit-literal") {
        vec![need]
    } else if needs.iter().any(|need| need.starts_with("type:")) {
        needs.iter().collect()
    } else {
        let operators = starting_with(&facts.step, &["filter:", "set:"]);
        needs.iter().chain(operators).chain([&signature.operation]).collect()
    };
    let reader = signature.reader.as_ref().and_then(|reader| reader.split('@').next()).unwrap_or_default();
    digest(&format!("{reader}{} {} {} {cause:?}", signature.severity, signature.rule, signature.error))
}

pub(crate) fn digest(text: &str) -> String {
    Sha256::digest(text)[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}
