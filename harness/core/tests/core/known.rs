use deltacheck_core::{Case, Engine, Executor, Generator, Known, KnownFinding, Profile, Run, RunError, Runner};

use crate::toy::{Fault, Toy};
use crate::{case, finding};

const ENTRY: &str = r#"format = 1
[[finding]]
id = "takes-nulls"
title = "DELETE takes rows with a NULL"
severity = "violation"
signature = [{ check = "snapshot", rule = "rows", operation = "delete" }]
trigger = [{ step = ["delete"], column = ["holds:null"] }]
case = "CREATE TABLE t (k INT); INSERT INTO t VALUES (NULL); DELETE FROM t WHERE k = 1"
"#;

fn explanation(fault: Fault, rows: &str) -> Option<String> {
    let case = case(&format!("CREATE TABLE t (k INT, v INT); INSERT INTO t VALUES {rows}; DELETE FROM t WHERE k = 99"));
    finding(fault, &case, &Known::parse(ENTRY).unwrap()).unwrap().known.map(|entry| entry.id)
}

#[test]
fn a_failure_that_needs_the_trigger_is_known() {
    assert_eq!(explanation(Fault::DeleteTakesNullsAndSevens, "(1, NULL), (2, 2)").as_deref(), Some("takes-nulls"));
}

#[test]
fn a_failure_that_outlives_the_trigger_is_new() {
    for rows in ["(7, 1), (1, NULL)", "(1, NULL), (7, 1)", "(NULL, 7)", "(7, NULL)"] {
        assert_eq!(explanation(Fault::DeleteTakesNullsAndSevens, rows), None, "{rows}");
    }
}

#[test]
fn a_failure_with_the_trigger_and_another_signature_is_new() {
    assert_eq!(explanation(Fault::ChangesWithoutVersion, "(99, NULL)"), None);
}

