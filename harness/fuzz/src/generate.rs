//! Cases and logs from a fuzzer's bytes, by the one generator.

use arbitrary::Unstructured;
use deltacheck_core::{Capability, Case, Engine, EngineInfo, Generator, Known, Profile};
use deltacheck_model::Action;
use deltacheck_reference::{Reference, unchecked_table_of};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::archive;

/// Enough bytes for nearly any short case. The generator takes the plainest choices once they run out.
pub(crate) const DICE: usize = 4096;
/// Those whose cases are short. A large or long one would pass for a hang.
const PROFILES: [Profile; 5] =
    [Profile::Serial, Profile::Schemas, Profile::History, Profile::Writers, Profile::Expressions];
const CHECKPOINTS: [&str; 5] = ["classic", "multi-part", "v2-json", "v2-parquet", "v2-classic"];

pub(crate) fn dice(seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; DICE];
    ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
    bytes
}

fn pick<T: Copy>(dice: &mut Unstructured<'_>, choices: &[T]) -> T {
    *dice.choose(choices).unwrap_or(&choices[0])
}

pub(crate) fn case(dice: &mut Unstructured<'_>, engine: EngineInfo, known: Known) -> Case {
    Generator::new(engine, pick(dice, &PROFILES), known).arbitrary(dice)
}

/// The archive of a log that the reference engine has written.
pub(crate) fn log(input: &[u8]) -> Option<Vec<u8>> {
    if archive::is_archive(input) {
        return None;
    }
    let dice = &mut Unstructured::new(input);
    let storage = storage_choices(dice);
    let mut engine = Reference::in_memory().info();
    // These leave nothing in the log, or make the case wait for the clock.
    let idle = [Capability::FilteredRead, Capability::History, Capability::Stream, Capability::TimestampTravel];
    engine.capabilities.retain(|capability| !idle.contains(capability));
    let mut case = case(dice, engine, Known::default());
    if let Some(created) = case.steps.iter().position(|step| matches!(step.action, Action::Write(_))) {
        case.steps.splice(created + 1..created + 1, storage.steps);
    }
    Some(archive::pack(&unchecked_table_of(&case)))
}

/// Left to itself, the generator gives few tables a checkpoint or a deletion vector.
fn storage_choices(dice: &mut Unstructured<'_>) -> Case {
    let properties = [
        ("delta.checkpointInterval", pick(dice, &["100", "2", "3", "5"])),
        ("deltacheck.checkpoint", pick(dice, &CHECKPOINTS)),
        ("deltacheck.sidecars", pick(dice, &["none", "one", "several"])),
        ("deltacheck.pointer", pick(dice, &["plain", "full", "missing", "stale"])),
        ("delta.enableDeletionVectors", pick(dice, &["false", "true", "true"])),
        ("deltacheck.vectors", pick(dice, &["relative", "prefixed", "absolute", "inline"])),
    ];
    let properties = properties.map(|(key, value)| format!("'{key}' = '{value}'")).join(", ");
    format!("ALTER TABLE t SET TBLPROPERTIES ({properties})").parse().expect("it is a case")
}
