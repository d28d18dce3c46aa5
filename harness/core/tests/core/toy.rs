//! An engine without files, right unless it is given a fault. It borrows the model's answers, so it tests the
//! runner, the checks and the shrinker, and not the model.

use std::collections::HashMap;

use deltacheck_core::model::{
    Batch, Expr, FloatOrder, Force, History, Operation, Outcomes, Query, Request, Row, Scan, Table, Value, Values,
};
use deltacheck_core::{Engine, EngineError, EngineInfo, ErrorClass, Reading, Source};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    DeleteTakesNulls,
    /// Two bugs with one signature.
    DeleteTakesNullsAndSevens,
    RefusesUpdate,
    IgnoresNotNull,
    AcceptsWhatSparkRefuses,
    RefusesMissingColumns,
    HidesExpressionErrors,
    FailsAfterCommit,
    ChangesWithoutVersion,
    OverwriteChangesId,
    OverwriteDropsNotNull,
    OverwriteDropsPartitioning,
    OverwriteDropsProperties,
    DropsZeroSign,
    UnreadableAfterCheckpoint,
    FilterSkipsLastRow,
    IgnoresProjection,
    ClampsVersions,
    VacuumIgnoresRetention,
    CommitsOverWinner,
    SparesAppends,
    AlwaysConflicts,
    WriterKeepsOldRows,
    PanicsOnOptimize,
}

#[derive(Default)]
pub struct Toy {
    fault: Option<Fault>,
    /// `None` for a version whose files are gone.
    versions: Vec<Option<Table>>,
    writers: HashMap<String, (usize, Table)>,
    id: u32,
}

fn error(message: &str) -> EngineError {
    EngineError::new(ErrorClass::Other, message)
}

fn values(batch: &Batch) -> Values {
    let cell = |(value, field): (&Value, &deltacheck_core::model::Field)| {
        Expr::Cast(Box::new(Expr::Literal(value.clone())), field.data_type.clone())
    };
    let rows = batch.rows.iter().map(|row| row.iter().zip(&batch.schema.fields).map(cell).collect());
    Values { columns: Some(batch.schema.names()), rows: rows.collect() }
}

fn operation(request: &Request) -> Operation {
    match request.clone() {
        Request::Create(definition) => Operation::Create(definition),
        Request::Append(rows) => Operation::Append(values(&rows)),
        Request::Overwrite(rows) => Operation::Overwrite(values(&rows)),
        Request::ReplaceWhere { predicate, rows } => Operation::ReplaceWhere { predicate, rows: values(&rows) },
        Request::Delete { predicate } => Operation::Delete { predicate },
        Request::Update { assignments, predicate } => Operation::Update { assignments, predicate },
        Request::Merge { source, on, clauses } => Operation::Merge { source: values(&source), on, clauses },
        Request::Optimize { predicate, z_order } => Operation::Optimize { predicate, z_order },
        Request::Vacuum(vacuum) => Operation::Vacuum(vacuum),
        _ => Operation::Checkpoint,
    }
}

impl Toy {
    pub fn new(fault: Option<Fault>) -> Self {
        Self { fault, ..Self::default() }
    }

    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    fn version(&self, version: usize) -> Result<(usize, Table), EngineError> {
        Ok((version, self.versions.get(version).cloned().flatten().ok_or_else(|| error("no such version"))?))
    }

    fn latest(&self) -> Result<(usize, Table), EngineError> {
        self.version(self.versions.len().saturating_sub(1))
    }

    fn choose(&self, outcomes: &Outcomes) -> Result<Vec<Row>, EngineError> {
        let rows = match outcomes.force() {
            Some(Force::Spark) if self.has(Fault::AcceptsWhatSparkRefuses) => outcomes.results.first().cloned(),
            Some(Force::Unusual) if self.has(Fault::RefusesMissingColumns) => None,
            Some(Force::Expression) if self.has(Fault::HidesExpressionErrors) => Some(Vec::new()),
            _ => outcomes.reference().cloned(),
        };
        rows.ok_or_else(|| error("refused"))
    }

