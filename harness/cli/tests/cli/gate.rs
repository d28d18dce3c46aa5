//! What a maintainer sets up: accepted findings, settings and a baseline.

use crate::adapters;
use crate::{NAN_BUG, PASSING, Place, findings};

const FIXED: &str = "
[[finding]]
id = 'fixed'
title = 'Long gone'
severity = 'violation'
case = 'CREATE TABLE t (k INT); INSERT INTO t VALUES (1)'
signature = [{ check = 'snapshot', rule = 'rows' }]
trigger = [{ step = ['append'], column = ['type:int'] }]
";

fn nan_entry(more: &str) -> String {
    format!(
        "format = 1\n[[finding]]\nid = 'nan'\ntitle = 'NaN'\nseverity = 'violation'\ncase = \"{NAN_BUG}\"\n{more}\n\
         signature = [{{ check = 'snapshot', rule = 'rows' }}]\ntrigger = [{{ column = ['holds:nan'] }}]\n"
    )
}

#[test]
fn accept_turns_a_red_gate_green_and_leaves_other_bugs_red() {
    let place = Place::new();
    place.write("deltacheck.toml", "seed = 1\ncases = 3\nknown = 'mine.toml'\nprofile = 'serial'");
    place.write("mine.toml", format!("# Ours.\nformat = 1\n{FIXED}").replace('\n', "\r\n"));
    place.write("nan.sql", NAN_BUG);
    place.write("other.sql", "CREATE TABLE t (k INT); INSERT INTO t VALUES (1); DELETE FROM t WHERE k = 1.5");
    place.call("replay nan.sql").expect(1, "FAILS");

    place.call("accept nan.sql").expect(0, "removed   fixed").expect(0, "DELETE loses a row").expect(0, "gate passes");
    let accepted = place.read("mine.toml");
    assert!(accepted.starts_with("# Ours.\r\nformat = 1\r\n") && accepted.contains("holds:nan"), "{accepted}");
    place.call("run").expect(0, "3 cases").expect(0, "0 new findings");
    place.call("replay nan.sql").expect(0, "known    nan.sql");
    place.call("replay other.sql").expect(1, "FAILS");

    place.call("accept").expect(0, "gate passes");
    assert_eq!(place.read("mine.toml"), accepted);
}

#[test]
fn a_file_that_does_not_load_is_never_written_over() {
    let place = Place::new();
    place.write("deltacheck-known.toml", "format = 1\n[[findings]]");
    place.call("accept").expect(2, "unknown field `findings`");
    assert_eq!(place.read("deltacheck-known.toml"), "format = 1\n[[findings]]");
}

#[test]
fn a_bug_outside_the_range_of_its_entry_is_new() {
    let place = Place::new();
    place.write("nan.sql", NAN_BUG);
    place.write("in.toml", nan_entry("versions = '>=1.0'\nupstream = 'https://example.com/1'"));
    place.write("out.toml", nan_entry("versions = '<1.0'"));
    place.call("replay nan.sql --known in.toml").expect(0, "See https://example.com/1");
    place.call("replay nan.sql --known out.toml").expect(1, "FAILS");
}

#[test]
fn an_included_entry_applies_and_is_never_stale() {
    let place = Place::new();
    std::fs::create_dir(place.path("é")).unwrap();
    place.write("nan.sql", NAN_BUG);
    place.write("shipped.toml", "format = 1\ninclude = 'Delta-RS'");
    place.call("replay nan.sql --known shipped.toml").expect(0, "Known as nan-outside-statistics");

    place.write("é/theirs.toml", nan_entry("") + FIXED);
    place.write("é/mine.toml", "format = 1\ninclude = ['theirs.toml']");
    place.call("run --cases 1 --shard 2/2 --known é/theirs.toml").expect(1, "fixed: Long gone");
    place.call("run --cases 1 --shard 2/2 --known é/mine.toml").expect(3, ", 1 known");

    place.write("é/theirs.toml", "format = 1\ninclude = 'mine.toml'");
    place.call("replay nan.sql --known é/mine.toml").expect(2, "in a circle");
}

#[test]
fn a_baseline_leaves_out_what_it_fails_too() {
    let place = Place::new();
    place.write("nan.sql", NAN_BUG);
    place.call("replay nan.sql --no-known --baseline delta-rs").expect(0, "old      nan.sql");
    place.call("run --seed 1 --cases 20 --no-known --baseline delta-rs").expect(0, "0 new findings");
    let report = place.report("deltacheck-out");
    assert!(report["also_on_baseline"].as_u64() > Some(0) && findings(&report).is_empty());
}

#[test]
fn a_readers_finding_is_accepted_as_its_own() {
    let place = adapters::place_with(&format!("{PASSING}; SELECT * FROM t"));
    place.write("mine.toml", "format = 1");
    adapters::call(&place, "accept a.sql --cases 1 --known mine.toml --reader", "stale").expect(0, "gate passes");
    assert!(place.read("mine.toml").contains("reader = \"mock\""));
    adapters::call(&place, "replay a.sql --known mine.toml --reader", "stale").expect(0, "known    a.sql");
    adapters::call(&place, "replay a.sql --known mine.toml --reader", "refuses").expect(1, "FAILS");
}

#[test]
fn the_command_line_wins_over_the_settings() {
    let place = Place::new();
    std::fs::create_dir(place.path("ci")).unwrap();
    place.write("nan.sql", NAN_BUG);
    place.write("ci/mine.toml", nan_entry(""));
    place.write("ci/gate.toml", "known = 'mine.toml'");
    place.write("deltacheck.toml", "\u{feff}\r\nNo_Known = true\r\n\r\nSEED = 7\r\ntime = '1h'\r\nout = 'there'\r\n");
    place.call("replay nan.sql").expect(1, "Settings: deltacheck.toml");
    assert!(!place.path("there").exists());
    place.call("replay nan.sql --no-settings").expect(0, "Known as nan-outside-statistics");
    place.call("replay nan.sql --known ci/mine.toml").expect(0, "Known as nan.");
    place.call("replay nan.sql --settings ci/gate.toml").expect(0, "Known as nan.");
    place.call("run --cases 1 --shard 2/2").expect(3, "nothing was checked");
    assert_eq!(place.report("there")["seed"], 7);
}

#[test]
fn a_flawed_setting_is_refused_with_its_line_and_cause() {
    let place = Place::new();
    place.write("passing.sql", PASSING);
    for (settings, cause) in [
        (&b"\nsead = 1"[..], "line 2: there is no setting `sead`; there are engine, "),
        (b"cases = 'many'", "line 1: invalid value 'many'"),
        (b"cases = 1\ntime = '1s'", "line 2: the argument '--cases <N>' cannot be used with"),
        (b"seed = 1\nSeed = 2", "line 2: the argument '--seed <N>' cannot be used multiple times"),
        (b"strict = 'yes'", "`strict` takes true or false"),
        (b"[run]\nseed = 1", "line 1: there is no setting `run`"),
        (b"engine = delta-rs", "line 1"),
        (b"\xff\xfes\0e\0", "save the file as UTF-8"),
    ] {
        place.write("deltacheck.toml", settings);
        place.call("replay passing.sql").expect(2, cause);
    }
}

#[test]
fn completions_know_every_option() {
    Place::new().call("completions bash").expect(0, "--baseline").expect(0, "--no-settings");
}
