//! Works out the right answer to a read of a given table, and has a worker's engines read a copy of it.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use deltacheck_adapters::rows_in_file;
use deltacheck_core::{Engine, Rows, Run, RunError, TableRead, TableVerdict};
use deltacheck_log::{LocalStorage, Table, TimeZone};
use deltacheck_model::sql::parse_expr;
use deltacheck_model::{Definition, FloatOrder, Query, Row, RowDiff, Schema, same_name};
use tempfile::TempDir;

use super::corpus::{Expected, TableTest};

/// Its rows are compared in memory.
const MOST_BYTES: u64 = 64 << 20;
const MOST_DEPTH: usize = 64;

type Cause = Box<dyn std::error::Error>;

/// The error says why the read cannot be judged.
pub(crate) fn prepare(test: &TableTest) -> Result<TableRead, Cause> {
    let mut bytes = 0;
    each_file(&test.folder, Path::new(""), &mut |file| {
        fs::metadata(test.folder.join(file)).map(|own| bytes += own.len())
    })?;
    if bytes > MOST_BYTES {
        return Err(format!("it is larger than {} MiB", MOST_BYTES >> 20).into());
    }
    let utc = "UTC".parse::<TimeZone>().map_err(|error| error.to_string())?;
    let table = Table::open(Arc::new(LocalStorage::new(&test.folder)?)).map(|table| table.with_time_zone(utc));
    let snapshot = table.and_then(|table| table.snapshot(test.version.unwrap_or_else(|| table.latest_version())));
    let snapshot = match (&test.expected, snapshot) {
        (Expected::Unknown(cause), _) => return Err(cause.as_str().into()),
        (Expected::Refusal, Err(_)) => return Ok(TableRead { version: test.version, ..TableRead::default() }),
        (_, snapshot) => snapshot?,
    };

    let schema = snapshot.schema().clone();
    let rows = if matches!(test.expected, Expected::Refusal) { Vec::new() } else { snapshot.rows()? };
    let definition = Definition { schema: schema.clone(), ..Definition::default() };
    let model = deltacheck_model::Table { definition, rows, ..Default::default() };
    let whole = Query { columns: test.columns.clone(), ..Query::default() };
    let query = Query { predicate: test.predicate.as_deref().map(parse_expr).transpose()?, ..whole.clone() };
    let (selected, all) = (model.select(&query, FloatOrder::default())?, model.select(&whole, FloatOrder::default())?);

    let columns = selected.request.columns.clone().unwrap_or_else(|| schema.names());
    let expected = match &test.expected {
        Expected::Refusal => None,
        Expected::Files(files) => {
            let each = files.iter().map(|file| rows_of(file, &schema, &columns));
            Some(each.collect::<Result<Vec<_>, _>>()?.concat())
        }
        _ => Some(selected.outcomes.reference().ok_or("the model refuses the read")?.clone()),
    };
    let unmatched = expected.as_ref().zip(all.outcomes.reference()).filter(|_| test.predicate.is_some());
    Ok(TableRead {
        version: test.version,
        scan: selected.request,
        unmatched: unmatched.map(|(matched, all)| RowDiff::between(matched, all).unexpected).unwrap_or_default(),
        expected: expected.map(|rows| Rows { columns, rows }),
        protocol: Some(snapshot.protocol().clone()),
        schema,
        partition_by: snapshot.metadata().partition_columns.clone().unwrap_or_default(),
    })
}

/// With their values in the order of `columns`.
fn rows_of(file: &Path, schema: &Schema, columns: &[String]) -> Result<Vec<Row>, Cause> {
    let bad = |cause: String| format!("{}: {cause}", file.display());
    let own = rows_in_file(fs::File::open(file)?, schema).map_err(bad)?;
    let place = |name: &String| {
        own.columns.iter().position(|own| same_name(own, name)).ok_or_else(|| bad(format!("it has no column `{name}`")))
    };
    let places = columns.iter().map(place).collect::<Result<Vec<_>, _>>()?;
    Ok(own.rows.iter().map(|row| places.iter().map(|place| row[*place].clone()).collect()).collect())
}

/// Visits each by its path from `root`.
fn each_file(root: &Path, below: &Path, visit: &mut dyn FnMut(&Path) -> io::Result<()>) -> io::Result<()> {
    if below.components().count() > MOST_DEPTH {
        return Err(io::Error::other("its folders are nested too deeply"));
    }
    for entry in fs::read_dir(root.join(below))? {
        let path = below.join(entry?.file_name());
        if root.join(&path).is_dir() {
            each_file(root, &path, visit)?;
        } else if root.join(&path).is_file() {
            visit(&path)?;
        }
    }
    Ok(())
}

/// The first of `engines` is the writer. The copy goes below `scratch`.
pub(crate) fn read_with_each(
    test: &TableTest,
    engines: Vec<&mut Box<dyn Engine>>,
    scratch: &Path,
) -> Result<Run, RunError> {
    let failed = |cause: &dyn std::fmt::Display| RunError(format!("cannot read {}: {cause}", test.folder.display()));
    let read = prepare(test).map_err(|cause| failed(&cause))?;
    let copy = TempDir::with_prefix_in("table-", scratch).map_err(|error| failed(&error))?;
    let mut copy_file = |file: &Path| {
        let to = copy.path().join(file);
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(test.folder.join(file), to).map(drop)
    };
    each_file(&test.folder, Path::new(""), &mut copy_file).map_err(|error| failed(&error))?;

    let mut run = Run::default();
    for (place, engine) in engines.into_iter().enumerate() {
        let info = engine.info();
        let reader = (place > 0).then(|| format!("{}@{}", info.name, info.version));
        let tally = if reader.is_some() { &mut run.readers } else { &mut run.tally };
        let counts = tally.0.entry(reader.clone().unwrap_or_else(|| "select".to_owned())).or_default();
        match read.judge(engine.as_mut(), copy.path())? {
            TableVerdict::Unsupported => counts.skipped += 1,
            TableVerdict::Passes => counts.ran += 1,
            TableVerdict::Fails(mut failure) => {
                counts.ran += 1;
                failure.signature.reader = reader;
                run.failures.push(*failure);
            }
        }
    }
    Ok(run)
}
