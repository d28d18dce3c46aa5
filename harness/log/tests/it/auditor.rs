//! Following a table as it is written.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use deltacheck_log::actions::Add;
use deltacheck_log::{Auditor, Error, FileInfo, Level, MemoryStorage, Storage, check};

use crate::tables::*;

/// The one rule that a single look at a table cannot show.
pub const NEEDS_TWO_LOOKS: &str = "log.never-overwritten";

/// Records which files are read, and fails on demand.
struct Watched {
    inner: Arc<MemoryStorage>,
    reads: Mutex<Vec<String>>,
    is_down: AtomicBool,
}

impl Watched {
    fn new(table: &TableBuilder) -> Arc<Self> {
        Arc::new(Self { inner: table.storage(), reads: Mutex::default(), is_down: AtomicBool::new(false) })
    }
}

impl Storage for Watched {
    fn root(&self) -> &str {
        self.inner.root()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<FileInfo>> {
        self.inner.list(folder)
    }

    fn size(&self, path: &str) -> io::Result<u64> {
        assert!(!path.contains("://"), "{path} is in another store");
        self.inner.size(path)
    }

    fn read(&self, path: &str, range: Range<u64>) -> io::Result<Bytes> {
        self.reads.lock().unwrap().push(path.to_owned());
        if self.is_down.load(Ordering::Relaxed) { Err(io::Error::other("down")) } else { self.inner.read(path, range) }
    }
}

fn news(auditor: &mut Auditor) -> Vec<&'static str> {
    rules_broken(&auditor.catch_up().unwrap())
}

fn following(table: &TableBuilder) -> Auditor {
    let mut auditor = Auditor::new(table.storage());
    assert!(news(&mut auditor).is_empty());
    auditor
}

#[test]
fn only_new_files_are_read() {
    let mut table = lived_in(&[], &[]);
    let storage = Watched::new(&table);
    let mut auditor = Auditor::new(storage.clone());
    assert_eq!(auditor.catch_up().unwrap().versions_checked, 4);
    storage.reads.lock().unwrap().clear();
    append(&mut table, "b.parquet", &ints(&[4]));
    assert_eq!(auditor.catch_up().unwrap().versions_checked, 1);
    assert_eq!((auditor.version(), auditor.rows().unwrap()), (Some(4), ints(&[2, 3, 4])));
    assert_eq!(auditor.snapshot().unwrap().timestamp(), Some(table.now));
    assert_eq!(*storage.reads.lock().unwrap(), [TableBuilder::commit_path(4), "b.parquet".to_owned()]);
}

#[test]
fn a_breach_names_its_place_and_is_reported_once() {
    let mut table = plain();
    let mut auditor = following(&table);
    table.commit([txn("a", 1), Add { size: Some(1), ..table.data_file("a.parquet", &ints(&[1])) }.into()]);
    let [breach] = &auditor.catch_up().unwrap().breaches[..] else { panic!("one breach") };
    assert_eq!((breach.rule, breach.level, breach.version, breach.line), ("file.size", Level::Must, Some(1), Some(2)));
    assert!(breach.file == TableBuilder::commit_path(1) && breach.message.starts_with("a.parquet: "), "{breach}");
    assert!(news(&mut auditor).is_empty());
}

#[test]
fn a_live_file_that_vanishes_is_noticed() {
    let table = lived_in(&[], &[]);
    let mut auditor = following(&table);
    table.storage().delete("old.parquet");
    assert!(news(&mut auditor).is_empty());
    table.storage().delete("a.parquet");
    assert_eq!(news(&mut auditor), ["file.live-exists"]);
    assert!(matches!(auditor.rows(), Err(Error::Missing { .. })));
}

#[test]
fn a_late_checkpoint_is_held_to_its_own_version() {
    let mut table = lived_in(&[], &[]);
    let at_three = table.reconciled();
    append(&mut table, "b.parquet", &ints(&[4]));
    let mut auditor = following(&table);
    table.write_checkpoint(3, CheckpointKind::Classic, &at_three);
    assert!(news(&mut auditor).is_empty());
    table.write_checkpoint(3, CheckpointKind::Classic, &table.reconciled());
    assert_eq!(news(&mut auditor), ["checkpoint.live-files"]);
}

#[test]
fn a_cleanup_that_takes_too_much_is_noticed() {
    let table = lived_in(&[], &[]);
    let mut auditor = following(&table);
    table.storage().delete(&TableBuilder::commit_path(0));
    assert_eq!(news(&mut auditor), ["log.contiguous"]);
}

#[test]
fn a_commit_that_is_replaced_or_withdrawn_is_noticed() {
    let table = lived_in(&[], &[]);
    let mut auditor = following(&table);
    table.put(&TableBuilder::commit_path(1), "{}");
    assert_eq!(news(&mut auditor), [NEEDS_TWO_LOOKS]);
    table.storage().delete(&TableBuilder::commit_path(3));
    assert_eq!(news(&mut auditor), [NEEDS_TWO_LOOKS]);
}

#[test]
fn a_torn_commit_stops_the_audit_and_the_rows() {
    let table = lived_in(&[], &[]);
    let mut auditor = following(&table);
    table.put(&TableBuilder::commit_path(4), "{\"add\":");
    let report = auditor.catch_up().unwrap();
    assert_eq!((rules_broken(&report), report.version), (vec!["action.well-formed"], Some(3)));
    assert!(report.stopped.is_some() && matches!(auditor.rows(), Err(Error::Invalid(_))));
    assert!(news(&mut auditor).is_empty());
}

#[test]
fn no_table_and_a_storage_failure_are_errors_that_pass() {
    assert!(matches!(check(TableBuilder::default().storage()), Err(Error::NoTable { .. })));
    let storage = Watched::new(&lived_in(&[], &[]));
    let mut auditor = Auditor::new(storage.clone());
    storage.is_down.store(true, Ordering::Relaxed);
    assert!(matches!(auditor.catch_up(), Err(Error::Storage { .. })));
    storage.is_down.store(false, Ordering::Relaxed);
    assert_eq!((news(&mut auditor), auditor.version()), (Vec::new(), Some(3)));
}

#[test]
fn another_store_is_never_asked() {
    for path in ["s3://bucket/a.parquet", "memory://host/table/a.parquet", "//host/a.parquet", "file:///a.parquet"] {
        let table = plain();
        let add = Add { path: path.to_owned(), ..table.data_file("a.parquet", &ints(&[1])) };
        let table = then(table, [add.into()]);
        let report = check(Watched::new(&table)).unwrap();
        assert!(
            report.breaches.is_empty() && report.not_checked[0].reason.contains("outside the table's own store"),
            "{report:?}"
        );
        assert!(matches!(latest(&table).unwrap().rows(), Err(Error::NotRead { .. })));
    }
}

#[test]
fn a_flood_of_breaches_is_counted() {
    let table = plain();
    let add = table.data_file("a.parquet", &ints(&[1]));
    let report =
        report(&then(table, (0..130).map(|index| Add { path: format!("{index}.parquet"), ..add.clone() }.into())));
    assert_eq!((report.violations().count(), report.more_breaches["file.live-exists"]), (100, 30));
}
