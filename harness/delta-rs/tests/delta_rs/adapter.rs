//! The real engine under the harness, with faults planted between the two.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use deltacheck_core::log::Storage;
use deltacheck_core::model::{Request, Scan};
use deltacheck_core::{
    Case, Engine, EngineError, EngineInfo, Executor, Facts, Known, Metrics, Reading, Runner, Source,
};
use deltacheck_delta_rs::{DeltaRs, Store};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    WriterDropsRow,
    ReaderDropsRow,
    FilterDropsRow,
    /// The engine's reads make up for it, so only the files show it.
    WriterDropsRowAndHidesIt,
    LogHas(&'static str, &'static str),
    DeletesFirstCommit,
}

struct Faulty {
    engine: DeltaRs,
    fault: Fault,
    parent: PathBuf,
    hidden: Vec<deltacheck_core::model::Row>,
}

impl Faulty {
    fn commit(&self, version: u64) -> PathBuf {
        std::fs::read_dir(&self.parent)
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path()
            .join(format!("_delta_log/{version:020}.json"))
    }
}

impl Engine for Faulty {
    fn info(&self) -> EngineInfo {
        self.engine.info()
    }

    fn begin(&mut self) -> Result<(), EngineError> {
        self.engine.begin()
    }

    fn open(&mut self, writer: &str) -> Result<(), EngineError> {
        self.engine.open(writer)
    }

    fn write(&mut self, writer: Option<&str>, request: &Request) -> Result<Metrics, EngineError> {
        let mut request = request.clone();
        if let (Request::Append(batch), Fault::WriterDropsRow | Fault::WriterDropsRowAndHidesIt) =
            (&mut request, self.fault)
        {
            self.hidden.extend(batch.rows.pop());
        }
        self.engine.write(writer, &request)?;
        match (request, self.fault) {
            (Request::Append(_), Fault::LogHas(right, wrong)) => {
                let commit = std::fs::read_to_string(self.commit(1)).unwrap();
                assert!(commit.contains(right), "{commit}");
                std::fs::write(self.commit(1), commit.replace(right, wrong)).unwrap();
            }
            (Request::Checkpoint, Fault::DeletesFirstCommit) => std::fs::remove_file(self.commit(0)).unwrap(),
            _ => {}
        }
        Ok(Metrics::default())
    }

    fn read(&mut self, source: Source<'_>, scan: &Scan) -> Result<Reading, EngineError> {
        let mut reading = self.engine.read(source, scan)?;
        match self.fault {
            Fault::ReaderDropsRow => drop(reading.rows.pop()),
            Fault::FilterDropsRow if scan.predicate.is_some() => drop(reading.rows.pop()),
            Fault::WriterDropsRowAndHidesIt => reading.rows.extend(self.hidden.clone()),
            _ => {}
        }
        Ok(reading)
    }

    fn files(&self) -> Option<Arc<dyn Storage>> {
        self.engine.files()
    }
}

fn failures(engine: &mut dyn Engine, sql: &str) -> Vec<String> {
    let run =
        Runner::new(engine, &Known::default()).execute(&Case::from_bytes(sql.as_bytes()).unwrap(), false).unwrap();
    assert_eq!(run.skipped().next(), None);
    let named = |failure: deltacheck_core::Failure| {
        format!("{} {} {:?}", failure.signature.check, failure.signature.rule, failure.blame)
    };
    run.failures.into_iter().map(named).collect()
}

