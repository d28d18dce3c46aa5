//! Each check fails on a fault made for it, and passes without the fault.

use deltacheck_core::{
    Capability, Engine, EngineError, EngineInfo, Executor, Generator, Known, Profile, Runner, StepResult,
};

use crate::toy::{Fault, Fault::*, Toy};
use crate::{case, failures};

const TABLE: &str = "CREATE TABLE t (k INT NOT NULL, x DOUBLE, p STRING) PARTITIONED BY (p) TBLPROPERTIES (a = 1);
    INSERT INTO t VALUES (1, NULL, 'a'), (2, 2.0, 'b');";
const OVERWRITE: &str = "INSERT OVERWRITE t VALUES (3, 3.0, 'c')";
const FEED: &str = "ALTER TABLE t SET TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');";
const IDENTITY: &str = "CREATE TABLE t (k INT, i BIGINT GENERATED ALWAYS AS IDENTITY);
    INSERT INTO t (k) VALUES (1); INSERT OVERWRITE t (k) VALUES (2);";
const RACE: &str = "OPEN a; INSERT INTO t VALUES (3, 3.0, 'c'); a:";

#[test]
fn each_fault_is_caught_by_its_check() {
    let planted: [(Fault, &str, &str); 37] = [
        (DeleteTakesNulls, "DELETE FROM t WHERE x > 5", "violation snapshot rows"),
        (RefusesUpdate, "UPDATE t SET k = 1", "violation outcome fails"),
        (IgnoresNotNull, "UPDATE t SET k = NULL", "violation outcome not-null"),
        (AcceptsWhatSparkRefuses, "OPTIMIZE t ZORDER BY (p)", "divergence outcome z-order-partition-column"),
        (RefusesMissingColumns, "INSERT INTO t (k, p) VALUES (5, 'a')", "divergence outcome column-left-out"),
        (HidesExpressionErrors, "UPDATE t SET x = k / 0", "divergence outcome division-by-zero"),
        (FailsAfterCommit, "DELETE FROM t", "violation snapshot changed-by-error"),
        (ChangesWithoutVersion, "DELETE FROM t", "violation snapshot version"),
        (OverwriteChangesId, OVERWRITE, "violation snapshot table-id"),
        (OverwriteDropsNotNull, OVERWRITE, "violation snapshot schema"),
        (OverwriteDropsPartitioning, OVERWRITE, "violation snapshot partitioning"),
        (OverwriteDropsProperties, OVERWRITE, "violation snapshot properties"),
        (DropsZeroSign, "UPDATE t SET x = CAST('-0.0' AS DOUBLE)", "divergence snapshot zero-sign"),
        (UnreadableAfterCheckpoint, "CHECKPOINT t", "violation snapshot unreadable"),
        (FilterSkipsLastRow, "SELECT * FROM t WHERE k = 2", "violation filtered-read rows"),
        (IgnoresProjection, "SELECT k FROM t", "violation read columns"),
        (ClampsVersions, "DELETE FROM t", "violation time-travel version"),
        (ClampsVersions, "SELECT * FROM t VERSION AS OF 99", "violation outcome future-version"),
        (VacuumIgnoresRetention, "DELETE FROM t; VACUUM t", "violation outcome fails"),
        (CommitsOverWinner, &format!("{RACE} UPDATE t SET k = 0"), "violation isolation no-serial-order"),
        (SparesAppends, &format!("{RACE} DELETE FROM t"), "divergence isolation commit-order"),
        (
            AlwaysConflicts,
            &format!("{RACE} INSERT INTO t VALUES (4, 4.0, 'd')"),
            "advisory isolation needless-conflict",
        ),
        (WriterKeepsOldRows, "OPEN a; a: DELETE FROM t", "violation writer-snapshot rows"),
        (PanicsOnOptimize, "OPTIMIZE t", "violation crash panic"),
        (CountsNoDeletes, "DELETE FROM t", "violation metrics rows-deleted"),
        (ForgetsConstraints, "ALTER TABLE t ADD CONSTRAINT c CHECK (k > 0)", "violation snapshot constraints"),
        (
            ForgetsTransactions,
            &"INSERT WITH TRANSACTION ('a', 1) INTO t VALUES (5, 5.0, 'e');".repeat(2),
            "violation snapshot rows",
        ),
        (RestoreKeepsDefinition, &format!("{FEED} RESTORE t VERSION AS OF 1"), "violation snapshot properties"),
        (FeedDropsDeletes, &format!("{FEED} DELETE FROM t"), "violation change-feed rows"),
        (FeedHasNoImages, &format!("{FEED} UPDATE t SET k = k + 5"), "violation change-feed images"),
        (FeedStartsEarly, &format!("{FEED} DELETE FROM t; {OVERWRITE}"), "violation change-feed version"),
        (HistoryOldestFirst, "DESCRIBE HISTORY t", "violation history order"),
        (StreamStartsOver, "STREAM t TO r; STREAM t TO r", "violation stream rows"),
        (CloneFollowsTable, "DEEP CLONE t AS c; DELETE FROM t", "violation clone rows"),
        (RewritesPartitions, "DELETE FROM t WHERE p = 'a'", "advisory layout partition-rewritten"),
        (
            IgnoresTargetSize,
            &format!("ALTER TABLE t SET TBLPROPERTIES ('delta.targetFileSize' = '2000'); {OVERWRITE}"),
            "advisory layout target-size",
        ),
        (RepeatsIdentities, "", "violation snapshot identity"),
    ];
    for (fault, steps, expected) in planted {
        let case = case(&format!("{} {steps}", if fault == RepeatsIdentities { IDENTITY } else { TABLE }));
        assert!(failures(None, &case).is_empty(), "{steps}");
        let named = |failure: &deltacheck_core::Failure| {
            format!("{} {} {}", failure.signature.severity, failure.signature.check, failure.signature.rule)
        };
        let seen: Vec<String> = failures(Some(fault), &case).iter().map(named).collect();
        assert!(seen.iter().any(|each| each == expected), "{fault:?}: {seen:?}");
    }
}

