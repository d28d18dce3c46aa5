//! The engine reads from the files what our own reader does. The files are right by now, so any fault is the reader's.

use super::definition::difference;
use super::rows::{Seen, rows_of};
use super::snapshot::{CHECK, differs, wrong_definition};
use super::{Check, Stop, Trial, Written};
use crate::engine::{EngineError, Reading};
use crate::failure::{Blame, Failure};
use crate::losses::forgive;

pub(super) struct OwnRead;

impl Check for OwnRead {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop> {
        let (Some(read), Some(Ok(files))) = (&written.own_read, &written.after) else { return Ok(()) };
        compare(trial, files, read, &written.keyword())
            .map_or(Ok(()), |failure| Err(failure.blame(Blame::Reader).into()))
    }
}

pub(super) fn compare(
    trial: &Trial<'_>,
    files: &Reading,
    read: &Result<Reading, EngineError>,
    keyword: &str,
) -> Option<Failure> {
    let by = format!("A read after {keyword}");
    let read = match read {
        Ok(read) => read,
        Err(_) if trial.may_refuse(files.version) => return None,
        Err(error) => return Some(Failure::new(CHECK, "unreadable", format!("{by} fails")).error(&error.message)),
    };
    if read.version != files.version {
        return Some(differs("version", format!("{by} gives the wrong version"), files.version, read.version));
    }
    if read.table_id != files.table_id {
        return Some(differs("table-id", format!("{by} gives the wrong id"), &files.table_id, &read.table_id));
    }
    let part = difference(&files.definition, &files.definition, &read.definition);
    part.map(|part| wrong_definition(part, &files.definition, read, &by)).or_else(|| {
        match rows_of(CHECK, read, &files.columns) {
            Ok(rows) => {
                let rows = forgive(&trial.info.losses, rows, &files.rows, &[]);
                Seen { check: CHECK, by: &by, version: read.version, names: &files.columns, rows: &rows }
                    .against(&files.rows)
            }
            Err(failure) => Some(*failure),
        }
    })
}