#[test]
fn three_views_give_the_blame() {
    let sql = "CREATE TABLE t (k INT); INSERT INTO t VALUES (1), (2); CHECKPOINT t;
        SELECT * FROM t WHERE k = 1; SELECT * FROM t VERSION AS OF 0";
    for (fault, expected) in [
        (Fault::None, None),
        (Fault::WriterDropsRow, Some("snapshot rows Writer")),
        (Fault::WriterDropsRowAndHidesIt, Some("snapshot rows Writer")),
        (Fault::ReaderDropsRow, Some("snapshot rows Reader")),
        (Fault::FilterDropsRow, Some("filtered-read rows Reader")),
        (
            Fault::LogHas(r#"\"maxValues\":{\"k\":2}"#, r#"\"maxValues\":{\"k\":1}"#),
            Some("protocol stats.bounds-hold Writer"),
        ),
        (Fault::DeletesFirstCommit, Some("outcome fails Writer")),
    ] {
        let parent = tempfile::tempdir().unwrap();
        let engine = DeltaRs::new(Store::Folder(parent.path().to_owned())).unwrap();
        let mut faulty = Faulty { engine, fault, parent: parent.path().to_owned(), hidden: Vec::new() };
        assert_eq!(failures(&mut faulty, sql).first().map(String::as_str), expected, "{fault:?}");
    }
}

#[test]
fn names_and_values_reach_the_engine_as_text() {
    let sql = r#"CREATE TABLE t (`a" OR true --` STRING, `t.x` INT);
        INSERT INTO t VALUES ('\' OR true --', 1), ('\\', 2), ('b', 3), ('\'\'', 4);
        UPDATE t SET `t.x` = 0 WHERE `a" OR true --` = '\' OR true --';
        DELETE FROM t WHERE `a" OR true --` IN ('\\', '\'\'');
        SELECT `t.x` FROM t WHERE `a" OR true --` <> 'b'"#;
    assert_eq!(failures(&mut DeltaRs::new(Store::Memory).unwrap(), sql), [""; 0]);
}

#[test]
fn the_declared_version_is_the_linked_one() {
    let lock = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../Cargo.lock")).unwrap();
    let version = DeltaRs::new(Store::Memory).unwrap().info().version;
    assert!(lock.contains(&format!("name = \"deltalake\"\nversion = \"{version}\"")));
}

#[test]
fn a_read_of_what_a_known_bug_has_spoilt_is_no_second_finding() {
    let case: Case = "CREATE TABLE t (a INT) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
        INSERT INTO t VALUES (0), (1); UPDATE t SET a = 0; SELECT * FROM table_changes('t', 2);"
        .parse()
        .unwrap();
    let shipped = Known::parse(include_str!("../../../../specs/known/delta-rs.toml")).unwrap();
    let run = Runner::new(&mut DeltaRs::new(Store::Memory).unwrap(), &shipped).execute(&case, false).unwrap();
    let reads = |known: &Known| {
        run.findings(&case, known).iter().filter(|finding| finding.failure.signature.check == "change-feed").count()
    };
    assert_eq!((reads(&Known::default()), reads(&shipped)), (1, 0));
}

#[test]
fn a_known_bug_is_known_in_each_way_that_it_shows() {
    let shipped = Known::parse(include_str!("../../../../specs/known/delta-rs.toml")).unwrap();
    let rows = "INSERT INTO t VALUES (CAST('NaN' AS DOUBLE)), (1.0D)";
    let delete = "DELETE FROM t WHERE a < 2.0D";
    let feed = "TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')";
    let race = "BEGIN RACE; w: DELETE FROM t WHERE a < 5.5; END RACE";
    let kept = "TBLPROPERTIES ('delta.deletedFileRetentionDuration' = '30 days')";
    let vacuum = "DELETE FROM t; ADVANCE CLOCK 10 DAYS; BEGIN RACE; w: VACUUM t FULL; END RACE";
    let in_a_race = |step: &str| format!("(a INT); BEGIN RACE; w: {step}; END RACE");
    let variant = "INSERT WITH SCHEMA EVOLUTION OVERWRITE t (b, a) VALUES (CAST(NULL AS VARIANT), 0)";
    let ntz = "MERGE WITH SCHEMA EVOLUTION INTO t USING (VALUES (0, TIMESTAMP_NTZ '2000-01-01 00:00:00')) AS s (a, b)
        ON false WHEN NOT MATCHED THEN INSERT *";
    let zero = "INSERT INTO t (a) VALUES (CAST('-0.0' AS DOUBLE))";
    let is_listed = "a IN (0, 1, 2, 3)";
    for (rest, rule) in [
        (in_a_race(variant), "schema"),
        (in_a_race(ntz), "protocol.covers-schema"),
        (format!("(a DOUBLE, b BOOLEAN GENERATED ALWAYS AS ({is_listed})); {zero}"), "rows"),
        (format!("(a DOUBLE); ALTER TABLE t ADD CONSTRAINT c CHECK ({is_listed}); {zero}"), "fails"),
        (format!("(a DOUBLE); ALTER TABLE t ADD CONSTRAINT c CHECK (NOT {is_listed}); {zero}"), "constraint"),
        (format!("(a DOUBLE) {feed}; {rows}; {delete}"), "cdf.matches-rows"),
        (format!("(a DOUBLE); {rows}; OPEN w; INSERT INTO t VALUES (7.0D); w: {delete}"), "no-serial-order"),
        (format!("(a BIGINT); INSERT INTO t VALUES (5); {race}"), "write-lost"),
        (format!("(a DOUBLE) {kept}; {rows}; {vacuum}"), "version-lost"),
    ] {
        let case: Case = format!("CREATE TABLE t {rest}").parse().unwrap();
        let run = Runner::new(&mut DeltaRs::new(Store::Memory).unwrap(), &shipped).execute(&case, false).unwrap();
        let unexplained = |known: &Known| {
            let findings = run.findings(&case, known).into_iter().filter(|it| known.suspects(&it.failure).is_empty());
            findings.map(|it| it.failure.signature.rule).collect::<Vec<_>>()
        };
        assert!(unexplained(&Known::default()).contains(&rule.to_owned()), "{rule}");
        assert_eq!(unexplained(&shipped), [""; 0]);
    }
}

#[test]
fn the_loser_of_a_race_may_commit_with_an_earlier_time() {
    let sql = "CREATE TABLE t (a INT); INSERT INTO t VALUES (0); INSERT INTO t VALUES (0);
        BEGIN RACE; a: OPTIMIZE t; b: ALTER TABLE t ADD COLUMNS (b INT); END RACE RUN b UP TO WRITING A COMMIT;
        DESCRIBE HISTORY t";
    assert_eq!(failures(&mut DeltaRs::new(Store::Memory).unwrap(), sql), [""; 0]);
}

#[test]
fn every_declared_form_is_carried_out() {
    let mut engine = DeltaRs::new(Store::Memory).unwrap();
    let statements = [
        ("append", "INSERT INTO t VALUES (4, 'a'), (5, 'b'), (6, 'a')"),
        ("overwrite", "INSERT OVERWRITE t VALUES (4, 'a'), (5, 'b')"),
        ("merge", "MERGE INTO t USING (VALUES (1, 'c')) AS s (k, p) ON t.k = s.k WHEN MATCHED THEN UPDATE SET *"),
        ("delete", "DELETE FROM t WHERE k = 1"),
        ("optimize", "OPTIMIZE t"),
        ("checkpoint", "CHECKPOINT t"),
        ("set-properties", "ALTER TABLE t SET TBLPROPERTIES ('team' = 'a')"),
        ("select", "SELECT k FROM t"),
        ("history", "DESCRIBE HISTORY t"),
    ];
    let table = "CREATE TABLE t (k INT, p STRING) PARTITIONED BY (p);
        INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'a'); INSERT INTO t VALUES (0, 'a')";
    for form in engine.info().forms {
        let suited: Vec<_> = statements.iter().filter(|(kind, _)| form.steps.iter().any(|own| own == kind)).collect();
        assert!(!suited.is_empty(), "{form:?}");
        for (value, (_, statement)) in form.values.iter().zip(suited.iter().cycle()) {
            let sql = format!("{table}; {statement} WITH FORM ({} = '{value}')", form.option);
            assert_eq!(failures(&mut engine, &sql), [""; 0], "{sql}");
        }
    }
}

