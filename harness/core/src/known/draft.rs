//! Turns a shrunk finding into an entry, with the narrowest trigger that its facts allow.

use deltacheck_model::FloatOrder;

use super::pattern::{Symptom, Trigger};
use super::{KnownError, KnownFinding};
use crate::engine::EngineInfo;
use crate::facts::{Facts, Words};
use crate::failure::Severity;
use crate::finding::Finding;

/// Facts of any small case, which the larger cases with the same bug lack.
const INCIDENTAL: [&str; 6] = ["empty-table", "same-rows", "none-left", "writer", "after:create", "after:append"];
/// What the shrinker turns a type or a value into when it does not matter.
const PLAIN: [&str; 4] = ["int", "value", "zero", "negative"];

impl KnownFinding {
    /// An entry that explains `finding`, and others with its signature and all of its distinctive facts.
    pub fn of(finding: &Finding, engine: &EngineInfo) -> Result<Self, KnownError> {
        let signature = &finding.failure.signature;
        let reader = signature.reader.as_deref().map(|reader| reader.split_once('@').unwrap_or((reader, "")));
        let version = reader.map_or(engine.version.as_str(), |(_, version)| version);
        let entry = Self {
            id: finding.fingerprint.clone(),
            title: finding.failure.title.clone(),
            severity: signature.severity,
            harm: Some(finding.harm()),
            cause: None,
            dependencies: Default::default(),
            not_a_bug: None,
            // An adapter may call its version anything.
            versions: version.to_owned().try_into().into_iter().collect(),
            breaks: String::new(),
            upstream: Vec::new(),
            store: None,
            flaky: finding.replays.is_some(),
            replays: finding.replays.map(|replays| replays.to_string()),
            harmless: signature.severity != Severity::Violation,
            avoid: None,
            reader: reader.map(|(name, _)| name.to_owned()),
            tables: Vec::new(),
            included: false,
            case: finding.case.clone(),
            symptoms: vec![Symptom::of(signature)],
            triggers: vec![trigger(finding)],
        };
        entry.flaw().map_or(Ok(entry), |flaw| Err(KnownError(flaw)))
    }

    /// Takes in another form of the same bug. Returns whether that adds anything.
    pub fn absorb(&mut self, other: Self) -> bool {
        let before = (self.symptoms.len(), self.triggers.len(), self.flaky);
        add_new(&mut self.symptoms, other.symptoms);
        add_new(&mut self.triggers, other.triggers);
        if other.flaky {
            (self.flaky, self.replays) = (true, other.replays);
        }
        before != (self.symptoms.len(), self.triggers.len(), self.flaky)
    }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, mut more: Vec<T>) {
    more.retain(|item| !list.contains(item));
    list.append(&mut more);
}

/// It holds in the shrunk case, and in the one first seen, so that it explains that one too.
fn trigger(finding: &Finding) -> Trigger {
    // An entry is vetted on the model's facts, which a lost conflict can set apart from those on the engine.
    let (seen, original) = (&finding.failure.facts, &finding.original_facts);
    let simulated = Facts::of(&finding.case, FloatOrder::default()).unwrap_or_default().pop().unwrap_or_default();
    let columns = seen.columns.iter().zip(&simulated.columns).map(|(seen, simulated)| distinctive(seen, simulated));
    let column = columns.max_by_key(Words::len).unwrap_or_default();
    let its_original = original.columns.iter().max_by_key(|original| original.intersection(&column).count());
    Trigger {
        step: terms(&distinctive(&seen.step, &simulated.step), &original.step),
        column: terms(&column, its_original.unwrap_or(&column)),
    }
}

fn distinctive(seen: &Words, simulated: &Words) -> Words {
    let is_plain = |word: &str| word.split_once(':').is_some_and(|(_, kind)| PLAIN.contains(&kind));
    let is_distinctive =
        |word: &&String| !INCIDENTAL.contains(&word.as_str()) && !is_plain(word) && !word.contains('|');
    seen.intersection(simulated).filter(is_distinctive).cloned().collect()
}

/// A fact that only shrinking brought in, such as `type:double`, gets the one that it replaced as an alternative.
fn terms(shrunk: &Words, original: &Words) -> Vec<String> {
    let replaced = distinctive(original, original);
    let term = |word: &String| {
        if original.contains(word) {
            return Some(word.clone());
        }
        let family = &word[..=word.find(':')?];
        replaced.difference(shrunk).find(|other| other.starts_with(family)).map(|other| format!("{word}|{other}"))
    };
    shrunk.iter().filter_map(term).collect()
}
