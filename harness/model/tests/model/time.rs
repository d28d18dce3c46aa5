use deltacheck_model::Action;

use crate::operations::{assert_outcomes, outcome};
use crate::{played, shown, steps};

const THREE: &str = "CREATE TABLE t (k INT) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
    [one] INSERT INTO t VALUES (1); [two] INSERT OVERWRITE t VALUES (2); [three] UPDATE t SET k = 3;";

fn retained(sql: &str) -> Vec<usize> {
    let history = played(&format!("{THREE} {sql}"));
    (0..4).filter(|version| history.is_retained(*version)).collect()
}

/// The reason for an error if there is one, then each version with the rows that go and come.
fn feed(before: &str, range: &str) -> String {
    let Action::Changes(range) = steps(&format!("SELECT * FROM table_changes('t', {range})")).remove(0).action else {
        panic!()
    };
    let Ok(feed) = played(before).feed(&range) else { return "unspecified".to_owned() };
    let versions = feed
        .versions
        .iter()
        .map(|each| format!("{}: -{} +{}", each.number, shown(&each.net.missing), shown(&each.net.unexpected)));
    feed.refusal.map(|refusal| refusal.rule.to_owned()).into_iter().chain(versions).collect::<Vec<_>>().join(" | ")
}

#[test]
fn a_version_is_retained_until_its_successor_is_older_than_a_vacuum_keeps() {
    assert_eq!(retained("ADVANCE CLOCK 6 DAYS; VACUUM t"), [0, 1, 2, 3]);
    assert_eq!(retained("ADVANCE CLOCK 8 DAYS; DELETE FROM t; VACUUM t"), [3]);
    assert_eq!(retained("ADVANCE CLOCK 8 DAYS; VACUUM t DRY RUN"), [0, 1, 2, 3]);
    assert_eq!(retained("ADVANCE CLOCK 8 DAYS; VACUUM t KEEP VERSIONS (STEP one)"), [1, 3]);
    assert_eq!(retained("ADVANCE CLOCK 8 DAYS; VACUUM t; VACUUM t KEEP VERSIONS (STEP one)"), [3]);
}

#[test]
fn the_log_keeps_thirty_days_and_the_latest_version() {
    assert_eq!(retained("ADVANCE CLOCK 29 DAYS; CLEAN LOG t"), [0, 1, 2, 3]);
    assert_eq!(retained("ADVANCE CLOCK 30 DAYS"), [3]);
}

#[test]
fn a_time_stands_for_the_latest_commit_at_or_before_it() {
    assert_outcomes(
        THREE,
        &[
            ("SELECT * FROM t TIMESTAMP AS OF STEP two", "2"),
            ("SELECT * FROM t TIMESTAMP AS OF BEFORE STEP two", "1"),
            ("SELECT * FROM t TIMESTAMP AS OF '2000-01-01'", "Spark time-out-of-range | "),
            ("SELECT * FROM t TIMESTAMP AS OF '2999-01-01'", "Spark time-out-of-range | 3"),
            ("SELECT * FROM t VERSION AS OF 4", "Must future-version"),
        ],
    );
}

#[test]
fn restore_brings_back_rows_and_definition_but_no_transaction() {
    let later = format!("{THREE} INSERT WITH SCHEMA EVOLUTION WITH TRANSACTION ('a', 5) INTO t (k, w) VALUES (4, 4);");
    assert_eq!(outcome(&later, "RESTORE t TO VERSION AS OF STEP one"), "1");
    let unseen = format!("{THREE} OPEN a; [four] DELETE FROM t; INSERT INTO t VALUES (5);");
    assert_eq!(outcome(&unseen, "a: RESTORE t TO VERSION AS OF STEP four"), "May restore-unseen | ");
    assert_outcomes(
        &format!("{later} RESTORE t TO VERSION AS OF STEP one;"),
        &[
            ("INSERT WITH TRANSACTION ('a', 5) INTO t VALUES (9)", "1"),
            ("INSERT WITH TRANSACTION ('a', 6) INTO t VALUES (9)", "1; 9"),
            ("INSERT WITH TRANSACTION ('b', 0) INTO t VALUES (9)", "1; 9"),
        ],
    );
}

#[test]
fn changes_since_a_time_have_four_cases() {
    let since_two = "TIMESTAMP AS OF BEFORE STEP two";
    assert_eq!(feed(THREE, since_two), "2: -1 +2 | 3: -2 +3");
    assert_eq!(feed(THREE, "'2999-01-01'"), "range-past-the-end");
    let vacuumed = format!("{THREE} VACUUM t RETAIN 0 HOURS UNCHECKED");
    assert!(feed(&vacuumed, since_two).starts_with("version-expired | 2: -1 +2"));
    let cleaned = format!("{THREE} ADVANCE CLOCK 31 DAYS; CLEAN LOG t");
    assert!(feed(&cleaned, "'2000-01-01'").starts_with("version-expired | 0: - + | 1: - +1"));
}

