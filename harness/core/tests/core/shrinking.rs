use std::collections::BTreeSet;

use deltacheck_core::model::Catalog;
use deltacheck_core::{Case, Engine, Executor, Finding, Generator, Known, Profile, Run, RunError, Runner};

use crate::toy::{Fault, Toy};
use crate::{case, failures, finding};

fn campaign(fault: Fault, count: usize) -> Vec<Finding> {
    let generator = Generator::new(Toy::default().info(), Profile::Default, Known::default()).without_choosing();
    let findings: Vec<_> = (0..5000)
        .filter_map(|index| finding(fault, &generator.case(5, index), &Known::default()))
        .take(count)
        .collect();
    assert_eq!(findings.len(), count, "{fault:?}");
    findings
}

#[test]
fn steps_rows_columns_expressions_and_values_all_shrink() {
    let long = case(
        "CREATE TABLE t (Key BIGINT NOT NULL, s STRING, x DOUBLE, p DATE) PARTITIONED BY (p) TBLPROPERTIES (a = 1);
         INSERT INTO t VALUES (10, 'long text', 1.5, DATE '0001-01-01'), (20, 'more', 2.5, DATE '9999-12-31');
         OPEN w; CHECKPOINT t;
         MERGE INTO t USING (VALUES (30, NULL, 9.0, DATE '2024-01-01')) AS s ON t.Key = s.Key WHEN NOT MATCHED THEN INSERT *;
         OPEN w;
         w: DELETE FROM t WHERE Key IN (1, 2, 3) OR (x * 2 > 100 AND s <> 'z');
         OPTIMIZE t;",
    );
    let finding = finding(Fault::DeleteTakesNulls, &long, &Known::default()).unwrap();
    let expected = "CREATE TABLE t (a INT); INSERT INTO t VALUES (NULL); DELETE FROM t WHERE false";
    assert_eq!(finding.case.to_string(), case(expected).to_string());
    assert_eq!((finding.original_steps, finding.failure.step, finding.flaky), (7, 2, false));
}

#[test]
fn a_campaign_finds_each_planted_bug_as_one_short_finding() {
    let mut all = BTreeSet::new();
    for (fault, most_steps) in [
        (Fault::DeleteTakesNulls, 3),
        (Fault::RefusesUpdate, 2),
        (Fault::IgnoresNotNull, 3),
        (Fault::OverwriteDropsPartitioning, 2),
        (Fault::VacuumIgnoresRetention, 4),
        (Fault::PanicsOnOptimize, 2),
    ] {
        let findings = campaign(fault, 6);
        for finding in &findings {
            assert!(finding.case.steps.len() <= most_steps, "{fault:?}\n{}", finding.case);
            assert!(
                failures(Some(fault), &finding.case).iter().any(|again| again.signature == finding.failure.signature)
            );
        }
        let fingerprints: BTreeSet<_> = findings.iter().map(|finding| finding.fingerprint.clone()).collect();
        assert_eq!(
            fingerprints.len(),
            1,
            "{fault:?}: {}",
            findings.iter().map(|each| each.case.to_string()).collect::<String>()
        );
        assert!(all.insert(fingerprints), "{fault:?} shares a fingerprint with another bug");
    }
}

#[test]
fn every_case_that_the_shrinker_tries_parses_and_a_specified_one_stays_so() {
    struct Watched<'a>(Runner<'a>, Vec<Case>);
    impl Executor for Watched<'_> {
        fn execute(&mut self, case: &Case, probes: bool) -> Result<Run, RunError> {
            self.1.push(case.clone());
            self.0.execute(case, probes)
        }
    }
    let tried = |fault, predicate: &str| {
        let case = case(&format!("CREATE TABLE t (k INT, x STRUCT<b INT>); UPDATE t SET k = 1 WHERE {predicate}"));
        let (mut toy, known) = (Toy::new(Some(fault)), Known::default());
        let mut watched = Watched(Runner::new(&mut toy, &known), Vec::new());
        let finding = watched.execute(&case, false).unwrap().findings(&case, &known).remove(0);
        finding.shrink(&mut watched, &known, Default::default(), &|| false).unwrap();
        watched.1
    };
    let is_specified = |case: &Case| {
        let mut catalog = Catalog::new(Default::default());
        case.steps.iter().all(|step| catalog.simulate(step).is_ok())
    };
    assert!(tried(Fault::RefusesUpdate, "k = 1 AND x.b = 1").iter().all(is_specified));
    let of_a_number = case("CREATE TABLE t (k INT); DELETE FROM t WHERE k = false AND (0).b = 1");
    for each in tried(Fault::PanicsOnWhatIsUnspecified, "k = false AND x.b = 1").into_iter().chain([of_a_number]) {
        assert_eq!(case(&each.to_string()), each);
    }
}
