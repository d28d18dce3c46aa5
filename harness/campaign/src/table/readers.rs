//! Has engines read a copy of a table, and compares their rows with those of our own reader.

use std::sync::Arc;

use deltacheck_core::{Engine, Failure, Loss, Rows, Severity, TableRead, TableVerdict};
use deltacheck_log::probe::{Probe, Prober};
use deltacheck_log::{Report, Storage, Table};
use deltacheck_model::{Definition, Expr, FloatOrder, Query, RowDiff};
use serde::Serialize;
use tempfile::TempDir;

use crate::engines::{EngineName, EngineOptions, Lineup};
use crate::error::{Error, Result};
use crate::interrupt;

/// A lineup needs a writer. This one costs nothing to start.
const IDLE_WRITER: &str = "reference";

/// Running engines. An adapter with several ways to read counts once for each.
pub struct Readers {
    engines: Vec<Box<dyn Engine>>,
    /// It holds the copies, and is dropped after the engines.
    scratch: TempDir,
}

/// How one engine did on one table.
#[derive(Serialize)]
pub struct Comparison {
    /// As `NAME@VERSION`.
    pub engine: String,
    pub agreed: u64,
    /// The reads that the engine does not claim to support.
    pub unsupported: u64,
    pub disagreements: Vec<Disagreement>,
    /// For each read that our reader refuses since the table is broken, what the engine does.
    pub on_broken_table: Vec<String>,
    /// Each read that we could not judge, and why.
    pub not_asked: Vec<String>,
}

#[derive(Serialize)]
pub struct Disagreement {
    pub version: u64,
    pub filter: Option<String>,
    pub severity: Severity,
    pub title: String,
    pub detail: String,
    #[serde(skip)]
    pub probe: Probe,
}

impl Comparison {
    pub fn fails(&self) -> bool {
        self.disagreements.iter().any(|it| it.severity == Severity::Violation)
    }

    /// Why the engine has not been tested as was asked.
    pub fn gap(&self) -> Option<String> {
        let none = (self.agreed == 0 && self.disagreements.is_empty()).then_some("it supports none of the reads");
        let cause = self.not_asked.first().map(String::as_str).or(none)?;
        Some(format!("{} was not compared in full: {cause}", self.engine))
    }
}

/// `SELECT * FROM t VERSION AS OF 3 WHERE k = 1`.
pub fn as_sql(probe: &Probe) -> String {
    let filter = probe.filter.as_ref().map(|filter| format!(" WHERE {filter}")).unwrap_or_default();
    format!("SELECT * FROM t VERSION AS OF {}{filter}", probe.version)
}

impl Readers {
    /// `None` if the options name no reader.
    pub fn start(options: &EngineOptions) -> Result<Option<Self>> {
        if options.readers.is_empty() {
            return Ok(None);
        }
        let EngineOptions { readers, step_timeout, memory_limit, .. } = options.clone();
        let lineup =
            Lineup::of(&EngineOptions { readers, step_timeout, memory_limit, ..EngineOptions::of(IDLE_WRITER) })?;
        let scratch = TempDir::with_prefix("deltacheck-").map_err(no_scratch)?;
        let started = lineup.start(Some(scratch.path()), None)?;
        let is_named = options.readers.iter().any(|reader| EngineName::split(reader) == (IDLE_WRITER.to_owned(), None));
        let engines = started.readers.into_iter().chain(is_named.then_some(started.writer)).collect();
        Ok(Some(Self { engines, scratch }))
    }