#[test]
fn spark_refuses_a_range_that_starts_too_late_and_reads_one_that_ends_too_late() {
    let force = |range: &str| {
        let step = steps(&format!("SELECT * FROM table_changes('t', {range})")).remove(0);
        format!("{:?}", played(THREE).simulate(&step).unwrap().unwrap().force())
    };
    let ranges = ["4", "3, 2", "2, 9", "TIMESTAMP AS OF STEP two, TIMESTAMP AS OF BEFORE STEP two"];
    assert_eq!(ranges.map(force), ["Some(Spark)", "Some(Spark)", "Some(May)", "Some(May)"]);
}

#[test]
fn a_retention_is_read_as_spark_reads_it() {
    for text in ["interval 2 weeks", "14 days", "INTERVAL 336 Hours"] {
        let create = format!("CREATE TABLE t (k INT) TBLPROPERTIES ('delta.deletedFileRetentionDuration' = '{text}')");
        assert_eq!(played(&create).current().unwrap().definition.retention_hours(), 336, "{text}");
    }
}

#[test]
fn spark_may_refuse_an_old_feed_and_a_lite_vacuum_of_a_cleaned_log() {
    let after = |days: u32| format!("{THREE} ADVANCE CLOCK {days} DAYS;");
    assert!(feed(&after(6), "2").starts_with("2: -1 +2"));
    assert!(feed(&after(8), "2").starts_with("version-expired | 2: -1 +2"));
    assert!(!outcome(&after(8), "VACUUM t LITE").contains("lite-without-log"));
    assert!(outcome(&after(31), "VACUUM t LITE").contains("lite-without-log"));
}

#[test]
fn the_feed_needs_its_property_for_the_whole_range() {
    let table = "CREATE TABLE t (k INT); INSERT INTO t VALUES (1);
        ALTER TABLE t SET TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true'); DELETE FROM t";
    assert_eq!(feed(table, "2, 3"), "2: - + | 3: -1 +");
    assert!(feed(table, "1, 3").starts_with("change-feed-off"));
}

#[test]
fn the_feed_is_left_open_where_a_replaced_table_is_laid_out_anew() {
    let replaced = |layout: &str| {
        let table = |layout: &str| {
            format!("TABLE t (k INT, p INT) {layout} TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')")
        };
        feed(&format!("CREATE {}; INSERT INTO t VALUES (1, 2); REPLACE {}", table(""), table(layout)), "2")
    };
    assert!(replaced("").starts_with("2: -1"));
    assert_eq!(replaced("PARTITIONED BY (p)"), "unspecified");
    let mapped =
        "TABLE t (k INT) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true', 'delta.columnMapping.mode' = 'id')";
    assert_eq!(feed(&format!("CREATE {mapped}; INSERT INTO t VALUES (1); REPLACE {mapped}"), "2"), "unspecified");
}

#[test]
fn a_stream_gets_each_row_once_and_stops_at_a_delete() {
    let read = format!("{THREE} STREAM t TO r; INSERT INTO t VALUES (4); OPTIMIZE t;");
    assert_outcomes(&read, &[("STREAM t TO r", "4"), ("STREAM t TO other", "3; 4")]);
    assert_eq!(
        outcome(&format!("{read} DELETE FROM t WHERE k = 3;"), "STREAM t TO r"),
        "Spark stream-meets-change | 4"
    );
}

#[test]
fn a_clone_goes_its_own_way() {
    let cloned = format!("{THREE} SHALLOW CLONE t AS c; c: INSERT INTO t VALUES (4); DELETE FROM t;");
    assert_outcomes(&cloned, &[("c: SELECT * FROM t", "3; 4"), ("SELECT * FROM t", "")]);
    assert_eq!(outcome(&format!("{cloned} VACUUM t RETAIN 0 HOURS UNCHECKED;"), "c: SELECT * FROM t"), "unspecified");
}

#[test]
fn a_folder_takes_no_dml_until_it_is_converted() {
    assert_outcomes(
        "CREATE TABLE t (k INT, p STRING) PARTITIONED BY (p) USING PARQUET AS VALUES (1, 'a');",
        &[("DELETE FROM t", "Must not-a-table"), ("CONVERT TO DELTA t PARTITIONED BY (p STRING)", "1 'a'")],
    );
}

#[test]
fn a_table_with_an_unknown_writer_feature_takes_no_commit() {
    assert_outcomes(
        &format!("{THREE} REQUIRE UNKNOWN FEATURE;"),
        &[
            ("DELETE FROM t", "Must unknown-feature"),
            ("DELETE FROM t WHERE k = 9", "May unknown-feature | 3"),
            ("SELECT * FROM t", "3"),
        ],
    );
}

#[test]
fn a_writer_may_fail_once_cleanup_may_have_taken_a_commit_that_its_snapshot_rests_on() {
    let may_fail = |days: u32, writer: Option<&str>| {
        let history = played(&format!("{THREE} ADVANCE CLOCK {days} DAYS; OPEN a; CHECKPOINT t; CLEAN LOG t"));
        history.select(writer, &Default::default(), history.order()).unwrap().1.outcomes.refusal.is_some()
    };
    assert_eq!([may_fail(31, Some("a")), may_fail(31, None), may_fail(3, Some("a"))], [true, false, false]);
}