    fn apply(&mut self, mut table: Table, operation: &Operation) -> Result<Table, EngineError> {
        let mut lax = table.clone();
        if self.has(Fault::IgnoresNotNull) {
            lax.definition.schema.fields.iter_mut().for_each(|field| field.nullable = true);
        }
        table.rows =
            self.choose(&lax.expect(operation, FloatOrder::default()).map_err(|_| error("unjudged"))?.outcomes)?;
        let definition = &mut table.definition;
        match (self.fault, operation) {
            (Some(Fault::DeleteTakesNulls), Operation::Delete { .. }) => {
                table.rows.retain(|row| !row.contains(&Value::Null))
            }
            (Some(Fault::DeleteTakesNullsAndSevens), Operation::Delete { .. }) => {
                table.rows.retain(|row| !row.contains(&Value::Null) && !row.contains(&Value::Int(7)));
            }
            (Some(Fault::RefusesUpdate), Operation::Update { .. }) => return Err(error("cannot update")),
            (Some(Fault::PanicsOnOptimize), Operation::Optimize { .. }) => panic!("index out of bounds"),
            (Some(Fault::OverwriteChangesId), Operation::Overwrite(_)) => self.id += 1,
            (Some(Fault::OverwriteDropsNotNull), Operation::Overwrite(_)) => {
                definition.schema.fields[0].nullable = true
            }
            (Some(Fault::OverwriteDropsPartitioning), Operation::Overwrite(_)) => definition.partition_by.clear(),
            (Some(Fault::OverwriteDropsProperties), Operation::Overwrite(_)) => definition.properties.clear(),
            (Some(Fault::DropsZeroSign), _) => {
                let zeros = table.rows.iter_mut().flatten().filter(|value| **value == Value::Double(-0.0));
                zeros.for_each(|zero| *zero = Value::Double(0.0));
            }
            (Some(Fault::VacuumIgnoresRetention), Operation::Vacuum(_)) => self.versions.fill(None),
            _ => {}
        }
        Ok(table)
    }
}

impl Engine for Toy {
    fn info(&self) -> EngineInfo {
        EngineInfo::able_to_do_all("toy", "1")
    }

    fn files(&self) -> Option<std::sync::Arc<dyn deltacheck_core::log::Storage>> {
        None
    }

    fn begin(&mut self) -> Result<(), EngineError> {
        *self = Self::new(self.fault);
        Ok(())
    }

    fn open(&mut self, writer: &str) -> Result<(), EngineError> {
        self.writers.insert(writer.to_owned(), self.latest()?);
        Ok(())
    }

    fn write(&mut self, writer: Option<&str>, request: &Request) -> Result<(), EngineError> {
        let operation = operation(request);
        if let (Request::Create(definition), true) = (request, self.versions.is_empty()) {
            let rows = self.choose(&History::default().expect(None, &operation).unwrap().outcomes)?;
            self.versions.push(Some(Table { definition: definition.clone(), rows }));
            return Ok(());
        }
        let (version, latest) = self.latest()?;
        let (seen, snapshot) = writer.map_or((version, latest.clone()), |writer| self.writers[writer].clone());
        let is_append = matches!(operation, Operation::Append(_));
        let table = match self.fault {
            Some(Fault::CommitsOverWinner) => self.apply(snapshot.clone(), &operation)?,
            Some(Fault::SparesAppends) => {
                let mut table = self.apply(snapshot.clone(), &operation)?;
                table.rows.extend(latest.rows.into_iter().skip(snapshot.rows.len()));
                table
            }
            _ if seen != version && (!is_append || self.has(Fault::AlwaysConflicts)) => {
                return Err(EngineError::new(ErrorClass::Conflict, "another writer won"));
            }
            _ => self.apply(latest, &operation)?,
        };
        let is_delete = matches!(operation, Operation::Delete { .. });
        if self.has(Fault::ChangesWithoutVersion) && is_delete {
            self.versions.pop();
        }
        let unreadable = self.has(Fault::UnreadableAfterCheckpoint) && operation == Operation::Checkpoint;
        self.versions.push((!unreadable).then(|| table.clone()));
        let held = if self.has(Fault::WriterKeepsOldRows) { snapshot } else { table };
        self.writers.extend(writer.map(|writer| (writer.to_owned(), (self.versions.len() - 1, held))));
        if self.has(Fault::FailsAfterCommit) && is_delete { Err(error("the hook failed")) } else { Ok(()) }
    }

    fn read(&mut self, source: Source<'_>, scan: &Scan) -> Result<Reading, EngineError> {
        let (version, mut table) = match source {
            Source::Version(version) if !self.has(Fault::ClampsVersions) => self.version(version as usize)?,
            Source::Writer(writer) => self.writers[writer].clone(),
            _ => self.latest()?,
        };
        if self.has(Fault::FilterSkipsLastRow) && scan.predicate.is_some() {
            table.rows.pop();
        }
        let columns = scan.columns.clone().filter(|_| !self.has(Fault::IgnoresProjection));
        let query = Query { columns: columns.clone(), version: None, predicate: scan.predicate.clone() };
        let rows =
            self.choose(&table.select(&query, FloatOrder::default()).map_err(|_| error("unjudged"))?.outcomes)?;
        let columns = columns.unwrap_or_else(|| table.definition.schema.names());
        Ok(Reading {
            version: version as u64,
            table_id: self.id.to_string(),
            definition: table.definition,
            columns,
            rows,
        })
    }
}
