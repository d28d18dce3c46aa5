//! A Python script: its imports, its table, its steps and its assertion.

mod deltalake;
mod files;
mod filter;
mod forms;
mod literal;
mod readers;
mod spark;
mod trino;

use deltacheck_model::{Call as StoreCall, DataType, Field, Row, StoreFault, Value};

use crate::bug::TableFile;
use crate::calls::{Call, Move, Range, Read, Write};
use crate::ending::{Check, Count, Ending, Rows};
use crate::error::Result;
use crate::plan::Plan;
use crate::race::Interruption;
use crate::target::Package;
use crate::text::{FOLDER, indented, joined, lacks, used, with_value};
pub(crate) use forms::spells;
use literal::{Maps, records, text, texts, tuple, value};

const FLAKY_S3: &str = include_str!("../../helpers/flaky_s3.py");

const STANDARD: [(&str, &str); 16] = [
    ("json.", "import json"),
    ("multiprocessing.", "import multiprocessing"),
    ("os.", "import os"),
    ("re.", "import re"),
    ("tempfile.", "import tempfile"),
    ("time.", "import time"),
    ("Counter(", "from collections import Counter"),
    ("suppress(", "from contextlib import suppress"),
    ("date(", "from datetime import date"),
    ("datetime", "from datetime import datetime"),
    ("timezone.", "from datetime import timezone"),
    ("Decimal", "from decimal import Decimal"),
    ("ThreadingHTTPServer(", "from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer"),
    ("Path(", "from pathlib import Path"),
    ("unquote(", "from urllib.parse import unquote"),
    ("urlsplit(", "from urllib.parse import parse_qsl, urlsplit"),
];

const INSTALLED: [(&str, &str); 7] = [
    ("chdb.", "import chdb"),
    ("duckdb.", "import duckdb"),
    ("pl.", "import polars as pl"),
    ("pa.", "import pyarrow as pa"),
    ("pc.", "import pyarrow.compute as pc"),
    ("pq.", "import pyarrow.parquet as pq"),
    ("trino.", "import trino"),
];

const OF_DELTALAKE: [(&str, &str); 13] = [
    ("BloomFilterProperties(", "from deltalake import BloomFilterProperties"),
    ("ColumnProperties(", "from deltalake import ColumnProperties"),
    ("CommitProperties(", "from deltalake import CommitProperties"),
    ("DeltaTable", "from deltalake import DeltaTable"),
    ("Field", "from deltalake import Field"),
    ("PostCommitHookProperties(", "from deltalake import PostCommitHookProperties"),
    ("QueryBuilder(", "from deltalake import QueryBuilder"),
    ("Schema(", "from deltalake import Schema"),
    ("Transaction(", "from deltalake import Transaction"),
    ("WriterProperties(", "from deltalake import WriterProperties"),
    ("convert_to_deltalake(", "from deltalake import convert_to_deltalake"),
    ("write_deltalake(", "from deltalake import write_deltalake"),
    ("CommitFailedError", "from deltalake.exceptions import CommitFailedError"),
];

const OF_SPARK: [(&str, &str); 5] = [
    ("DeltaTable.", "from delta import DeltaTable"),
    ("configure_spark_with_delta_pip(", "from delta import configure_spark_with_delta_pip"),
    ("SparkConnectServer(", "from pysail.spark import SparkConnectServer"),
    ("SparkSession.", "from pyspark.sql import SparkSession"),
    ("StructField.", "from pyspark.sql.types import StructField"),
];

/// The kinds of API among the packages.
#[derive(PartialEq)]
enum Family {
    Deltalake,
    Spark,
    Trino,
    Reader,
}

impl Package {
    fn family(self) -> Family {
        match self {
            Self::Deltalake | Self::DeltalakePyarrow => Family::Deltalake,
            Self::Spark | Self::Sail => Family::Spark,
            Self::Trino => Family::Trino,
            Self::Polars | Self::Daft | Self::DuckDb | Self::ChDb => Family::Reader,
        }
    }

    fn write(self, write: &Write) -> Result<String> {
        match self.family() {
            Family::Deltalake => deltalake::write(write),
            Family::Spark => spark::write(self, write),
            Family::Trino => trino::write(write),
            Family::Reader => readers::write(self, write),
        }
    }

    /// Yields a table of pyarrow's, as [`Self::changes`] does.
    fn select(self, read: &Read) -> Result<String> {
        match self.family() {
            Family::Deltalake => deltalake::select(read, self == Self::DeltalakePyarrow),
            Family::Spark => spark::select(read),
            Family::Trino => trino::select(read),
            Family::Reader => readers::select(self, read),
        }
    }

