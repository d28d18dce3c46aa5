//! Adapters that misbehave, one way each.

use std::process::{Command, Stdio};

use crate::crashes::wait_for;
use crate::{Outcome, PASSING, Place, entry, findings};

const FILTERED: &str = "CREATE TABLE t (k INT); INSERT INTO t VALUES (1), (2); SELECT * FROM t WHERE k = 1";

pub fn place_with(case: &str) -> Place {
    let place = Place::new();
    place.write("mock.py", include_str!("mock_adapter.py"));
    place.write("a.sql", case);
    place
}

/// `arguments` end in the option that takes the mock.
pub fn command(place: &Place, arguments: &str, fault: &str) -> Command {
    let mut command = place.command(arguments);
    command.arg(format!("cmd:python3 mock.py {fault}")).env("DELTACHECK", env!("CARGO_BIN_EXE_deltacheck"));
    command
}

pub fn call(place: &Place, arguments: &str, fault: &str) -> Outcome {
    command(place, arguments, fault).output().unwrap().into()
}

fn replay(case: &str, fault: &str) -> Outcome {
    call(&place_with(case), "replay a.sql --reader", fault)
}

fn wait_until_the_children_are_gone(place: &Place) {
    let children = std::fs::read_to_string(place.path("children")).unwrap();
    // Nothing may reap an orphan in a container, so a zombie counts as gone.
    let is_gone = |child: &str| {
        let state = Command::new("ps").args(["-o", "stat=", "-p", child]).output().unwrap().stdout;
        state.trim_ascii().first().is_none_or(|state| *state == b'Z')
    };
    assert!(!children.is_empty());
    wait_for(|| children.lines().all(is_gone).then_some(()));
}

#[test]
fn stray_output_does_no_harm_and_every_read_is_counted() {
    let place = place_with(FILTERED);
    call(&place, "replay a.sql --out out --reader", "stray").expect(0, "passes");
    // Two whole reads, one made-up filter, and the case's own. It is not the turn of the version before.
    assert_eq!(place.report("out")["readers"]["mock@1.0"]["ran"], 4);
    let left = std::fs::read_dir(place.path("")).unwrap().count();
    assert_eq!(left, 3, "temporary files are left behind");
}

#[test]
fn a_crash_is_a_finding_with_its_last_words_and_the_next_case_runs() {
    let place = place_with(PASSING);
    place.write("b.sql", PASSING);
    call(&place, "replay a.sql b.sql --reader", "crash")
        .expect(1, "The engine ends its process")
        .expect(1, "out of cheese")
        .expect(1, "passes   b.sql");
    wait_until_the_children_are_gone(&place);
}

#[test]
fn a_hang_is_a_finding_with_its_stray_output() {
    let place = place_with(PASSING);
    call(&place, "replay a.sql --step-timeout 5s --reader", "hang")
        .expect(1, "no reply to `read` in 5s")
        .expect(1, "waiting for a lock");
    wait_until_the_children_are_gone(&place);
}

#[test]
fn the_memory_limit_holds_for_an_adapter_with_its_children() {
    let place = place_with(PASSING);
    call(&place, "replay a.sql --memory-limit 300 --reader", "greedy")
        .expect(1, "The engine takes more than 300 MiB of memory")
        .expect(1, "mock 1.0");
    wait_until_the_children_are_gone(&place);
}

#[test]
fn a_forked_child_is_charged_only_for_what_it_adds() {
    let replay = |fault| call(&place_with(PASSING), "replay a.sql --memory-limit 300 --reader", fault);
    replay("forks 0").expect(0, "passes");
    replay("forks 200").expect(1, "The engine takes more than 300 MiB of memory");
}

#[test]
fn a_pause_longer_than_the_time_limit_is_no_hang() {
    call(&place_with(PASSING), "replay a.sql --step-timeout 3s --reader", "pauses $PPID").expect(0, "passes");
}

