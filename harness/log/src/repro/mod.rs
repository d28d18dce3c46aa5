//! Makes a small copy of a table that still shows one fault, with as little of the original in it as the fault allows.

mod data_file;
mod details;
mod disguise;
mod edits;
mod leftovers;
mod passes;
mod sample;
mod search;
mod starts;
mod statistics;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use deltacheck_model::{Expr, Value};

use crate::audit::report::{Breach, Report};
use crate::data::time::TimeZone;
use crate::error::Result;
use crate::probe::Probe;
use crate::retention::now;
use crate::storage::{Storage, Store};
use crate::table::Table;
use passes::Disguised;
use sample::{Ending, Rendered, Sample};
pub use search::EngineTest;
use search::{Likeness, Search};
use starts::Starts;

/// What a copy must still show: a breach, an engine's wrong answer, or both.
pub struct Fault<'a, 'b> {
    /// One of those in the table's report.
    pub breach: Option<&'a Breach>,
    /// The read that an engine gets wrong, and the test of whether it still does.
    pub misread: Option<(&'a Probe, &'a mut EngineTest<'b>)>,
}

/// How to shrink a table.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether to replace names, values and paths.
    pub disguise: bool,
    /// After this long, each remaining pass gets one try.
    pub time: Duration,
    /// The writer's time zone, if it is known.
    pub zone: Option<TimeZone>,
}

/// A small table that shows a fault.
#[non_exhaustive]
pub struct Repro {
    /// What it still has of the original, a line for each thing. Its protocol and types are always the original's, and
    /// so are the order of its values and the places of its NULLs.
    pub leftovers: Vec<String>,
    /// The filter of the read that goes wrong, in the copy's names and values.
    pub filter: Option<Expr>,
    /// Whether the time ran out, so that a smaller copy may exist.
    pub is_cut_short: bool,
    table: Arc<Rendered>,
}

/// `report` is that of the whole table, which is only read. `None` if no copy shows the fault, as when it depends on
/// where the table lies.
pub fn shrink(table: &Table, report: &Report, fault: Fault<'_, '_>, options: Options) -> Result<Option<Repro>> {
    let Fault { breach, misread } = fault;
    let (probe, engine) = misread.unzip();
    let empty = Sample {
        source: table.store.clone(),
        commits: Vec::new(),
        ending: Ending::default(),
        files: BTreeMap::new(),
        log_files: Vec::new(),
        filter: probe.and_then(|probe| probe.filter.clone()),
        now: now() / 1000 * 1000,
    };
    let version = breach.and_then(|breach| breach.version).or(probe.map(|probe| probe.version));
    let starts = Starts { table, breach, version: version.unwrap_or(table.latest_version()), empty: empty.clone() };
    let mut search = Search {
        best: empty,
        breach,
        engine,
        zone: options.zone,
        likeness: Likeness::Words,
        tolerated: report.violations().map(|breach| breach.rule).collect(),
        most_breaches: usize::MAX,
        deadline: Instant::now() + options.time,
        is_cut_short: false,
    };
    let compares_rows = search.compares_rows();
    let is_of_a_file = breach.is_none_or(|breach| breach.subject.is_some());
    let editable: [&dyn Fn() -> Option<Sample>; 5] = [
        &|| starts.narrowed(starts.last_commit()?, compares_rows),
        &|| starts.narrowed(starts.state_alone().filter(|_| is_of_a_file)?, compares_rows),
        &|| starts.state_alone().filter(|_| breach.is_none()),
        &|| starts.last_commit(),
        &|| starts.history(),
    ];
    let mut made_up = Disguised::default();
    if editable.iter().any(|start| start().is_some_and(|sample| search.offer(sample))) {
        search.shrink();
        if options.disguise {
            made_up = search.disguise();
        }
    } else {
        search.likeness = Likeness::Message;
        // A fault in the log alone shows without any data, at the price of files that are missing.
        let needs_data = search.engine.is_some() || is_of_a_file || compares_rows;
        search.tolerated.extend((!needs_data).then_some("file.live-exists"));
        if !starts.verbatim(needs_data).is_some_and(|sample| search.offer(sample)) {
            return Ok(None);
        }
        search.shrink_verbatim();
    }
    let Some(table) = search.best.render().map(Arc::new) else { return Ok(None) };
    let originals = table.files()?.into_iter().map(|(path, _)| path).filter(|path| table.originals.contains_key(path));
    let leftovers = leftovers::leftovers(&search.best, &made_up, originals.collect());
    Ok(Some(Repro { leftovers, filter: search.best.filter, is_cut_short: search.is_cut_short, table }))
}

impl Repro {
    /// Its files, to read.
    pub fn storage(&self) -> Arc<dyn Storage> {
        self.table.clone()
    }

    /// Writes it into a folder, and fails rather than replace a file.
    pub fn write_to(&self, folder: &Path) -> Result<()> {
        let store = Store::new(self.storage());
        self.table
            .files()?
            .into_iter()
            .try_for_each(|(path, modified)| store.copy(&path, &folder.join(&path), modified))
    }

    /// A case that makes a table of the same definition and rows, and reads it. Whether an engine then leaves the same
    /// fault in it is for the caller to find out.
    pub fn case(&self) -> Result<String> {
        let snapshot = Table::open(self.storage())?.latest()?;
        let (definition, fields) = (&snapshot.definition, &snapshot.schema().fields);
        let joined = |items: Vec<String>| items.join(", ");
        let mut text = format!("CREATE TABLE t ({})", joined(fields.iter().map(ToString::to_string).collect()));
        let partitions: Vec<_> = definition.partitions().map(|it| Expr::column(None, &it.name).to_string()).collect();
        if !partitions.is_empty() {
            text += &format!(" PARTITIONED BY ({})", joined(partitions));
        }
        let quoted = |text: &str| Value::String(text.to_owned());
        let properties = definition.metadata.configuration.iter().flat_map(|properties| properties.iter());
        let properties = properties.filter(|(key, _)| *key != "delta.columnMapping.maxColumnId");
        let properties: Vec<_> =
            properties.filter_map(|(key, value)| Some(format!("{} = {}", quoted(key), quoted(value?)))).collect();
        if !properties.is_empty() {
            text += &format!(" TBLPROPERTIES ({})", joined(properties));
        }
        text += ";\n";
        for (_, add) in snapshot.files() {
            snapshot.scan_file(add, |rows| {
                let cell = |(value, field): (&Value, &deltacheck_model::Field)| {
                    Expr::of_value(value, &field.data_type).to_string()
                };
                let rows: Vec<_> = rows
                    .iter()
                    .map(|row| format!("({})", joined(row.iter().zip(fields).map(cell).collect())))
                    .collect();
                text.extend((!rows.is_empty()).then(|| format!("INSERT INTO t VALUES {};\n", joined(rows))));
                Ok(())
            })?;
        }
        let filter = self.filter.as_ref().map(|filter| format!(" WHERE {filter}")).unwrap_or_default();
        Ok(format!("{text}SELECT * FROM t{filter};\n"))
    }
}
