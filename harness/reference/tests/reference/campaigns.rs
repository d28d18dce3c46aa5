use deltacheck_core::{Case, Engine, EngineInfo, Executor, Generator, Known, Profile, Runner, Tally};
use deltacheck_reference::Reference;

fn campaign(mut engine: Reference, profile: Profile, cases: u64) -> Tally {
    let known = Known::default();
    let generator = Generator::new(engine.info(), profile, known.clone());
    let mut tally = Tally::default();
    for case in (0..cases).map(|index| generator.case(1, index)) {
        let run = Runner::new(&mut engine, &known).execute(&case, true).unwrap();
        assert!(run.failures.is_empty(), "{case}\n{}\n{}", run.failures[0].title, run.failures[0].detail);
        tally.add(&run.tally);
    }
    tally
}

#[test]
fn a_campaign_in_memory_finds_nothing() {
    let tally = campaign(Reference::in_memory(), Profile::Default, 600);
    for kind in ["merge", "restore", "convert", "clone", "stream", "changes", "clean-log", "add-columns"] {
        assert!(tally.0[kind].ran > tally.0[kind].refused, "{kind}");
    }
}

#[test]
fn a_campaign_in_folders_finds_nothing_and_leaves_nothing() {
    let parent = tempfile::TempDir::with_prefix("é %20 ").unwrap();
    assert!(campaign(Reference::in_folder(parent.path().to_owned()), Profile::Default, 150).total().changed > 300);
    assert_eq!(parent.path().read_dir().unwrap().count(), 0);
}

#[test]
fn cases_that_few_campaigns_reach_raise_no_alarm() {
    for text in include_str!("false_alarms.sql").split("\n\n") {
        let case: Case = text.parse().unwrap();
        let run = Runner::new(&mut Reference::in_memory(), &Known::default()).execute(&case, true).unwrap();
        assert!(run.failures.is_empty(), "{text}\n{}", run.failures[0].title);
        assert_eq!(run.tally.total().ran, case.steps.len() as u64, "{text}");
    }
}

#[test]
fn the_features_that_a_reader_refuses_are_drawn_seldom_but_still() {
    let writer = Reference::in_memory().info();
    let reader = EngineInfo { refuses: ["deletionVectors".to_owned()].into(), ..writer.clone() };
    let with_vectors = |readers: &[EngineInfo]| {
        let generator = Generator::new(writer.clone(), Profile::Serial, Known::default()).with_readers(readers);
        (0..300).filter(|index| generator.case(1, *index).to_string().contains("enableDeletionVectors")).count()
    };
    let (seldom, usual) = (with_vectors(&[reader]), with_vectors(&[]));
    assert!(seldom > 0 && seldom * 4 < usual, "{seldom} against {usual}");
}

#[test]
fn races_and_faults_find_nothing() {
    for profile in [Profile::Races, Profile::Faults] {
        let tally = campaign(Reference::in_memory(), profile, 200);
        assert!(tally.0["race"].ran > 200 && tally.0["overwrite"].refused > 0, "{profile}");
    }
}

#[test]
fn an_old_snapshot_conflicts_only_over_rows_that_it_should_have_read() {
    let refused = |filter: &str| {
        let case: Case = format!(
            "CREATE TABLE t (k INT); INSERT INTO t VALUES (1); OPEN a; INSERT INTO t VALUES (2); a: DELETE FROM t WHERE {filter};"
        )
        .parse()
        .unwrap();
        let run = Runner::new(&mut Reference::in_memory(), &Known::default()).execute(&case, true).unwrap();
        assert!(run.failures.is_empty());
        run.tally.0["delete"].refused
    };
    assert_eq!((refused("k = 1"), refused("k > 0")), (0, 1));
}

#[test]
fn a_misspelt_choice_ends_the_run_and_names_the_values() {
    let case = "CREATE TABLE t (k INT) TBLPROPERTIES ('deltacheck.order' = 'backwards');".parse().unwrap();
    let error = deltacheck_reference::table_of(&case).unwrap_err().to_string();
    assert_eq!(error, "deltacheck.order is 'backwards', and must be one of usual, reversed, shuffled");
}