#[test]
fn a_conflict_is_told_through_sql_too() {
    let sql = "CREATE TABLE t (a INT); OPEN w; ALTER TABLE t ADD COLUMNS (b INT);
        w: INSERT OVERWRITE t VALUES (1) WITH FORM (via = 'sql')";
    assert_eq!(failures(&mut DeltaRs::new(Store::Memory).unwrap(), sql), [""; 0]);
}

#[test]
fn a_step_that_a_rival_makes_invalid_shows_as_it_would_outside_a_race() {
    let sql = "CREATE TABLE t (a INT);
        BEGIN RACE; a: ALTER TABLE t ADD COLUMNS (b INT); b: ALTER TABLE t ADD COLUMNS (b INT);
        END RACE RUN b UP TO LISTING THE LOG RUN a";
    let mut engine = DeltaRs::new(Store::Memory).unwrap();
    assert_eq!(failures(&mut engine, sql), ["outcome duplicate-column Writer"]);
    let facts = Facts::of(&sql.parse().unwrap(), engine.info().float_order).unwrap();
    assert!(facts.last().unwrap().actors[1].step.contains("refusal:duplicate-column"));
}

#[test]
fn a_log_that_changes_behind_the_engine_is_loaded_again() {
    let mut engine = DeltaRs::new(Store::Memory).unwrap();
    assert_eq!(failures(&mut engine, "CREATE TABLE t (k INT); INSERT INTO t VALUES (1)"), [""; 0]);
    assert_eq!(engine.read(Source::Latest, &Scan::default()).unwrap().rows.len(), 1);
    let commit = format!("_delta_log/{:020}.json", 1);
    engine.scratch().unwrap().replace(&commit, r#"{"commitInfo":{}}"#.into(), 0).unwrap();
    assert_eq!(engine.read(Source::Latest, &Scan::default()).unwrap().rows.len(), 0);
}