#[test]
fn a_trigger_at_a_step_that_only_sets_the_scene_explains_nothing() {
    let of_appends =
        ENTRY.replace(r#"step = ["delete"]"#, r#"step = ["append"]"#).replace("; DELETE FROM t WHERE k = 1", "");
    let case = case("CREATE TABLE t (k INT); INSERT INTO t VALUES (NULL); DELETE FROM t WHERE k = 1");
    assert!(finding(Fault::DeleteTakesNulls, &case, &Known::parse(&of_appends).unwrap()).unwrap().known.is_none());
}

#[test]
fn shrinking_never_brings_a_trigger_in() {
    let broad =
        Known::parse(&ENTRY.replace(r#"column = ["holds:null"]"#, r#"column = ["type:int", "holds:null"]"#)).unwrap();
    let case = case("CREATE TABLE t (s STRING); INSERT INTO t VALUES (NULL); DELETE FROM t WHERE s = 'a'");
    let finding = finding(Fault::DeleteTakesNulls, &case, &broad).unwrap();
    assert!(finding.known.is_none() && finding.case.to_string().contains("STRING"), "{}", finding.case);
}

#[test]
fn the_generator_steps_around_a_trigger_that_asks_for_it_and_no_further() {
    let known = Known::parse(&format!("{ENTRY}avoid = true")).unwrap();
    let generator = Generator::new(Toy::default().info(), Profile::Default, known.clone()).without_choosing();
    let cases: Vec<_> = (0..500).map(|index| generator.case(9, index)).collect();
    assert!(cases.iter().all(|case| finding(Fault::DeleteTakesNulls, case, &known).is_none()));
    assert!(cases.iter().filter(|case| case.to_string().contains("DELETE FROM")).count() > 40);
}

#[test]
fn any_other_entry_leaves_the_cases_as_they_are() {
    let draw = |known| Generator::new(Toy::default().info(), Profile::Default, known).draw(9, 5);
    let drawn = draw(Known::parse(ENTRY).unwrap());
    assert_eq!((drawn.steps_avoided, drawn.case), (0, draw(Known::default()).case));
}

/// For each finding of the case, whether it is excused, and how many runs that took.
fn excuses(fault: Fault, known: &str, sql: &str) -> Vec<(bool, usize)> {
    struct Counted<'a>(Runner<'a>, usize);
    impl Executor for Counted<'_> {
        fn execute(&mut self, case: &Case, probes: bool) -> Result<Run, RunError> {
            self.1 += 1;
            self.0.execute(case, probes)
        }
    }
    let (mut toy, known, case) = (Toy::new(Some(fault)), Known::parse(known).unwrap(), case(sql));
    let mut counted = Counted(Runner::new(&mut toy, &known), 0);
    let findings = counted.execute(&case, false).unwrap().findings(&case, &known);
    let excuse = |finding: deltacheck_core::Finding| {
        counted.1 = 0;
        (finding.excuse(&mut counted, &known, Default::default()).unwrap().known.is_some(), counted.1)
    };
    findings.into_iter().map(excuse).collect()
}

#[test]
fn a_few_runs_tell_a_known_bug_from_a_new_one_beside_its_trigger() {
    for (rows, is_known) in [("(1, NULL), (2, 2)", true), ("(7, 1), (1, NULL)", false), ("(NULL, 7)", false)] {
        let sql = format!("CREATE TABLE t (k INT, v INT); INSERT INTO t VALUES {rows}; DELETE FROM t WHERE k = 99");
        let [(is_excused, runs)] = excuses(Fault::DeleteTakesNullsAndSevens, ENTRY, &sql)[..] else { panic!("{rows}") };
        assert!(is_excused == is_known && (1..=5).contains(&runs), "{rows}: {is_excused} after {runs} runs");
    }
}

#[test]
fn a_known_failure_does_not_speak_for_a_later_one_with_its_signature() {
    let of_filters = ENTRY.replace(r#"column = ["holds:null"]"#, r#"column = ["holds:null", "filtered"]"#);
    let sql = "CREATE TABLE t (k INT, v INT); INSERT INTO t VALUES (NULL, 1); DELETE FROM t WHERE k = 99;
        INSERT INTO t VALUES (1, 7); DELETE FROM t WHERE v = 99";
    let excuses = excuses(Fault::DeleteTakesNullsAndSevens, &of_filters, sql);
    assert_eq!(Vec::from_iter(excuses.iter().map(|(is_excused, _)| *is_excused)), [true, false]);
}

#[test]
fn a_flawed_file_is_refused_with_its_cause() {
    for (right, wrong, expected) in [
        ("format = 1", "format = 2", "this is format 2"),
        ("title", "titel", "line 4"),
        ("holds:null", "holds:nul", "`holds:nul` is not a fact"),
        ("holds:null", "holds:nan", "no trigger holds in its own case"),
        (r#"step = ["delete"], column = ["holds:null"]"#, r#"step = ["!merge"]"#, "a trigger that names a fact"),
        ("severity", "harmless = true\nseverity", "a violation cannot be harmless"),
        ("DELETE FROM", "DELETE", "expected FROM"),
        ("CREATE TABLE t (k INT);", "", "ill-formed"),
    ] {
        let error = Known::parse(&ENTRY.replace(right, wrong)).unwrap_err().to_string();
        assert!(error.contains(expected), "{wrong}: {error}");
    }
    let twice = format!("{ENTRY}{}", ENTRY.replace("format = 1", ""));
    assert!(Known::parse(&twice).unwrap_err().to_string().contains("the id is taken"));
    assert_eq!(Known::parse(&format!("\u{feff}{}", ENTRY.replace('\n', "\r\n"))).unwrap().findings.len(), 1);
}

#[test]
fn a_range_limits_an_entry_and_a_plain_version_does_not() {
    let entry = |versions: &str| Known::parse(&format!("{ENTRY}versions = {versions}"));
    for (versions, version, applies) in [
        ("['1.6.0']", "1.7.0", true),
        ("'>=1.0, <1.7'", "1.6.3", true),
        ("'>=1.0, <1.7'", "1.7.0rc1", false),
        ("'>=1.0, <1.7'", "0.25.5", false),
        ("'<1.10'", "1.9.0", true),
        ("['0.18.2', '> 1']", "0.18.2", true),
        ("['0.18.2', '> 1']", "1.0.0", false),
        ("'==1.6'", "1.6.0", true),
    ] {
        assert_eq!(entry(versions).unwrap().findings[0].applies_to(version), applies, "{versions} {version}");
    }
    for wrong in ["'1.0 - 1.7'", "'1.0, 1.1'", "'^1.0'", "'1.x'", "'>='", "1.6"] {
        assert!(entry(wrong).unwrap_err().to_string().contains("line 9"), "{wrong}");
    }
}

#[test]
fn an_included_entry_gives_way_to_one_of_the_files_own() {
    let other = format!("{ENTRY}{}versions = '<1'", ENTRY.replace("format = 1", "").replace("takes-nulls", "second"));
    let own = ENTRY.replace("format = 1", "format = 1\ninclude = 'other'");
    let known = Known::parse_with(&own, |_| Ok(Known::parse(&other).unwrap())).unwrap();
    let entries: Vec<_> = known.findings.iter().map(|entry| (entry.id.as_str(), entry.included)).collect();
    assert_eq!(entries, [("takes-nulls", false), ("second", true)]);
    assert!(known.findings[1].applies_to("2"));
    assert!(Known::parse(&own).unwrap_err().to_string().contains("cannot include `other`"));
}

#[test]
fn an_accepted_finding_explains_its_own_bug_and_no_other() {
    let case =
        |rows| case(&format!("CREATE TABLE t (k INT, v INT); INSERT INTO t VALUES {rows}; DELETE FROM t WHERE k = 99"));
    let (fault, mut known) = (Fault::DeleteTakesNullsAndSevens, Known::default());
    let first = finding(fault, &case("(1, NULL), (2, 2)"), &known).unwrap();
    known.findings.push(KnownFinding::of(&first, &Toy::default().info()).unwrap());
    assert!(finding(fault, &case("(3, 4), (5, NULL)"), &known).unwrap().known.is_some());
    assert!(finding(fault, &case("(7, 1), (5, NULL)"), &known).unwrap().known.is_none());
}

#[test]
fn a_flaky_finding_says_how_often_it_replays() {
    struct EveryOther<'a>(Runner<'a>, bool);
    impl Executor for EveryOther<'_> {
        fn execute(&mut self, case: &Case, probes: bool) -> Result<Run, RunError> {
            self.1 = !self.1;
            if self.1 { self.0.execute(case, probes) } else { Ok(Run::default()) }
        }
    }
    let (mut toy, known) = (Toy::new(Some(Fault::DeleteTakesNulls)), Known::default());
    let case = Known::parse(ENTRY).unwrap().findings.remove(0).case;
    let mut executor = EveryOther(Runner::new(&mut toy, &known), false);
    let finding = executor.execute(&case, false).unwrap().findings(&case, &known).remove(0);
    let finding = finding.shrink(&mut executor, &known, Default::default(), &|| false).unwrap();
    let entry = KnownFinding::of(&finding, &Toy::default().info()).unwrap();
    assert_eq!((finding.flaky, entry.flaky, entry.replays.as_deref()), (true, true, Some("5/10")));
}

#[test]
fn an_entry_that_needs_an_old_dependency_does_not_apply_with_a_newer_one() {
    let text = "format = 1\n[[finding]]\nid = 'a'\ntitle = 'A bug'\nseverity = 'violation'\n\
        dependencies = { pyarrow = '<27' }\ncase = 'CREATE TABLE t (k INT)'\n\
        signature = [{ check = 'outcome', rule = 'fails' }]\ntrigger = [{ step = ['create'] }]";
    let entry = Known::parse(text).unwrap().findings.remove(0);
    for (name, version, applies) in [("pyarrow", "25.0.1", true), ("pyarrow", "27.0.0", false), ("pandas", "27", true)]
    {
        assert_eq!(entry.applies_with(&[(name.to_owned(), version.to_owned())].into()), applies);
    }
}

#[test]
fn a_known_error_at_an_unusual_step_is_no_new_divergence() {
    let sql = "CREATE TABLE t (k INT, v INT); INSERT INTO t (k) VALUES (1)";
    let message = crate::failures(Some(Fault::RefusesMissingColumns), &case(sql)).remove(0).detail;
    for (words, is_known) in
        [(format!(", error = '{message}'"), true), (", error = 'other'".into(), false), ("".into(), false)]
    {
        let entry = format!(
            "format = 1\n[[finding]]\nid = 'a'\ntitle = 'A bug'\nseverity = 'violation'\ncase = '{sql}'\n\
            signature = [{{ check = 'outcome', rule = 'fails'{words} }}]\ntrigger = [{{ step = ['append'] }}]"
        );
        assert_eq!(excuses(Fault::RefusesMissingColumns, &entry, sql), [(is_known, 0)], "{words}");
    }
}

#[test]
fn a_trigger_holds_of_what_an_unspecified_write_may_add() {
    let merge = |columns: &str| {
        let entry = format!(
            "format = 1\n[[finding]]\nid = 'a'\ntitle = 'A bug'\nseverity = 'violation'\n\
            case = 'CREATE TABLE t (a INT, b INT); MERGE WITH SCHEMA EVOLUTION INTO t USING (VALUES (0, 0)) AS s ({columns}) \
            ON 0 = false WHEN NOT MATCHED THEN INSERT *'\nsignature = [{{ check = 'snapshot', rule = 'table-id' }}]\n\
            trigger = [{{ step = ['unspecified', 'new-schema'], column = ['added'] }}]"
        );
        Known::parse(&entry).is_ok()
    };
    assert_eq!((merge("a, c"), merge("a, b")), (true, false));
}

#[test]
fn a_co_writer_shares_only_the_bugs_of_writes_with_the_package_that_it_calls() {
    let entry = |id: &str, last: &str, kind: &str| {
        format!(
            "[[finding]]\nid = '{id}'\ntitle = 'A bug'\nseverity = 'violation'\nversions = '<1.7'\n\
            case = 'CREATE TABLE t (k INT); {last}'\nsignature = [{{ check = 'outcome', rule = 'fails' }}]\n\
            trigger = [{{ step = ['{kind}'] }}]\n"
        )
    };
    let entries = [
        entry("write", "INSERT INTO t VALUES (1)", "append"),
        entry("undecided", "DELETE FROM t", "delete"),
        entry("of-any-version", "DELETE FROM t", "delete").replace("<1.7", "1.7"),
        entry("read", "SELECT * FROM t", "select"),
    ]
    .concat();
    let mut known = Known::default();
    known.add_handed_on("frames", Known::parse(&format!("format = 1\n{entries}")).unwrap());
    let [shared, other] = &known.findings[..] else { panic!("{known:?}") };
    assert_eq!((shared.id.as_str(), shared.reader.as_deref()), ("frames:write", Some("frames")));
    assert!(shared.applies_to("2.2.0") && shared.case.steps[1].is_by_co_writer());
    assert!(other.id == "frames:of-any-version" && !other.case.steps[1].is_by_co_writer());
}

#[test]
fn an_unspecified_write_has_the_same_facts_in_a_campaign_as_in_a_replay() {
    let case = case("CREATE TABLE t (k INT, p STRING NOT NULL) PARTITIONED BY (p); INSERT INTO t VALUES (3, '')");
    let known = Known::parse(ENTRY).unwrap();
    let [probing, plain] = [true, false].map(|probes| {
        let mut toy = Toy::new(Some(Fault::PanicsOnWhatIsUnspecified));
        Runner::new(&mut toy, &known).execute(&case, probes).unwrap().failures.remove(0).facts.step
    });
    assert!(probing.contains("unspecified") && probing == plain, "{probing:?}");
}

#[test]
fn a_checkpoint_is_due_after_as_many_commits_as_the_interval() {
    let case = case(
        "CREATE TABLE t (k INT) TBLPROPERTIES ('delta.checkpointInterval' = '2');
         SELECT * FROM t; INSERT INTO t VALUES (1); SELECT * FROM t",
    );
    let facts = deltacheck_core::Facts::of(&case, Default::default()).unwrap();
    assert_eq!([1, 3].map(|step| facts[step].step.contains("checkpoint-due")), [false, true]);
}

#[test]
fn a_trigger_can_name_the_function_of_a_step_or_of_a_check() {
    let case = case("CREATE TABLE t (s STRING, CONSTRAINT c CHECK (len(s) > 0)); DELETE FROM t WHERE ucase(s) = 'A'");
    let facts = deltacheck_core::Facts::of(&case, Default::default()).unwrap().pop().unwrap();
    let functions: Vec<_> = facts.step.iter().filter(|word| word.contains("function:")).collect();
    assert_eq!(functions, ["check-function:length", "function:upper"]);
    let with = |word: &str| Known::parse(&ENTRY.replace(r#"["delete"]"#, &format!(r#"["delete", "!{word}"]"#)));
    assert!(with("function:upper").is_ok() && with("function:uper").is_err());
}

#[test]
fn a_trigger_can_tell_a_case_that_lacks_an_else() {
    let case = case(
        "CREATE TABLE t (k INT); DELETE FROM t WHERE CASE WHEN k > 0 THEN k END = 1;
         DELETE FROM t WHERE CASE WHEN k > 0 THEN k ELSE 0 END = 1",
    );
    let facts = deltacheck_core::Facts::of(&case, Default::default()).unwrap();
    assert_eq!([1, 2].map(|step| facts[step].step.contains("no-else")), [true, false]);
}

#[test]
fn the_case_of_a_readers_entry_needs_no_second_writer() {
    let own = ENTRY
        .replace(r#"check = "snapshot", rule = "rows", operation = "delete""#, r#"check = "read", rule = "rows""#)
        .replace(r#"["delete"]"#, r#"["select"]"#)
        .replace(
            "INSERT INTO t VALUES (NULL); DELETE FROM t WHERE k = 1",
            "other: INSERT INTO t VALUES (NULL); SELECT * FROM t",
        );
    let mut known = Known::default();
    known.add_of_reader("toy", Known::parse(&own).unwrap());
    assert_eq!(known.findings[0].case, case("CREATE TABLE t (k INT); INSERT INTO t VALUES (NULL); SELECT * FROM t"));
}

#[test]
fn a_table_that_replaces_another_has_the_facts_of_its_own_rules() {
    let case = case("CREATE TABLE t (k INT); REPLACE TABLE t (k INT INVARIANT (k > 0))");
    let facts = deltacheck_core::Facts::of(&case, Default::default()).unwrap();
    assert!(facts[1].columns.iter().any(|column| column.contains("rule:invariant")));
}
