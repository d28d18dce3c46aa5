use std::collections::BTreeSet;

use deltacheck_core::{Capability, Case, EngineInfo, Facts, Generator, Known, Profile};

fn cases(engine: EngineInfo, profile: Profile, count: u64) -> Vec<Case> {
    let generator = Generator::new(engine, profile, Known::default()).without_choosing();
    (0..count).map(|index| generator.case(3, index)).collect()
}

fn any_engine() -> EngineInfo {
    EngineInfo::able_to_do_all("any", "0")
}

/// Each fact, and each fact of a partition column again with `partition+` before it.
fn facts(cases: &[Case]) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for facts in cases.iter().flat_map(|case| Facts::of(case, Default::default()).unwrap()) {
        let of_partitions = facts.columns.iter().filter(|column| column.contains("partition")).flatten();
        words.extend(of_partitions.map(|word| format!("partition+{word}")));
        words.extend(facts.columns.into_iter().flatten().chain(facts.step));
    }
    words
}

#[test]
fn it_reaches_every_operation_type_feature_edge_and_refusal() {
    let reached = facts(&cases(any_engine(), Profile::Default, 3000));
    let types = "boolean tinyint smallint int bigint float double decimal string binary date timestamp timestamp_ntz";
    for (prefix, words) in [
        ("", "create append overwrite replace-where delete update merge optimize vacuum checkpoint select open"),
        (
            "",
            "stale empty-table no-rows z-order lite may-delete dry-run projection time-travel unfit-literal partitions-reordered",
        ),
        (
            "",
            "matched-update matched-delete not-matched-insert by-source-update by-source-delete star not-null name:upper",
        ),
        (
            "",
            "add-columns rename-column drop-column move-column widen-column drop-not-null add-constraint drop-constraint",
        ),
        ("", "set-properties unset-properties cluster-by restore clean-log convert changes history stream clone"),
        ("", "advance-clock parquet-folder require-feature no-table on-clone by-time keep log-expired"),
        (
            "",
            "evolve replace-schema transaction wide large constrained clustering field-not-null added renamed retyped",
        ),
        ("rule:", "generated default invariant identity"),
        ("name:", "special dot quote path"),
        ("property:delta.", "appendOnly=true enableChangeDataFeed=true enableDeletionVectors=true checkpointPolicy=v2"),
        ("property:delta.", "enableRowTracking=true enableInCommitTimestamps=true autoOptimize.autoCompact=true"),
        ("property:delta.", "columnMapping.mode=name columnMapping.mode=id enableTypeWidening=true"),
        ("sets:delta.", "enableChangeDataFeed=true enableDeletionVectors=true columnMapping.mode=name"),
        ("type:", "struct array map variant"),
        ("contains:", "struct array map"),
        ("contains:", types),
        ("type:", types),
        ("partition+type:", types),
        ("holds:", "null nan infinity negative-zero limit many-digits negative empty long non-ascii"),
        ("holds:", "before-1970 beyond-nanoseconds sub-millisecond"),
        ("partition+holds:", "null empty space punctuation non-ascii"),
        (
            "filter:",
            "not and or equal not-equal null-safe range arithmetic is-null in not-in between cast coalesce case",
        ),
        ("refusal:", "not-null unknown-column value-does-not-fit replace-where-mismatch ambiguous-merge append-only"),
        ("refusal:", "assigned-twice unreachable-clause table-exists duplicate-column retention-too-short overflow"),
        ("refusal:", "constraint invariant generated-column identity-given fields-reordered unknown-feature"),
    ] {
        for word in words.split(' ').map(|word| format!("{prefix}{word}")) {
            assert!(reached.contains(&word), "{word}");
        }
    }
}

#[test]
fn it_needs_every_capability() {
    let mut needed = BTreeSet::from([Capability::TargetFileSize]);
    for case in cases(any_engine(), Profile::Default, 1500) {
        let mut catalog = deltacheck_core::model::Catalog::default();
        for step in &case.steps {
            needed.extend(Capability::needed_by(step, catalog.history(step.table.as_deref())));
            catalog.simulate(step).unwrap();
        }
    }
    assert_eq!(needed, any_engine().capabilities);
}

#[test]
fn most_cases_are_short_and_a_few_are_long() {
    let mut lengths: Vec<usize> =
        cases(any_engine(), Profile::Default, 500).iter().map(|case| case.steps.len()).collect();
    lengths.sort_unstable();
    assert!(lengths[250] <= 9 && lengths[499] >= 20, "{lengths:?}");
}

#[test]
fn a_case_depends_on_its_seed_and_index_alone() {
    let generator = || Generator::new(any_engine(), Profile::Default, Known::default()).without_choosing();
    assert_eq!(cases(any_engine(), Profile::Default, 10)[9], generator().case(3, 9));
    assert_ne!(generator().case(3, 9), generator().case(4, 9));
    assert_ne!(generator().case(3, 9), generator().case(3, 8));
}

