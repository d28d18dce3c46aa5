//! Deletion vectors. An input is a bare bitmap, or else a descriptor as a line of JSON and then the file that it names.

use std::sync::{Arc, LazyLock};

use deltacheck_log::actions::{Add, DeletionVector, Protocol};
use deltacheck_log::build::{TableBuilder, metadata};
use deltacheck_log::formats::parse_deletion_vector;
use deltacheck_log::{MemoryStorage, Snapshot, Table};
use deltacheck_parsers::{Parsers, Rows};

use super::FILE;
use super::state::deleted_rows;
use crate::trial::{Trial, failure};

/// The UUID of zeros in Z85, and the file that it stands for.
const ID: &str = "00000000000000000000";
const PATH: &str = "deletion_vector_00000000-0000-0000-0000-000000000000.bin";

pub(crate) fn described(vector: &DeletionVector, file: &[u8]) -> Vec<u8> {
    [&serde_json::to_vec(vector).unwrap_or_default()[..], b"\n", file].concat()
}

fn descriptor(storage_type: &str, text: &str, offset: Option<i32>, size: usize, rows: u64) -> DeletionVector {
    let (storage_type, path_or_inline_dv) = (storage_type.to_owned(), text.to_owned());
    DeletionVector { storage_type, path_or_inline_dv, offset, size_in_bytes: size as i32, cardinality: rows as i64 }
}

/// The input for the first vector in a file.
pub(crate) fn of_file(file: &[u8]) -> Vec<u8> {
    let size = file.get(1..).and_then(<[u8]>::first_chunk).map_or(0, |length| u32::from_be_bytes(*length) as usize);
    let rows = parse_deletion_vector(file.get(5..).unwrap_or_default(), FILE).map_or(0, |rows| rows.len());
    described(&descriptor("u", ID, Some(1), size, rows), file)
}

pub(crate) fn deletion_vector<P: Parsers>(trial: &mut Trial, input: &[u8]) {
    let (line, file) = input.split_at(input.iter().position(|byte| *byte == b'\n').unwrap_or(input.len()));
    match serde_json::from_slice(line) {
        Ok(vector) => by_descriptor::<P>(trial, vector, file.get(1..).unwrap_or_default()),
        Err(_) => bitmap::<P>(trial, input),
    }
}

/// No fuzzer guesses a checksum, so the bitmap is given its frame here.
fn bitmap<P: Parsers>(trial: &mut Trial, bitmap: &[u8]) {
    let ours = trial.ours("parse_deletion_vector", || {
        parse_deletion_vector(bitmap, FILE).ok().map(|rows| Rows::new(rows.len(), rows.iter()))
    });
    let (ours, size) = (ours.flatten(), bitmap.len());
    let rows = ours.as_ref().map_or(0, |rows| rows.count);
    let mut padded = bitmap.to_vec();
    padded.resize(size.next_multiple_of(4), 0);
    compare::<P>(trial, ours.as_ref(), &descriptor("i", &z85::encode(padded), None, size, rows), &[]);
    let file = [&[1], &(size as u32).to_be_bytes()[..], bitmap, &crc32fast::hash(bitmap).to_be_bytes()].concat();
    compare::<P>(trial, ours.as_ref(), &descriptor("u", ID, Some(1), size, rows), &file);
}

fn by_descriptor<P: Parsers>(trial: &mut Trial, vector: DeletionVector, file: &[u8]) {
    static TABLE: LazyLock<(Arc<MemoryStorage>, Snapshot)> = LazyLock::new(|| {
        let files = TableBuilder::create(Protocol::legacy(1, 2), metadata(&[], &[], &[])).storage();
        (files.clone(), Table::open(files).and_then(|table| table.latest()).expect("the table is valid"))
    });
    let add = Add { deletion_vector: Some(Box::new(vector.clone())), ..Add::default() };
    let ours = trial.ours("deleted_rows", || {
        TABLE.0.put(PATH, file.to_vec(), 0);
        deleted_rows(&TABLE.1, &add).ok()
    });
    compare::<P>(trial, ours.flatten().as_ref(), &vector, file);
}

fn compare<P: Parsers>(trial: &mut Trial, ours: Option<&Rows>, vector: &DeletionVector, file: &[u8]) {
    let files = MemoryStorage::default();
    files.put(PATH, file.to_vec(), 0);
    let theirs = trial.theirs("DeletionVectorDescriptor::read", || P::deleted_rows(&files, vector));
    if let (Some(ours), Some(Ok(theirs))) = (ours, theirs)
        && *ours != theirs
    {
        let title = format!("{} misreads a deletion vector", trial.engine);
        trial.fail(failure("deletion-vector", "rows", &vector.storage_type, title).detail(trial.both(ours, theirs)));
    }
}
