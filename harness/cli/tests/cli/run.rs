use std::collections::BTreeSet;

use crate::{NAN_BUG, PASSING, Place, findings};

#[test]
fn a_run_with_the_shipped_known_findings_is_green_and_meets_them_all() {
    let place = Place::new();
    place
        .call("run --seed 1 --cases 30 --profile mixed")
        .expect(0, "Known findings, still there:")
        .expect(0, "changed rows");
    let report = place.report("deltacheck-out");
    assert_eq!((&report["format"], &report["seed"], &report["cases"]), (&1.into(), &1.into(), &30.into()));
    assert_eq!(report["gone"].as_array().unwrap().len(), 0);
    assert!(report["steps"].as_u64() > Some(100) && report["engine_seconds"].as_f64() > Some(0.0));
    let shipped = deltacheck_core::Known::parse(include_str!("../../../../specs/known/delta-rs.toml")).unwrap();
    for entry in shipped.findings.iter().filter(|entry| !entry.flaky) {
        assert!(findings(&report).iter().any(|finding| finding["known_id"] == entry.id.as_str()), "{}", entry.id);
    }
    assert!(findings(&report).iter().all(|finding| finding["fails"] == false));
}

#[test]
fn real_bugs_are_found_and_replay_whatever_the_number_of_workers() {
    let place = Place::new();
    // The crate orders the columns that it adds at random, so this takes a profile without schema evolution.
    let [one, three] = ["1", "3"].map(|jobs| {
        place
            .call(&format!("run --seed 1 --cases 30 --profile expressions --no-known --jobs {jobs} --out {jobs}"))
            .expect(1, "Replay:  deltacheck replay");
        place.report(jobs)
    });
    assert_eq!((&one["case_digest"], &one["cases"]), (&three["case_digest"], &three["cases"]));
    let fingerprints =
        |report| findings(report).iter().map(|each| each["fingerprint"].to_string()).collect::<BTreeSet<_>>();
    assert_eq!(fingerprints(&one), fingerprints(&three));

    for finding in findings(&one).iter().filter(|finding| finding["severity"] == "violation") {
        assert!(finding["steps"].as_u64() <= Some(8) && finding["blame"] != "unknown", "{finding}");
        let replay = format!("replay 1/{} --no-known --out again", finding["case"].as_str().unwrap());
        place.call(&replay).expect(1, "FAILS");
        assert!(findings(&place.report("again")).iter().any(|again| again["fingerprint"] == finding["fingerprint"]));
    }
}

#[test]
fn shards_split_the_cases_without_overlap() {
    let place = Place::new();
    place.write("none.toml", "format = 1");
    let digest = |shard: &str| {
        place.call(&format!("run --seed 2 --cases 5 --known none.toml --shard {shard}"));
        u64::from_str_radix(place.report("deltacheck-out")["case_digest"].as_str().unwrap(), 16).unwrap()
    };
    let (first, second) = (digest("1/2"), digest("2/2"));
    assert!(first != 0 && second != 0);
    assert_eq!(first.wrapping_add(second), digest("1/1"));
    place.call("run --cases 1 --shard 2/2").expect(3, "nothing was checked");
}

#[test]
fn an_entry_of_the_users_own_that_no_longer_fails_fails_the_run() {
    let place = Place::new();
    let entry = format!(
        "[[finding]]\nid = 'fixed'\ntitle = 'Long gone'\nseverity = 'violation'\ncase = '{PASSING}'\n\
         signature = [{{ check = 'snapshot', rule = 'rows' }}]\ntrigger = [{{ step = ['append'], column = ['type:int'] }}]\n"
    );
    let known = format!("{}\n{entry}", include_str!("../../../../specs/known/delta-rs.toml"));
    place.write("mine.toml", &known);
    place.call("run --seed 1 --cases 2 --known mine.toml").expect(1, "no longer fail:\n  fixed");
    place.write("mine.toml", known + "flaky = true");
    place.call("run --seed 1 --cases 2 --known mine.toml").expect(0, "0 new findings");
}

#[test]
fn an_entry_whose_case_fails_in_another_way_is_a_new_finding() {
    let place = Place::new();
    let entry = format!(
        "format = 1\n[[finding]]\nid = 'other'\ntitle = 'A panic'\nseverity = 'violation'\nflaky = true\ncase = \"{NAN_BUG}\"\n\
         signature = [{{ check = 'crash', rule = 'panic' }}]\ntrigger = [{{ step = ['delete'] }}]\n"
    );
    place.write("mine.toml", entry);
    place.call("run --cases 1 --shard 2/2 --known mine.toml").expect(1, "DELETE loses a row");
}

#[test]
fn real_folders_are_removed_and_other_files_are_left_alone() {
    let place = Place::new();
    std::fs::create_dir(place.path("out")).unwrap();
    place.write("out/mine.txt", "mine");
    place.call("run --seed 3 --cases 6 --store folder --out out").expect(0, "6 cases");
    assert_eq!(std::fs::read_dir(place.path("")).unwrap().count(), 1);
    assert_eq!(std::fs::read_to_string(place.path("out/mine.txt")).unwrap(), "mine");
}

#[test]
fn a_wrong_call_or_a_run_that_cannot_be_done_has_its_status() {
    let place = Place::new();
    place.write("file", "not = [toml");
    for (arguments, status, cause) in [
        ("run --cases 1 --time 1s", 2, "cannot be used with"),
        ("run --time soon", 2, "such as 90s"),
        ("run --shard 3/2", 2, "from 1 to N"),
        ("run --jobs 0", 2, "--jobs"),
        ("run --profile fast", 2, "the profiles are"),
        ("run --engine oracle", 2, "there is no engine `oracle`"),
        ("run --known missing.toml", 2, "cannot read missing.toml"),
        ("run --known file", 2, "line 1"),
        ("run --engine delta-rs@0.1", 3, "not 0.1"),
        ("run --cases 1 --out file", 3, "cannot write the report in file"),
    ] {
        place.call(arguments).expect(status, cause);
    }
}
