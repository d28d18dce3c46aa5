//! Names a bug by its symptom and by what its shrunk case still needs, so that one bug is one finding.

use sha2::{Digest, Sha256};

use crate::facts::{Facts, Words};
use crate::failure::Signature;

/// Facts of the step that a shrunk case has only because it needs them.
const STEP_NEEDS: [&str; 6] = ["property:", "stale", "after:checkpoint", "after:vacuum", "z-order", "no-rows"];
/// Facts of a column that say nothing about the cause, or that come with a more telling one.
const COLUMN_NOISE: [&str; 4] = ["type:int", "holds:value", "against:value", "holds:zero"];
const COLUMN_NEEDS: [&str; 6] = ["type:", "partition", "not-null", "name:", "holds:", "against:"];

fn starting_with<'a>(words: &'a Words, prefixes: &'a [&str]) -> impl Iterator<Item = &'a String> {
    words.iter().filter(|word| prefixes.iter().any(|prefix| word.starts_with(prefix)))
}

/// What a shrunk case needs at its failing step, beyond a plain table of integers.
pub(crate) fn needs(facts: &Facts) -> Words {
    let of_columns = facts.columns.iter().flat_map(|column| starting_with(column, &COLUMN_NEEDS));
    let telling = of_columns.filter(|word| !COLUMN_NOISE.contains(&word.as_str()));
    starting_with(&facts.step, &STEP_NEEDS).chain(telling).cloned().collect()
}

pub(crate) fn fingerprint(signature: &Signature, facts: &Facts) -> String {
    let mut needs = needs(facts);
    // A value or a type that breaks one operation mostly breaks several, for one cause.
    let by_value = needs.iter().any(|need| need.starts_with("type:"));
    if signature.rule == "rows" || !signature.error.is_empty() {
        // A value on an edge breaks things whether it is stored or compared with.
        needs = needs.iter().map(|need| need.replace("against:", "holds:")).collect();
    }
    if signature.rule == "rows" && !by_value {
        needs.extend(starting_with(&facts.step, &["filter:", "set:"]).cloned());
    }
    let operation = if by_value { "" } else { &signature.operation };
    let key = format!("{} {} {} {operation} {needs:?}", signature.severity, signature.rule, signature.error);
    digest(&key)
}

pub(crate) fn digest(text: &str) -> String {
    Sha256::digest(text)[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}