    fn changes(self, range: &Range) -> Result<String> {
        match self.family() {
            Family::Deltalake => Ok(deltalake::changes(range)),
            Family::Spark => Ok(spark::changes(range)),
            Family::Trino => trino::feed(range),
            Family::Reader => readers::changes(self, range),
        }
    }

    fn call(self, call: &Call) -> Result<String> {
        match (call, self.family()) {
            (Call::Write(write), _) => self.write(write),
            (Call::Select(read), _) => self.select(read),
            (Call::Changes(range), _) => self.changes(range),
            (Call::History, Family::Deltalake) => Ok(format!("list({}.history())", deltalake::FRESH)),
            (Call::History, Family::Spark) => Ok(spark::history()),
            (Call::History, Family::Trino) => Ok(trino::history()),
            (Call::History, Family::Reader) => lacks("this reader", "the history"),
        }
    }
}

pub(crate) fn step(package: Package, step: &Move) -> Result<String> {
    Ok(match step {
        Move::Open(writer) if package.family() == Family::Deltalake => format!("{writer} = {}", deltalake::FRESH),
        Move::Open(_) => return lacks("this engine", "keeping an old snapshot"),
        Move::Label(version) => format!("{version} = int({}[-1].stem)", files::COMMITS),
        Move::Pause => "time.sleep(0.02)".to_owned(),
        Move::Write(write) => package.write(write)?,
        Move::Refused(write) => format!("with suppress(Exception):\n{}", indented(&package.write(write)?)),
    })
}

pub(crate) fn ending(package: Package, plan: &Plan) -> Result<String> {
    let attempt = |code: String| format!("try:\n{}\nexcept", indented(&code));
    Ok(match &plan.ending {
        Ending::Succeeds(call) => with_value(&package.call(call)?, |call| format!("{call}  # This must not raise.")),
        Ending::Refused(call, why) => format!(
            "{} Exception as error:\n    print(\"Refused:\", error)\nelse:\n    raise AssertionError({})",
            attempt(package.call(call)?),
            text(why)
        ),
        Ending::Then(None, check) => assertion(package, check)?,
        Ending::Then(Some(write), check) => format!("{}\n{}", package.write(write)?, assertion(package, check)?),
        Ending::Either { write, only_conflict, read, done, failed } => {
            let is_conflict = *only_conflict && package.family() == Family::Deltalake;
            let allowed =
                |rows: &Rows| format!("allowed = [{}]", joined(&rows.choices, |own| records(own, &rows.schema)));
            format!(
                "{} {}:\n    {}\n{}",
                attempt(format!("{}\n{}", package.write(write)?, allowed(done))),
                if is_conflict { "CommitFailedError" } else { "Exception" },
                allowed(failed),
                compare(&package.select(read)?, "allowed", &[done, failed], true),
            )
        }
        Ending::ErrorChangesNothing(write) => format!(
            "commits = {0}\n{1} Exception as error:\n    assert {0} == commits, f\"The log has changed, despite: {{error}}\"",
            files::COMMITS,
            attempt(package.write(write)?),
        ),
        Ending::NoPanic(write) => format!(
            "{} Exception as error:\n    assert \"panicked\" not in str(error) and \"INTERNAL\" not in str(error), error",
            attempt(package.write(write)?),
        ),
        Ending::Reports(write, count) => reports(package, write, *count)?,
    })
}

fn reports(package: Package, write: &Write, count: Count) -> Result<String> {
    let (name, row) = match package.family() {
        Family::Deltalake => (text(crate::delta_rs::metric(&write.request, count)?), ""),
        Family::Spark => (text(spark::metric(&write.request, count)?), "[0]"),
        Family::Trino => ("0".to_owned(), "[0]"),
        Family::Reader => return lacks("this reader", "the counts of a write"),
    };
    let of_actions =
        |kind: &str| (files::latest_actions() + "\n", format!("sum(\"{kind}\" in action for action in actions)"));
    let (before, number) = match count {
        Count::Inserted(rows) | Count::Updated(rows) | Count::Deleted(rows) => (String::new(), rows.to_string()),
        Count::FilesAdded => of_actions("add"),
        Count::FilesRemoved => of_actions("remove"),
    };
    let call = with_value(&package.write(write)?, |call| format!("metrics = {call}{row}"));
    Ok(format!("{call}\n{before}assert metrics[{name}] == {number}, metrics"))
}

