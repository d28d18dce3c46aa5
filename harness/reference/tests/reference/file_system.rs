//! A file system that ignores letter case is never taken for a bug of the engine. Links stand in for one.
#![cfg(target_os = "linux")]

use std::os::unix::fs::symlink;
use std::sync::Arc;

use deltacheck_core::log::Storage;
use deltacheck_core::log::scratch::Scratch;
use deltacheck_core::model::{Request, Scan};
use deltacheck_core::{
    Case, Engine, EngineError, EngineInfo, ErrorClass, Executor, Known, Metrics, Reading, Run, Runner, Source,
};
use deltacheck_reference::{Mutant, Reference};
use tempfile::TempDir;

const TABLE: &str = "CREATE TABLE t (k INT, p STRING) PARTITIONED BY (p);";
/// Each other name of a folder, and its own. deltacheck learns from the first that letter case is ignored.
const LINKS: [(&str, &str); 2] = [("_DELTA_LOG", "_delta_log"), ("p=A", "p=a")];

struct Linked {
    inner: Reference,
    folder: TempDir,
    /// Its answer to every write.
    error: Option<&'static str>,
}

impl Linked {
    fn new(inner: Reference, links: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (other, own) in links {
            std::fs::create_dir_all(folder.path().join(own)).unwrap();
            symlink(own, folder.path().join(other)).unwrap();
        }
        Self { inner, folder, error: None }
    }

    fn run(mut self, case: &str) -> Run {
        Runner::new(&mut self, &Known::default()).execute(&case.parse::<Case>().unwrap(), true).unwrap()
    }
}

impl Engine for Linked {
    fn info(&self) -> EngineInfo {
        self.inner.info()
    }

    fn begin(&mut self) -> Result<(), EngineError> {
        self.inner.attach(self.folder.path())
    }

    fn open(&mut self, writer: &str) -> Result<(), EngineError> {
        self.inner.open(writer)
    }

    fn write(&mut self, writer: Option<&str>, request: &Request) -> Result<Metrics, EngineError> {
        self.error.map_or_else(|| self.inner.write(writer, request), |it| Err(EngineError::new(ErrorClass::Other, it)))
    }

    fn read(&mut self, source: Source<'_>, scan: &Scan) -> Result<Reading, EngineError> {
        self.inner.read(source, scan)
    }

    fn files(&self) -> Option<Arc<dyn Storage>> {
        self.inner.files()
    }

    fn scratch(&self) -> Option<Arc<dyn Scratch>> {
        self.inner.scratch()
    }

    fn refresh(&mut self) -> Result<(), EngineError> {
        self.inner.refresh()
    }
}

#[test]
fn partitions_that_share_a_folder_end_the_case_and_are_no_finding() {
    let vacuum = "VACUUM t RETAIN 0 HOURS UNCHECKED";
    for case in [
        format!("{TABLE} INSERT INTO t VALUES (1, 'a'), (2, 'A'); {vacuum}"),
        // The model has no twin here, as if a refused write had left its folder.
        format!("{TABLE} INSERT INTO t VALUES (2, 'A'); {vacuum}"),
        "CREATE TABLE t (k INT, p STRING) USING PARQUET PARTITIONED BY (p) AS VALUES (1, 'a'), (2, 'A');
         CONVERT TO DELTA t PARTITIONED BY (p STRING)"
            .to_owned(),
    ] {
        let apart = Linked::new(Reference::in_memory(), &[]).run(&case);
        assert!(apart.failures.is_empty() && apart.skipped().next().is_none(), "{case}: {apart:?}");
        let unnoticed = Linked::new(Reference::in_memory(), &LINKS[1..]).run(&case);
        assert!(!unnoticed.failures.is_empty(), "{case}");

        let run = Linked::new(Reference::in_memory(), &LINKS).run(&case);
        assert!(run.failures.is_empty(), "{case}: {:?}", run.failures);
        assert!(
            run.skipped().any(|(_, why)| why.contains("ignores letter case, and takes \"p=A\"")),
            "{case}: {run:?}"
        );
    }
}

#[test]
fn a_bug_still_shows_where_no_folder_is_shared() {
    let mutant = Reference::in_memory().with_mutant(Mutant::named("delete-takes-null").unwrap());
    let case = format!("{TABLE} INSERT INTO t VALUES (1, 'a'), (NULL, 'B'); DELETE FROM t WHERE k = 1");
    assert_eq!(Linked::new(mutant, &LINKS).run(&case).failures[0].signature.rule, "rows");
}

#[test]
fn a_name_that_the_file_system_refuses_is_no_finding() {
    let failures =
        |error| Linked { error: Some(error), ..Linked::new(Reference::in_memory(), &[]) }.run(TABLE).failures;
    assert!(failures("Unable to create dir: Illegal byte sequence (os error 92)").is_empty());
    assert_eq!(failures("Unable to create dir").len(), 1);
}