#[test]
fn a_read_that_a_check_made_up_becomes_a_step() {
    let appends: String = (1..9).map(|key| format!("INSERT OVERWRITE t VALUES ({key});")).collect();
    let failure = failures(Some(FilterSkipsLastRow), &case(&format!("CREATE TABLE t (k INT); {appends}"))).remove(0);
    let witness = failure.witness.unwrap();
    assert!(witness.steps.last().unwrap().to_string().starts_with("SELECT * FROM t WHERE k "));
    let replayed = Runner::new(&mut Toy::new(Some(FilterSkipsLastRow)), &Known::default()).execute(&witness, false);
    assert_eq!(replayed.unwrap().failures[0].signature, failure.signature);
}

#[test]
fn a_version_past_its_retention_may_be_gone() {
    let case =
        case(&format!("{TABLE} DELETE FROM t; VACUUM t RETAIN 0 HOURS UNCHECKED; SELECT * FROM t VERSION AS OF 1"));
    let run =
        Runner::new(&mut Toy::new(Some(VacuumIgnoresRetention)), &Known::default()).execute(&case, false).unwrap();
    assert_eq!((run.tally.0["select"].refused, run.failures.len()), (1, 0));
}

#[test]
fn a_right_engine_gives_no_finding() {
    let generator = Generator::new(Toy::default().info(), Profile::Default, Known::default());
    for case in (0..1500).map(|index| generator.case(7, index)) {
        let failures = failures(None, &case);
        assert!(failures.is_empty(), "{case}\n{failures:?}");
    }
}

struct WithoutDelete(Toy);

impl Engine for WithoutDelete {
    fn info(&self) -> EngineInfo {
        let mut info = self.0.info();
        info.capabilities.remove(&Capability::Delete);
        info
    }

    fn files(&self) -> Option<std::sync::Arc<dyn deltacheck_core::log::Storage>> {
        None
    }

    fn begin(&mut self) -> Result<(), EngineError> {
        self.0.begin()
    }

    fn open(&mut self, writer: &str) -> Result<(), EngineError> {
        self.0.open(writer)
    }

    fn write(
        &mut self,
        writer: Option<&str>,
        request: &deltacheck_core::model::Request,
    ) -> Result<deltacheck_core::Metrics, EngineError> {
        assert_ne!(request.name(), "delete");
        self.0.write(writer, request)
    }

    fn read(
        &mut self,
        source: deltacheck_core::Source<'_>,
        scan: &deltacheck_core::model::Scan,
    ) -> Result<deltacheck_core::Reading, EngineError> {
        self.0.read(source, scan)
    }
}

#[test]
fn a_step_that_the_engine_does_not_declare_is_skipped_and_counted() {
    let case = case(&format!("{TABLE} DELETE FROM t; UPDATE t SET k = 5"));
    let run = Runner::new(&mut WithoutDelete(Toy::default()), &Known::default()).execute(&case, true).unwrap();
    assert!(run.failures.is_empty());
    assert_eq!((run.tally.0["delete"].skipped, run.tally.0["update"].changed, run.tally.total().ran), (1, 1, 3));
}

#[test]
fn a_run_says_how_each_step_ended() {
    let results = |fault, steps: &str| {
        let run =
            Runner::new(&mut Toy::new(fault), &Known::default()).execute(&case(&format!("{TABLE} {steps}")), true);
        let word = |result: &StepResult| match result {
            StepResult::Refused { expected, .. } => format!("{expected:?}"),
            StepResult::Skipped { .. } => "Skipped".to_owned(),
            other => format!("{other:?}"),
        };
        run.unwrap().steps[2..].iter().map(word).collect::<Vec<_>>().join(" ")
    };
    let steps = "UPDATE t SET k = NULL; OPTIMIZE t ZORDER BY (p); other: DELETE FROM t; DELETE FROM t";
    assert_eq!(results(None, steps), "Required Allowed Skipped Done");
    assert_eq!(results(Some(RefusesUpdate), "UPDATE t SET k = 1; DELETE FROM t"), "Wrong Done");
    assert_eq!(results(Some(CountsNoDeletes), "DELETE FROM t; CHECKPOINT t"), "Failed Done");
    assert_eq!(results(Some(PanicsOnOptimize), "OPTIMIZE t; DELETE FROM t"), "Failed");
}