#[test]
fn an_adapter_gets_more_time_for_a_large_case() {
    let place = place_with("CREATE TABLE t (k BIGINT); INSERT INTO t SELECT id FROM range(500)");
    call(&place, "replay a.sql --step-timeout 3s --reader", "hang").expect(1, "no reply to `read` in 6s");
}

#[test]
fn a_run_that_is_killed_leaves_no_child() {
    let place = place_with(PASSING);
    let mut run = command(&place, "replay a.sql --reader", "hang").stdout(Stdio::null()).spawn().unwrap();
    wait_for(|| std::fs::read(place.path("children")).ok().filter(|ids| ids.ends_with(b"\n")));
    run.kill().unwrap();
    run.wait().unwrap();
    wait_until_the_children_are_gone(&place);
}

#[test]
fn an_engine_cannot_pass_by_refusing() {
    replay(PASSING, "refuses").expect(1, "A valid SELECT fails");
    replay(PASSING, "skips-all").expect(1, "no words for it");
    call(&place_with(PASSING), "replay a.sql --engine", "lazy-writer").expect(1, "A valid CREATE fails");
    call(&place_with(PASSING), "replay a.sql --engine", "none").expect(2, "does not declare `create`");
}

#[test]
fn a_known_bug_whose_case_needs_a_second_writer_applies_in_a_profile_that_has_none() {
    let place = place_with(PASSING);
    let case = "other: CREATE TABLE t (k INT); INSERT INTO t VALUES (1)";
    let entry = entry("lazy", case, "append").replace("'snapshot', rule = 'rows'", "'outcome', rule = 'fails'");
    place.write("mine.toml", format!("format = 1\n{entry}"));
    let run = "run --profile serial --seed 1 --cases 3 --no-scenarios --shrink-time 0 --known mine.toml --engine";
    call(&place, run, "lazy-writer").expect(1, "A valid CREATE fails");
    let report = place.report("deltacheck-out");
    let (known, new): (Vec<_>, Vec<_>) = findings(&report).iter().partition(|finding| finding["known"] == true);
    assert_eq!(known.len(), 1, "{report}");
    assert!(new.iter().all(|finding| !finding["sql"].as_str().unwrap().contains("other:")), "{report}");
}

#[test]
fn a_declared_refusal_holds_for_its_feature_alone_and_is_counted() {
    let place = place_with("CREATE TABLE t (n TIMESTAMP_NTZ)");
    call(&place, "replay a.sql --out out --reader", "refuses-ntz").expect(0, "passes");
    assert_eq!(place.report("out")["readers"]["mock@1.0"]["refused"], 1);
    replay(PASSING, "refuses-ntz").expect(1, "not today");
}

#[test]
fn a_filter_may_be_skipped_or_loose_only_as_declared() {
    let place = place_with(FILTERED);
    call(&place, "replay a.sql --out out --reader", "skips").expect(0, "passes");
    assert_eq!(place.report("out")["readers"]["mock@1.0"]["skipped"], 2);
    replay(FILTERED, "unfiltered").expect(1, "A filtered read gives a row too many");
}

#[test]
fn a_wrong_read_is_shrunk_and_blamed_on_its_reader() {
    let place = place_with("CREATE TABLE t (k INT, s STRING); INSERT INTO t VALUES (1, 'a'), (2, 'b'); DELETE FROM t");
    call(&place, "shrink a.sql --reader", "two-paths").expect(1, "mock/stale 1.0, reader");
    let report = place.report("deltacheck-out");
    let [finding] = &findings(&report)[..] else { panic!("{report}") };
    assert_eq!((&finding["reader"], &finding["steps"]), (&"mock/stale@1.0".into(), &3.into()));
}

#[test]
fn a_known_finding_holds_for_its_own_reader_alone() {
    let place = place_with(PASSING);
    for (reader, status, verdict) in
        [("reader = 'mock'", 0, "known"), ("reader = 'other'", 1, "FAILS"), ("", 1, "FAILS")]
    {
        let entry = format!(
            "format = 1\n[[finding]]\nid = 'x'\ntitle = 'Stale'\nseverity = 'violation'\n{reader}\n\
             signature = [{{ check = 'read', rule = 'rows' }}]\ntrigger = [{{ step = ['after:append'] }}]\n\
             case = '{PASSING}; SELECT * FROM t'"
        );
        place.write("known.toml", entry);
        call(&place, "replay a.sql --known known.toml --reader", "stale").expect(status, verdict);
    }
}

