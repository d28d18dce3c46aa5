use crate::Place;

#[test]
fn a_killed_mutant_leaves_a_case_that_fails_on_it_alone() {
    let place = Place::new();
    place.call("mutants merge-dup-source --cases 2000 --out out").expect(0, "1 of 1 killed");
    let report = place.report("out");
    let hunt = &report["mutants"][0];
    assert_eq!((&report["format"], &hunt["killed"], &hunt["check"]), (&1.into(), &true.into(), &"outcome".into()));
    place
        .call("replay out/cases/merge-dup-source.sql --engine reference@merge-dup-source")
        .expect(1, "ambiguous merge");
    place.call("replay out/cases/merge-dup-source.sql --engine reference").expect(0, "0 new findings");
}

#[test]
fn a_survivor_fails_the_run() {
    Place::new().call("mutants cleanup-breaks-time-travel --cases 1").expect(1, "SURVIVED");
}

#[test]
fn an_unknown_mutant_is_a_wrong_call() {
    Place::new().call("mutants no-such-bug").expect(2, "there is no mutant `no-such-bug`");
}

#[test]
fn the_mixed_profile_shows_an_engine_what_it_did_not_write() {
    let run = "run --engine reference@reads-deleted-rows --profile mixed --seed 1 --cases 30 --jobs 1 --shrink-time 0";
    Place::new().call(run).expect(1, "other: CREATE TABLE");
}