fn assertion(package: Package, check: &Check) -> Result<String> {
    Ok(match check {
        Check::Rows(read, rows) => {
            let expected = joined(&rows.choices, |own| records(own, &rows.schema));
            let is_list = rows.choices.len() != 1;
            let read = if package == Package::Trino { trino::select_exactly(read, rows) } else { package.select(read) };
            compare(&read?, &if is_list { format!("[{expected}]") } else { expected }, &[rows], is_list)
        }
        Check::Readable(calls) => {
            let read = |call| Ok(with_value(&package.call(call)?, |call| format!("{call}  # This must not raise.")));
            calls.iter().map(read).collect::<Result<Vec<_>>>()?.join("\n")
        }
        Check::Balance(range, rows) => {
            let fields = &rows.schema.fields[..rows.schema.fields.len() - 1];
            let is_hashed = fields.iter().all(|field| field.data_type.is_primitive()) && !is_told_by_text(rows);
            let key = |items: Vec<String>| if is_hashed { tuple(items) } else { format!("str({})", tuple(items)) };
            let cells = |row: &Row| {
                row.iter().zip(fields).map(|(cell, own)| value(cell, &own.data_type, Maps::Pairs)).collect()
            };
            let entry = |row: &Row| format!("{}: {}", key(cells(row)), row[fields.len()]);
            format!(
                "{}\nbalance = Counter()\nfor row in rows:\n    \
                 balance[{}] += 1 if row[\"_change_type\"] in (\"insert\", \"update_postimage\") else -1\n\
                 assert {{row: count for row, count in balance.items() if count}} == {{{}}}, rows",
                with_value(&package.changes(range)?, |feed| format!("rows = {feed}.to_pylist()")),
                key(fields.iter().map(|field: &Field| format!("row[{}]", text(&field.name))).collect()),
                joined(rows.choices.iter().flatten(), entry),
            )
        }
        Check::Images(range, rows) => format!(
            "{}\nassert all(str(image) in map(str, rows) for image in {}), rows",
            with_value(&package.changes(range)?, |feed| format!(
                "rows = {feed}.select({}).to_pylist()",
                texts(&rows.schema.names())
            )),
            records(&rows.choices.concat(), &rows.schema),
        ),
        Check::Commits(count) => {
            format!("history = {}\nassert len(history) >= {count}, history", package.call(&Call::History)?)
        }
        Check::Files(rule, table) => files::assertion(rule, table)?,
        Check::Follows(option, form, commits) => forms::assertion(option, form, *commits)?,
    })
}

/// For Python, NaN is not NaN and -0.0 is 0.0.
fn is_told_by_text(rows: &Rows) -> bool {
    fn holds(cell: &Value) -> bool {
        match cell {
            Value::Struct(parts) | Value::Array(parts) => parts.iter().any(holds),
            Value::Map(entries) => entries.iter().any(|(key, value)| holds(key) || holds(value)),
            _ => cell.as_floating().is_some_and(|number| number.is_nan() || number == 0.0),
        }
    }
    rows.choices.iter().flatten().flatten().any(holds)
}

/// `expected` is the rows, or with `is_list` a list of all that are right. `all` has the same rows as values.
fn compare(table: &str, expected: &str, all: &[&Rows], is_list: bool) -> String {
    let by_text = all.iter().any(|rows| is_told_by_text(rows));
    let needs_order = all.iter().flat_map(|rows| &rows.choices).any(|rows| rows.len() > 1);
    let form = |rows: &str| match (by_text, needs_order) {
        (false, false) => rows.to_owned(),
        (false, true) => format!("sorted({rows}, key=str)"),
        (true, false) => format!("str({rows})"),
        (true, true) => format!("sorted(map(str, {rows}))"),
    };
    // The text of a time names the class of its zone, which is pyarrow's choice.
    let has_zones = by_text && all.iter().any(|rows| rows.schema.types().any(|own| *own == DataType::Timestamp));
    let right = |rows: &str| {
        form(&if has_zones {
            format!("pa.Table.from_pylist({rows}, result.schema).to_pylist()")
        } else {
            rows.to_owned()
        })
    };
    let read = with_value(table, |table| match has_zones {
        true => format!("result = {table}\nrows = result.to_pylist()"),
        false => format!("rows = {table}.to_pylist()"),
    });
    let test = match is_list {
        false => format!("== {}", right(expected)),
        true if by_text || needs_order => format!("in [{} for each in {expected}]", right("each")),
        true => format!("in {expected}"),
    };
    format!("{read}\nassert {} {test}, rows", form("rows"))
}

