//! Schemas, `_last_checkpoint`, and the names and paths of files.

use std::sync::{Arc, LazyLock};

use deltacheck_log::actions::Protocol;
use deltacheck_log::build::{TableBuilder, metadata};
use deltacheck_log::formats::{self, LastCheckpoint, parse_schema};
use deltacheck_log::{Column, Error, MemoryStorage, Snapshot, Table};
use deltacheck_model::Field;
use deltacheck_parsers::Parsers;

use super::{FILE, decoded};
use crate::trial::{Trial, failure};

pub(crate) fn schema_string<P: Parsers>(trial: &mut Trial, input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let fields = |columns: &[Column]| columns.iter().map(Column::field).collect::<Vec<Field>>();
    let read = |text: &str| parse_schema(text, FILE).ok().map(|columns| fields(&columns));
    let theirs = trial.theirs("schema", || P::schema(&text));
    let Some(Ok(columns)) = trial.ours("parse_schema", || parse_schema(&text, FILE)) else { return };
    let ours = Some(fields(&columns));
    if trial.ours("schema_string", || read(&formats::schema_string(&columns))).is_some_and(|again| again != ours) {
        trial.fail_ours(failure("schema", "round-trip", "", "deltacheck does not read back a schema that it writes"));
    }
    if let Some(theirs) = theirs.and_then(Result::ok).map(|written| read(&written)).filter(|theirs| *theirs != ours) {
        trial.fail(
            failure("schema", "fields", "schema", format!("{} misreads a schema", trial.engine))
                .detail(trial.both(ours, theirs)),
        );
    }
}

/// Whether a pointer can mislead a reader is for `mutated_log` to find.
pub(crate) fn last_checkpoint<P: Parsers>(trial: &mut Trial, pointer: &[u8]) {
    let ours = trial.ours("LastCheckpoint", || (LastCheckpoint::parse(pointer), LastCheckpoint::digest(pointer)));
    let theirs = trial.theirs("LastCheckpointHint", || P::checkpoint_version(pointer));
    if let (Some((Ok(ours), _)), Some(Ok(theirs))) = (ours, theirs)
        && ours.version != theirs
    {
        let title = format!("{} misreads the version in `_last_checkpoint`", trial.engine);
        trial.fail(failure("pointer", "version", "LastCheckpointHint", title).detail(trial.both(ours.version, theirs)));
    }
}

/// The input is both the name of a file in `_delta_log` and the path in an action.
pub(crate) fn log_names<P: Parsers>(trial: &mut Trial, input: &[u8]) {
    static SNAPSHOT: LazyLock<Snapshot> = LazyLock::new(|| {
        let table = TableBuilder::create(Protocol::legacy(1, 2), metadata(&[], &[], &[]));
        Table::open(table.storage()).and_then(|table| table.latest()).expect("the table is valid")
    });
    let name = String::from_utf8_lossy(input);
    trial.ours("resolve", || SNAPSHOT.resolve(&name));
    trial.theirs("to_uri", || P::file_uri(&decoded(&name)));
    trial.theirs("extract_version_from_filename", || P::version_in_name(&name));

    let ours = trial.ours("Table::open", || commit_version(&name)).flatten();
    let theirs = trial.theirs("ParsedLogPath", || P::commit_version(&name).ok()).flatten();
    // A store drops a slash at the end of a path, and the kernel lists no name that sorts before that of version 0.
    let is_listed = !name.contains('/') && *name >= *"0";
    if let Some((ours, theirs)) = ours.zip(theirs).filter(|(ours, theirs)| ours != theirs && is_listed) {
        let (rule, title) = match ours {
            Some(_) => ("commit-missed", format!("{} mistakes the name of a commit", trial.engine)),
            None => ("stray-read", format!("{} takes a stray file for a commit", trial.engine)),
        };
        let detail = format!("{name:?}\n{}", trial.both(ours, theirs));
        trial.fail(failure("file-name", rule, "ParsedLogPath", title).detail(detail));
    }
}

/// The version, if the file is a commit. `None` if our reader refuses a log that has such a file.
fn commit_version(name: &str) -> Option<Option<u64>> {
    let files = Arc::new(MemoryStorage::default());
    files.put(&format!("_delta_log/{name}"), "{}", 0);
    match Table::open(files) {
        Ok(table) => Some(Some(table.latest_version()).filter(|_| table.checkpoint_versions().next().is_none())),
        Err(Error::NoTable { .. }) => Some(None),
        Err(_) => None,
    }
}