    /// The engines see only a copy, and take a timestamp without a zone for UTC, as we then do.
    pub fn compare(&mut self, storage: &Arc<dyn Storage>, report: &Report, threads: usize) -> Result<Vec<Comparison>> {
        let blank = |engine: String| {
            let (disagreements, on_broken_table, not_asked) = Default::default();
            Comparison { engine, agreed: 0, unsupported: 0, disagreements, on_broken_table, not_asked }
        };
        let mut results: Vec<_> = self.engines.iter().map(|engine| blank(engine.info().label())).collect();
        let not_asked = |results: &mut [Comparison], cause: String| {
            results.iter_mut().for_each(|it| it.not_asked.push(cause.clone()))
        };
        let copy = self.new_folder()?;
        let copied = Table::open(storage.clone()).map(|table| Prober::new(table, threads)).and_then(|prober| {
            let probes = prober.plan(report);
            prober.copy_to(&probes, copy.path()).map(|()| (prober, probes))
        });
        let (prober, probes) = match copied {
            Ok(copied) => copied,
            Err(error) => {
                not_asked(&mut results, error.to_string());
                return Ok(results);
            }
        };
        let gives_unmatched = self.engines.iter().any(|engine| engine.info().losses.contains(&Loss::UnmatchedRows));
        for probe in probes {
            if interrupt::asked() {
                return Err(Error::not_done("interrupted"));
            }
            let (read, our_refusal) = match read_of(&prober, &probe, gives_unmatched) {
                Ok(read) => read,
                Err(cause) => {
                    not_asked(&mut results, format!("{}: {cause}", as_sql(&probe)));
                    continue;
                }
            };
            for (engine, result) in self.engines.iter_mut().zip(&mut results) {
                match (read.judge(engine.as_mut(), copy.path())?, &our_refusal) {
                    (TableVerdict::Unsupported, _) => result.unsupported += 1,
                    (TableVerdict::Passes, None) => result.agreed += 1,
                    (TableVerdict::Fails(failure), None) => {
                        result.disagreements.push(Disagreement::of(&probe, *failure))
                    }
                    (verdict, Some(cause)) => {
                        let deed = match verdict {
                            TableVerdict::Fails(it) if it.signature.rule == "accepted" => "returns rows",
                            TableVerdict::Fails(_) => "crashes or hangs",
                            _ => "fails too",
                        };
                        result
                            .on_broken_table
                            .push(format!("It {deed} on {}, which our reader refuses: {cause}", as_sql(&probe)));
                    }
                }
            }
        }
        Ok(results)
    }

    /// How the engine at this place goes wrong on the latest version of a small table, if it does.
    pub fn misread(&mut self, engine: usize, storage: Arc<dyn Storage>, filter: Option<&Expr>) -> Option<Disagreement> {
        let (prober, copy) = (Prober::new(Table::open(storage).ok()?, 1), self.new_folder().ok()?);
        let probe = Probe { version: prober.latest_version(), filter: filter.cloned() };
        let engine = self.engines[engine].as_mut();
        let (read, _) = read_of(&prober, &probe, true).ok().filter(|(_, refusal)| refusal.is_none())?;
        prober.copy_to(std::slice::from_ref(&probe), copy.path()).ok()?;
        let TableVerdict::Fails(failure) = read.judge(engine, copy.path()).ok()? else { return None };
        Some(Disagreement::of(&probe, *failure))
    }

    fn new_folder(&self) -> Result<TempDir> {
        TempDir::with_prefix_in("copy-", self.scratch.path()).map_err(no_scratch)
    }
}

fn no_scratch(error: std::io::Error) -> Error {
    Error::not_done(format!("cannot make a temporary folder: {error}"))
}

impl Disagreement {
    fn of(probe: &Probe, failure: Failure) -> Self {
        let Failure { signature, title, detail, .. } = failure;
        let title = if signature.error.is_empty() { title } else { format!("{title}: {}", signature.error) };
        let (version, filter) = (probe.version, probe.filter.as_ref().map(Expr::to_string));
        Self { version, filter, severity: signature.severity, title, detail, probe: probe.clone() }
    }
}

/// The read with its right answer, or with the reason that a broken table has none.
fn read_of(prober: &Prober, probe: &Probe, with_unmatched: bool) -> Result<(TableRead, Option<String>)> {
    use deltacheck_log::Error::{Invalid, Missing};
    let version = Some(probe.version).filter(|version| *version != prober.latest_version());
    let answer = match prober.answer(probe) {
        Err(error @ (Invalid(_) | Missing { .. })) if probe.filter.is_none() => {
            return Ok((TableRead { version, ..TableRead::default() }, Some(error.to_string())));
        }
        answer => answer?,
    };
    let schema = answer.snapshot.schema().clone();
    // The model casts the filter's literals as an adapter expects them.
    let model = deltacheck_model::Table {
        definition: Definition { schema: schema.clone(), ..Definition::default() },
        ..Default::default()
    };
    let columns = Some(answer.columns.clone()).filter(|columns| columns.len() < schema.fields.len());
    let query = Query { columns, predicate: probe.filter.clone(), ..Query::default() };
    let scan = model.select(&query, FloatOrder::default()).map_err(Error::not_done)?.request;
    let mut unmatched = Vec::new();
    if with_unmatched && probe.filter.is_some() {
        unmatched = RowDiff::between(&answer.rows, &prober.answer(&Probe { filter: None, ..*probe })?.rows).unexpected;
    }
    let (protocol, expected) =
        (Some(answer.snapshot.protocol().clone()), Some(Rows { columns: answer.columns, rows: answer.rows }));
    let partition_by = answer.snapshot.metadata().partition_columns.clone().unwrap_or_default();
    Ok((TableRead { version, scan, expected, unmatched, protocol, schema, partition_by }, None))
}