#[test]
fn capabilities_and_profiles_narrow_it() {
    let mut engine = any_engine();
    engine.capabilities.retain(|each| ![Capability::MergeBySource, Capability::TimestampNtz].contains(each));
    let reached = facts(&cases(engine, Profile::Serial, 400));
    assert!(reached.contains("merge"));
    for absent in ["by-source-update", "by-source-delete", "type:timestamp_ntz", "open"] {
        assert!(!reached.contains(absent), "{absent}");
    }
}

#[test]
fn the_baseline_profile_has_one_table_and_all_of_its_steps() {
    let cases = cases(any_engine(), Profile::Baseline, 10);
    assert!(cases.iter().all(|case| case.steps.len() == 32 && case.steps[0] == cases[0].steps[0]));
    let kinds: BTreeSet<_> = cases.iter().flat_map(|case| &case.steps).map(|step| step.action.name()).collect();
    assert_eq!(
        Vec::from_iter(kinds),
        ["append", "checkpoint", "create", "delete", "merge", "optimize", "update", "vacuum"]
    );
}

#[test]
fn an_idle_co_writer_only_begins_some_tables_of_the_default_profile() {
    let engine = EngineInfo { co_writer: Some(Box::new(any_engine())), ..any_engine() };
    let generator = Generator::new(engine, Profile::Default, Known::default()).with_idle_co_writer();
    let is_shared = |case: &Case| case.steps.iter().any(|step| step.is_by_co_writer());
    let shared: Vec<Case> = (0..200).map(|index| generator.case(3, index)).filter(is_shared).collect();
    assert!((10..40).contains(&shared.len()), "{}", shared.len());
    assert!(shared.iter().all(|case| case.steps[0].is_by_co_writer()));
}

#[test]
fn an_idle_co_writer_changes_no_case_of_the_races() {
    let cases = |engine| {
        let generator = Generator::new(engine, Profile::Races, Known::default()).with_idle_co_writer();
        (0..20).map(|index| generator.case(3, index)).collect::<Vec<Case>>()
    };
    assert!(cases(EngineInfo { co_writer: Some(Box::new(any_engine())), ..any_engine() }) == cases(any_engine()));
}

#[test]
fn a_co_writer_gets_no_table_to_create_and_no_feature_that_it_lacks() {
    let mut other = any_engine();
    other.limits.needs_a_table = true;
    other.capabilities.remove(&Capability::Clustering);
    let engine = EngineInfo { co_writer: Some(Box::new(other)), ..any_engine() };
    let all = cases(engine.clone(), Profile::Mixed, 30);
    assert!(all.iter().all(|case| !case.steps[0].is_by_co_writer()));
    assert!(all.iter().any(|case| case.steps.iter().any(|step| step.is_by_co_writer())));

    let case =
        crate::case("CREATE TABLE t (a INT) CLUSTER BY (a); ALTER TABLE t CLUSTER BY NONE; other: DELETE FROM t");
    let mut history = deltacheck_core::model::History::default();
    case.steps[..2].iter().for_each(|step| drop(history.simulate(step).unwrap()));
    assert_eq!(engine.lacks(&case.steps[2], &history), Some(Capability::Clustering));
}

#[test]
fn every_statement_and_many_functions_are_generated() {
    let mut engine = any_engine();
    engine.capabilities.extend(Capability::OF_SPARK);
    let text = |engine: &EngineInfo| {
        let all = [Profile::Schemas, Profile::Expressions].map(|profile| cases(engine.clone(), profile, 400)).concat();
        all.iter().map(ToString::to_string).collect::<String>()
    };
    let (with, without) = (text(&engine), text(&any_engine()));
    for words in ["REPLACE TABLE", "DROP FEATURE", "SET DEFAULT", "APPLY (PURGE)", " LIKE ", "abs(", "date_trunc("] {
        assert!(with.contains(words) && !without.contains(words), "{words}");
    }
}

#[test]
fn it_counts_the_steps_that_a_known_finding_costs() {
    let entry = "format = 1\navoid = true\n[[finding]]\nid = 'x'\ntitle = 'x'\nseverity = 'violation'
        case = 'CREATE TABLE t (k INT); DELETE FROM t'
        signature = [{ check = 'snapshot', rule = 'rows' }]\ntrigger = [{ step = ['delete'] }]";
    let generator = Generator::new(any_engine(), Profile::Baseline, Known::parse(entry).unwrap());
    let drawn = generator.draw(3, 0);
    let deletes = cases(any_engine(), Profile::Baseline, 1)[0].to_string().matches("DELETE").count() as u64;
    assert!(deletes > 0 && drawn.case == generator.case(3, 0));
    assert_eq!((drawn.steps_drawn, drawn.steps_avoided, drawn.avoided_by["x"]), (32, deletes, deletes));
}