#[test]
fn a_readers_avoided_bug_takes_no_read_from_the_other_engines() {
    let place = place_with(FILTERED);
    let entry = format!(
        "format = 1\n[[finding]]\nid = 'x'\ntitle = 'Unfiltered'\nseverity = 'violation'\nreader = 'mock'\n\
         avoid = true\nsignature = [{{ check = 'filtered-read', rule = 'rows' }}]\n\
         trigger = [{{ step = ['select', 'filter'] }}]\ncase = '{FILTERED}'\n\
         [[finding]]\nid = 'y'\ntitle = 'No projection'\nseverity = 'violation'\nreader = 'mock'\n\
         signature = [{{ check = 'outcome', rule = 'fails', error = 'no projection' }}]\n\
         trigger = [{{ step = ['projection'] }}]\ncase = 'CREATE TABLE t (a INT); SELECT a FROM t'"
    );
    place.write("known.toml", entry);
    let run = "run --engine reference --profile expressions --seed 1 --cases 3 --known known.toml --out out --reader";
    call(&place, run, "unfiltered").expect(0, "0 new findings");
    let report = place.report("out");
    assert_eq!(report["steps_avoided"], 0);
    assert!(report["readers"]["mock@1.0"]["skipped"].as_u64() > Some(0), "{report}");
    call(&place, "replay a.sql --known known.toml --reader", "unfiltered").expect(0, "known");
}

#[test]
fn a_broken_adapter_ends_the_run_and_is_no_finding() {
    for (fault, words) in [
        ("stillborn", "no module named engine"),
        ("newer", "it speaks protocol 2"),
        ("misspelt", "no capability `time_travel`; the nearest is `time-travel`"),
        ("nameless", "missing field `name`"),
        ("shapeless", "breaks the protocol in its reply to `read`"),
        ("rubbish", "neither Arrow IPC nor Parquet"),
    ] {
        replay(PASSING, fault).expect(3, words);
    }
}

#[test]
fn a_campaign_whose_reader_answers_nothing_has_checked_nothing() {
    let place = place_with(PASSING);
    call(&place, "run --engine reference --seed 1 --cases 1 --jobs 1 --reader", "refuses-all")
        .expect(3, "mock@1.0 answered no read");
}

#[test]
fn a_campaign_whose_reader_is_asked_nothing_has_checked_nothing() {
    let run = "run --engine reference --profile baseline --no-scenarios --seed 1 --cases 1 --jobs 1 --reader";
    call(&place_with(PASSING), run, "none").expect(3, "mock@1.0 answered no read");
}

#[test]
fn costly_reads_are_made_after_fewer_writes() {
    let place = place_with(&format!("CREATE TABLE t (k INT); {}", "INSERT INTO t VALUES (1);".repeat(12)));
    let reads = |fault| {
        call(&place, "replay a.sql --engine reference --out out --reader", fault).expect(0, "passes");
        place.report("out")["readers"]["mock@1.0"]["ran"].as_u64().unwrap()
    };
    assert!((1..reads("none") / 2).contains(&reads("costly")));
}

#[test]
fn the_test_of_an_adapter_names_what_it_gets_wrong() {
    let place = place_with(PASSING);
    call(&place, "engines test", "none")
        .expect(1, "passes   an earlier version")
        .expect(1, "FAILS    a projection")
        .expect(1, "\n1 failure.");
    call(&place, "engines test", "stale").expect(1, "FAILS    partitions");
    call(&place, "engines test", "newer").expect(1, "FAILS    hello");
    call(&place, "engines test", "misspelt").expect(1, "FAILS    hello").expect(1, "the nearest is `time-travel`");
}