pub(crate) fn program(
    package: Package,
    title: &str,
    plan: &Plan,
    table: Option<&[TableFile]>,
    body: &str,
) -> Result<String> {
    let place = match (&plan.interruption, package) {
        (Some((interruption, _)), _) if table.is_none() && package.family() == Family::Deltalake => {
            bucket(*interruption, plan.next_version)?
        }
        (Some(_), _) => return lacks("this engine", "stepping in at a put"),
        // ClickHouse takes only paths below its working directory.
        (None, Package::ChDb) => "os.chdir(tempfile.mkdtemp())\npath = os.path.abspath(\"table\")".to_owned(),
        (None, _) => match &plan.folder {
            Some(folder) => format!("path = os.path.join(tempfile.mkdtemp(), {})", text(folder)),
            None => "path = tempfile.mkdtemp()".to_owned(),
        },
    };
    let (start, own_imports): (_, &[_]) = match package.family() {
        Family::Deltalake => (None, &OF_DELTALAKE),
        Family::Spark => (Some(spark::start(package, body)), &OF_SPARK),
        Family::Reader if package == Package::DuckDb && body.contains("TIMESTAMPTZ") => {
            (Some("duckdb.sql(\"SET TimeZone = 'UTC'\")".to_owned()), &[])
        }
        Family::Reader | Family::Trino => (None, &[]),
    };
    // Its telemetry starts with the import.
    let daft = (package == Package::Daft).then(|| "os.environ[\"DO_NOT_TRACK\"] = \"true\"\nimport daft".to_owned());
    let trino = (package == Package::Trino).then(|| trino::start(table.is_some()));
    let table = table.map(|files| lay_out(files, plan.is_dated));
    let code = [daft, start, Some(place), table, trino, Some(body.to_owned())]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n");
    let imports =
        [merged(used(&STANDARD, &code)), merged([used(&INSTALLED, &code), used(own_imports, &code)].concat())];
    let imports = imports.into_iter().filter(|lines| !lines.is_empty()).collect::<Vec<_>>().join("\n\n");
    Ok(format!("# {title}\n{imports}\n\n{}{code}\n", forms::helpers(&code)))
}

/// Imports from one module, which come in a row, share a line.
fn merged(imports: Vec<&str>) -> String {
    let module = |line: &&str| line.split_once(" import ").map(|(module, _)| module.to_owned());
    let line = |lines: &[&str]| {
        let more = lines[1..].iter().filter_map(|line| line.split_once(" import ")).map(|(_, names)| names);
        joined(std::iter::once(lines[0]).chain(more), str::to_owned)
    };
    imports
        .chunk_by(|one, other| module(one).is_some() && module(one) == module(other))
        .map(line)
        .collect::<Vec<_>>()
        .join("\n")
}

fn bucket(interruption: Interruption, version: u64) -> Result<String> {
    let (StoreCall::WriteCommit, Some(fault)) = (interruption.at, interruption.fault) else {
        return lacks("the deltalake package", "stepping in anywhere but with a fault at a commit");
    };
    let unlucky =
        format!("{{\"t/_delta_log/{version:020}.json\": {}}}", literal::truth(fault == StoreFault::LostReply));
    let server = &FLAKY_S3[FLAKY_S3.find("objects:").unwrap_or(0)..];
    Ok(format!(
        "# A bucket on loopback.\n{}",
        server.trim_end().replacen("bool] = {}", &format!("bool] = {unlucky}"), 1)
    ))
}

fn lay_out(files: &[TableFile], is_dated: bool) -> String {
    let entry = |file: &TableFile| {
        let mut content = match file.plain_text().filter(|text| !text.contains("'''") && text.ends_with(['\n', '}'])) {
            Some(text) => format!("rb'''{}'''", text.trim_end()),
            None => format!(
                "bytes.fromhex(\"{}\")",
                file.bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>()
            ),
        };
        if file.names_its_folder() {
            content += &format!(".replace(b\"file://{FOLDER}\", Path(path).as_uri().encode())");
        }
        let time = if is_dated { format!(", {}", file.modified) } else { String::new() };
        format!("    ({}, {content}{time}),\n", text(&file.name))
    };
    let (time, set_time) =
        if is_dated { (", millis", "\n    os.utime(Path(path, name), ns=(millis * 10**6,) * 2)") } else { ("", "") };
    format!(
        "# The table, as the steps so far have left it.\nfor name, content{time} in [\n{}]:\n    \
         Path(path, name).parent.mkdir(parents=True, exist_ok=True)\n    Path(path, name).write_bytes(content){set_time}",
        files.iter().map(entry).collect::<String>(),
    )
}
