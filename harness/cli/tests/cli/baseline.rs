//! What a baseline excuses, and what it does not.

use crate::{NAN_BUG, NULL_BUG, Place, adapters, entry, findings};

const FAULTY: &str = "--engine reference@delete-takes-null";

#[test]
fn a_baseline_leaves_out_what_it_fails_too() {
    let place = Place::new();
    place.write("nan.sql", NAN_BUG);
    place.call("replay nan.sql --no-known --baseline delta-rs").expect(0, "old      nan.sql");
    place
        .call("run --seed 1 --cases 20 --profile expressions --no-known --baseline delta-rs")
        .expect(0, "0 new findings");
    let report = place.report("deltacheck-out");
    assert!(report["also_on_baseline"].as_u64() > Some(0) && findings(&report).is_empty());
}

#[test]
fn a_step_that_is_skipped_before_a_regression_does_not_excuse_it() {
    let place = Place::new();
    place.write("stream.sql", NULL_BUG.replace("DELETE", "STREAM t TO r; DELETE"));
    place
        .call(&format!("replay stream.sql {FAULTY} --baseline delta-rs"))
        .expect(1, "The baseline gets this step right");
}

#[test]
fn a_baseline_that_cannot_write_ends_the_run_unfinished() {
    let place = adapters::place_with(NULL_BUG);
    let replay = format!("replay a.sql {FAULTY} --out out --baseline");
    adapters::call(&place, &replay, "lazy-writer").expect(3, "the baseline mock@1.0 does not work");
    assert!(place.read("out/summary.md").starts_with("## deltacheck: The run is not complete: the baseline"));
}

#[test]
fn a_baseline_that_fails_earlier_does_not_excuse_a_later_step() {
    let place = Place::new();
    // This baseline ends the case at its OPTIMIZE, which the shrunk case does not need.
    place.write("a.sql", NULL_BUG.replace("DELETE", "INSERT INTO t VALUES (2); OPTIMIZE t; DELETE"));
    let replay = format!("replay a.sql {FAULTY} --baseline reference@error-after-commit");
    place.call(&replay).expect(1, "The baseline gets this step right");
}

#[test]
fn a_divergence_fails_where_the_baseline_did_not_diverge() {
    let place = Place::new();
    place.write("a.sql", "CREATE TABLE t (k INT); OPTIMIZE t WHERE k = 1");
    place.call("replay a.sql --no-known").expect(0, "noted    a.sql");
    place.call("replay a.sql --no-known --baseline delta-rs").expect(0, "old      a.sql");
    place.call("replay a.sql --no-known --baseline reference").expect(1, "FAILS    a.sql");
}

#[test]
fn a_step_that_worked_and_is_now_refused_fails_even_where_the_model_allows_both() {
    let place = Place::new();
    // A clean conflict is always allowed. The crate judges by the bounds of the other writer's file, and sees one.
    let others = "INSERT INTO t VALUES (2); OPEN a; INSERT INTO t VALUES (1), (3)";
    place.write("a.sql", format!("CREATE TABLE t (k INT); {others}; a: DELETE FROM t WHERE k = 2"));
    place.call("replay a.sql").expect(0, "step 5 is refused, as it may be");
    place.call("replay a.sql --baseline delta-rs").expect(0, "passes");
    place.call("replay a.sql --baseline reference").expect(1, "A step that the baseline carries out is refused");
}

#[test]
fn an_old_bug_on_record_does_not_explain_a_step_that_the_baseline_gets_right() {
    let place = Place::new();
    place.write("null.sql", NULL_BUG);
    place.write("wide.toml", format!("format = 1\n{}", entry("wide", NAN_BUG, "delete")));
    let replay = format!("replay null.sql {FAULTY} --known wide.toml");
    place.call(&replay).expect(0, "Known as wide");
    place.call(&format!("{replay} --baseline reference")).expect(0, "Known as wide");
    place.call(&format!("{replay} --baseline delta-rs")).expect(1, "FAILS    null.sql");
}

#[test]
fn only_an_entry_of_the_users_own_excuses_a_bug_that_the_baseline_lacks() {
    let place = Place::new();
    place.write("own.toml", format!("format = 1\n{}", entry("null", NULL_BUG, "delete")));
    place.write("including.toml", "format = 1\ninclude = ['own.toml']");
    let run = format!("run {FAULTY} --seed 1 --cases 1 --profile serial --known");
    place.call(&format!("{run} including.toml")).expect(0, "0 new findings");
    place.write("null.sql", NULL_BUG);
    place.call(&format!("replay null.sql {FAULTY} --known including.toml --baseline reference")).expect(1, "FAILS");
    place.call(&format!("{run} own.toml --baseline reference")).expect(0, "0 new findings");
    place.call(&format!("{run} including.toml --baseline reference")).expect(1, "The baseline gets this step right");
}

#[test]
fn the_case_of_an_entry_about_other_versions_is_a_test() {
    let place = Place::new();
    place.write("none.toml", "format = 1");
    place.write("old.toml", format!("format = 1\n{}versions = '>99'", entry("null", NULL_BUG, "delete")));
    let run = "run --seed 1 --cases 1 --profile serial --known";
    place.call(&format!("{run} none.toml {FAULTY}")).expect(0, "0 new findings");
    place.call(&format!("{run} old.toml --engine reference")).expect(0, "0 new findings");
    place.call(&format!("{run} old.toml {FAULTY}")).expect(1, "DELETE loses a row");
}

#[test]
fn a_refusal_of_what_spark_takes_fails_even_where_the_baseline_took_it_with_a_fault() {
    let place = Place::new();
    // The crate refuses these rows. This baseline takes them, and keeps the old ones too.
    place.write(
        "a.sql",
        "CREATE TABLE t (k INT, v INT); INSERT INTO t VALUES (1, 1); INSERT OVERWRITE t (k) SELECT k FROM t LIMIT 0",
    );
    place.call("replay a.sql --no-known --engine reference@empty-overwrite-idle").expect(1, "FAILS    a.sql");
    place.call("replay a.sql --no-known").expect(0, "noted    a.sql");
    place.call("replay a.sql --no-known --baseline reference@empty-overwrite-idle").expect(1, "FAILS    a.sql");
}
