//! Every fact that there is, so that a misspelt one in a trigger is an error and not a trigger that never holds.

use deltacheck_model::{Call, StoreFault};

use super::race;

#[rustfmt::skip]
const KINDS_OF_STEP: &[&str] = &[
    "create", "append", "overwrite", "replace-where", "delete", "update", "merge", "optimize", "vacuum", "checkpoint",
    "select", "open", "add-columns", "rename-column", "drop-column", "move-column", "widen-column", "drop-not-null",
    "add-constraint", "drop-constraint", "set-properties", "unset-properties", "cluster-by", "restore", "clean-log",
    "convert", "changes", "history", "stream", "clone", "advance-clock", "parquet-folder", "require-feature",
    "begin-race", "race",
];
#[rustfmt::skip]
const OF_A_STEP: &[&str] = &[
    "co-writer",
    "writer", "stale", "partitioned", "empty-table", "same-rows", "filter", "constant-filter", "unfit-literal",
    "no-rows", "other-columns", "z-order", "lite", "dry-run", "may-delete", "projection", "time-travel",
    "matched-update", "matched-delete", "not-matched-insert", "by-source-update", "by-source-delete",
    "clause-condition", "star", "rows-collide", "none-left", "constant-first", "on-clone", "no-table",
    "unknown-feature", "constrained", "wide", "large", "evolve", "replace-schema", "transaction", "new-schema",
    "by-time", "log-expired", "keep", "has-generated", "insert-list", "checkpoint-due", "many-partitions",
    "has-identity", "has-not-null", "computed-in", "check-unfit-literal",
];
#[rustfmt::skip]
const OF_A_COLUMN: &[&str] = &[
    "partition", "clustering", "checked", "not-null", "field-not-null", "name:upper", "name:odd", "name:special",
    "name:dot", "name:quote", "name:path", "rule:generated", "rule:default", "rule:invariant", "rule:identity", "added",
    "renamed", "retyped", "filtered", "filtered-twice", "joined", "assigned", "computed", "listed", "left-out",
    "generates", "wide-decimal", "nested-is-null", "name:backtick",
];
#[rustfmt::skip]
const OPERATORS: &[&str] = &[
    "null", "not", "and", "or", "equal", "not-equal", "null-safe", "range", "arithmetic", "is-null", "in", "not-in",
    "between", "cast", "coalesce", "case", "field",
];
#[rustfmt::skip]
const KINDS_OF_VALUE: &[&str] = &[
    "value", "null", "negative", "limit", "many-digits", "nan", "infinity", "zero", "negative-zero", "extreme", "empty",
    "long", "non-ascii", "space", "quote", "control", "punctuation", "null-word", "before-1970", "beyond-nanoseconds",
    "sub-millisecond", "other-type", "null-part", "no-items", "tiny", "calendar-gap", "inexact",
];
#[rustfmt::skip]
const TYPES: &[&str] = &[
    "boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "decimal", "string", "binary", "date",
    "timestamp", "timestamp_ntz", "variant", "struct", "array", "map",
];

pub(crate) fn is_fact_of_a_step(word: &str) -> bool {
    let two_types =
        |pair: &str, mark: char| pair.split_once(mark).is_some_and(|(a, b)| TYPES.contains(&a) && TYPES.contains(&b));
    match word.split_once(':') {
        None => KINDS_OF_STEP.contains(&word) || OF_A_STEP.contains(&word),
        Some(("after", "evolve" | "replace-schema" | "new-schema" | "transaction" | "co-writer")) => true,
        Some(("after" | "since" | "racer", kind)) => KINDS_OF_STEP.contains(&kind),
        Some(("fault", fault)) => StoreFault::ALL.iter().any(|(_, words)| race::word(words) == fault),
        Some(("at", call)) => Call::ALL.iter().any(|(_, words)| race::word(words) == call),
        Some(("filter" | "set" | "on-source" | "check" | "brackets", operator)) => OPERATORS.contains(&operator),
        Some(("literal" | "check-literal", kind)) => KINDS_OF_VALUE.contains(&kind),
        Some(("mix" | "check-mix", pair)) => two_types(pair, '+'),
        Some(("cast" | "check-cast", pair)) => two_types(pair, '>'),
        Some((prefix, _)) => matches!(prefix, "property" | "sets" | "had" | "refusal"),
    }
}

pub(crate) fn is_fact_of_a_column(word: &str) -> bool {
    match word.split_once(':') {
        Some(("type" | "contains", name)) => TYPES.contains(&name),
        Some(("holds" | "given" | "against", kind)) => KINDS_OF_VALUE.contains(&kind),
        Some(("under", operator)) => OPERATORS.contains(&operator),
        _ => OF_A_COLUMN.contains(&word),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{EngineInfo, Facts, Generator, Known, Profile};

    #[test]
    fn generated_cases_have_no_fact_outside_the_vocabulary() {
        let engine = EngineInfo::able_to_do_all("any", "0");
        let generator = Generator::new(engine.clone(), Profile::Default, Known::default());
        for facts in (0..500).flat_map(|index| Facts::of(&generator.case(1, index), engine.float_order).unwrap()) {
            facts.step.iter().for_each(|word| assert!(is_fact_of_a_step(word), "{word}"));
            facts.columns.iter().flatten().for_each(|word| assert!(is_fact_of_a_column(word), "{word}"));
        }
    }

    #[test]
    fn the_manual_names_every_word() {
        let manual =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/known-findings.md")).unwrap();
        for word in [KINDS_OF_STEP, OF_A_STEP, OF_A_COLUMN, OPERATORS, KINDS_OF_VALUE].concat() {
            assert!(manual.contains(&format!("`{word}`")), "{word}");
        }
    }
}
