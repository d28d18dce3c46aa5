//! Every fact that there is, so that a misspelt one in a trigger is an error and not a trigger that never holds.

use deltacheck_model::{Call, Form, Function, StoreFault};
use strum::VariantNames;

use super::Words;

#[rustfmt::skip]
const KINDS_OF_STEP: &[&str] = &[
    "create", "append", "overwrite", "replace-where", "delete", "update", "merge", "optimize", "vacuum", "checkpoint",
    "select", "open", "add-columns", "rename-column", "drop-column", "move-column", "widen-column", "drop-not-null",
    "add-constraint", "drop-constraint", "set-properties", "unset-properties", "cluster-by", "restore", "clean-log",
    "convert", "changes", "history", "stream", "clone", "advance-clock", "parquet-folder", "require-feature",
    "begin-race", "race", "replace-table", "purge", "recluster", "set-default", "drop-feature", "alter-field",
    "lost-checkpoint",
];
/// The facts of a write that later steps have too, with `after:` before them.
pub(super) const REMEMBERED: [&str; 6] =
    ["evolve", "replace-schema", "new-schema", "transaction", "co-writer", "rows-collide"];
#[rustfmt::skip]
const TYPES: &[&str] = &[
    "boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "decimal", "string", "binary", "date",
    "timestamp", "timestamp_ntz", "variant", "struct", "array", "map",
];

/// An enum of facts, each of which is spelled as its name in kebab case, unless a spelling is given.
macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident: $($variant:ident $(= $word:literal)?,)+) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::VariantNames)]
        #[strum(serialize_all = "kebab-case")]
        pub(crate) enum $name {
            $($(#[strum(serialize = $word)])? $variant,)+
        }
    };
}

vocabulary! {
    /// What may be true of a step as a whole.
    StepFact:
    Unspecified, CoWriter, Writer, Stale, Partitioned, EmptyTable, SameRows, Filter, ConstantFilter, UnfitLiteral, NoRows,
    OtherColumns, ZOrder, Lite, DryRun, MayDelete, Projection, TimeTravel, MatchedUpdate, MatchedDelete,
    NotMatchedInsert, BySourceUpdate, BySourceDelete, ClauseCondition, Star, RowsCollide, NoneLeft,
    ConstantFirst, OnClone, NoTable, UnknownFeature, Constrained, Wide, Large, Evolve, ReplaceSchema,
    Transaction, NewSchema, ByTime, LogExpired, Keep, HasGenerated, InsertList, CheckpointDue, ManyPartitions,
    HasIdentity, HasNotNull, ComputedIn, CheckUnfitLiteral, OwnProperty, SeveralColumns, PartitionsReordered,
    NoElse,
}

vocabulary! {
    /// What may be true of one column at a step.
    ColumnFact:
    Partition, Clustering, Checked, NotNull, FieldNotNull, NameUpper = "name:upper", NameOdd = "name:odd",
    NameSpecial = "name:special", NameDot = "name:dot", NameQuote = "name:quote", NamePath = "name:path",
    RuleGenerated = "rule:generated", RuleDefault = "rule:default", RuleInvariant = "rule:invariant",
    RuleIdentity = "rule:identity", Added, Renamed, Retyped, Filtered, FilteredTwice, Joined, Assigned,
    Unassigned, Computed, Listed, LeftOut, Generates, WideDecimal, NestedIsNull, NameBacktick = "name:backtick",
}

vocabulary! {
    /// The kind of a node in an expression, as in `filter:in`.
    Operator:
    Null, Not, And, Or, Equal, NotEqual, NullSafe, Range, Arithmetic, IsNull, In, NotIn, Between, Cast,
    Coalesce, Case, Field, Like, Call,
}

vocabulary! {
    /// An edge that a value may sit on, as in `holds:nan`.
    ValueKind:
    Value, Null, Negative, Limit, ManyDigits, Nan, Infinity, Zero, NegativeZero, Extreme, Empty, Long,
    NonAscii, Space, Quote, Control, Punctuation, NullWord, Before1970 = "before-1970", BeyondNanoseconds, SubMillisecond,
    OtherType, NullPart, NoItems, Tiny, CalendarGap, Inexact,
}

/// A call or a fault as a trigger spells it.
pub(super) fn word(words: &str) -> String {
    words.to_lowercase().replace(' ', "-")
}

/// The words of those facts that hold.
pub(super) fn holding(facts: impl IntoIterator<Item = (bool, impl ToString)>) -> Words {
    facts.into_iter().filter(|(holds, _)| *holds).map(|(_, fact)| fact.to_string()).collect()
}

pub(crate) fn is_kind_of_step(word: &str) -> bool {
    KINDS_OF_STEP.contains(&word)
}

pub(crate) fn is_fact_of_a_step(word: &str) -> bool {
    let two_types =
        |pair: &str, mark: char| pair.split_once(mark).is_some_and(|(a, b)| TYPES.contains(&a) && TYPES.contains(&b));
    match word.split_once(':') {
        None => KINDS_OF_STEP.contains(&word) || StepFact::VARIANTS.contains(&word),
        Some(("after", word)) if REMEMBERED.contains(&word) => true,
        Some(("after" | "since" | "racer", kind)) => KINDS_OF_STEP.contains(&kind),
        Some(("fault", fault)) => StoreFault::ALL.iter().any(|(_, words)| self::word(words) == fault),
        Some(("at", call)) => Call::ALL.iter().any(|(_, words)| self::word(words) == call),
        Some(("filter" | "set" | "on-source" | "check" | "brackets" | "check-brackets", operator)) => {
            Operator::VARIANTS.contains(&operator)
        }
        Some(("literal" | "check-literal", kind)) => ValueKind::VARIANTS.contains(&kind),
        Some(("function" | "check-function", name)) => Function::VARIANTS.contains(&name),
        Some(("mix" | "check-mix", pair)) => two_types(pair, '+'),
        Some(("cast" | "check-cast", pair)) => two_types(pair, '>'),
        Some(("form" | "formed", option)) => match option.split_once('=') {
            Some((option, value)) => Form::default().set(option, value).is_ok(),
            None => Form::is_option(option),
        },
        Some((prefix, _)) => matches!(prefix, "property" | "sets" | "had" | "refusal"),
    }
}

pub(crate) fn is_fact_of_a_column(word: &str) -> bool {
    match word.split_once(':') {
        Some(("type" | "contains", name)) => TYPES.contains(&name),
        Some(("holds" | "given" | "against", kind)) => ValueKind::VARIANTS.contains(&kind),
        Some(("under", operator)) => Operator::VARIANTS.contains(&operator),
        _ => ColumnFact::VARIANTS.contains(&word),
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
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/facts.md")).unwrap();
        for word in
            [KINDS_OF_STEP, StepFact::VARIANTS, ColumnFact::VARIANTS, Operator::VARIANTS, ValueKind::VARIANTS].concat()
        {
            assert!(manual.contains(&format!("`{word}`")), "{word}");
        }
    }
}
