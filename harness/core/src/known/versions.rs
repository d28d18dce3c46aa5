//! The releases of an engine that an entry speaks of.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

const OPERATORS: [(&str, &[Ordering]); 7] = [
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    ("==", &[Ordering::Equal]),
    ("!=", &[Ordering::Less, Ordering::Greater]),
    (">", &[Ordering::Greater]),
    ("<", &[Ordering::Less]),
    ("=", &[Ordering::Equal]),
];

/// A plain version, such as `1.6.0`, or bounds that all hold, such as `>=1.0, <1.7`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Versions(String);

impl TryFrom<String> for Versions {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_version = |text: &str| {
            let is_part_of_one = |letter: char| letter.is_ascii_alphanumeric() || ".+-".contains(letter);
            !numbers(text).is_empty() && text.chars().all(is_part_of_one) && !text.ends_with(".x")
        };
        let is_plain = !text.contains(',') && is_version(text.trim());
        if is_plain || text.split(',').all(|text| bound(text).is_some_and(|(_, version)| is_version(version))) {
            return Ok(Self(text));
        }
        Err(format!("`{text}` is neither a version such as `1.6.0` nor a range such as `>=1.0, <1.7`"))
    }
}

impl Versions {
    pub fn is_range(&self) -> bool {
        self.0.split(',').any(|text| bound(text).is_some())
    }

    pub fn holds(&self, version: &str) -> bool {
        self.0.split(',').all(|text| {
            let (allowed, limit) = bound(text).unwrap_or((&[Ordering::Equal], text.trim()));
            allowed.contains(&compare_versions(version, limit))
        })
    }
}

fn bound(text: &str) -> Option<(&'static [Ordering], &str)> {
    OPERATORS.iter().find_map(|(operator, allowed)| Some((*allowed, text.trim().strip_prefix(operator)?.trim())))
}

fn numbers(version: &str) -> Vec<u64> {
    let version = version.trim_start_matches(['v', 'V']);
    let release = version.split(|letter: char| !letter.is_ascii_digit() && letter != '.').next().unwrap_or_default();
    release.split('.').map_while(|number| number.parse().ok()).collect()
}

/// Orders versions by their leading numbers, so that `1.7`, `1.7.0` and `1.7.0rc1` are one release. PyPI, Maven and
/// crates.io agree on no more than that.
pub fn compare_versions(one: &str, other: &str) -> Ordering {
    let (mut one, mut other) = (numbers(one), numbers(other));
    let length = one.len().max(other.len());
    one.resize(length, 0);
    other.resize(length, 0);
    one.cmp(&other)
}
