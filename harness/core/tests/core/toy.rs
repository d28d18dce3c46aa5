//! An engine without files, right unless it is given a fault. It borrows the model's answers, so it tests the
//! runner, the checks and the shrinker, and not the model.

use std::collections::HashMap;

use deltacheck_core::model::{
    ChangeRange, Effect, FloatOrder, Force, History, Operation, Outcomes, Query, Request, Row, RowDiff, Scan, Table,
    Value, VersionRef, rearranged,
};
use deltacheck_core::{
    Capability, Commit, Engine, EngineError, EngineInfo, ErrorClass, Metrics, Reading, Rows, Source,
};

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
    PanicsOnWhatIsUnspecified,
    CountsNoDeletes,
    ForgetsConstraints,
    ForgetsTransactions,
    RestoreKeepsDefinition,
    RepeatsIdentities,
    FeedDropsDeletes,
    FeedHasNoImages,
    FeedStartsEarly,
    HistoryOldestFirst,
    StreamStartsOver,
    CloneFollowsTable,
    RewritesPartitions,
    IgnoresTargetSize,
}

#[derive(Default)]
pub struct Toy {
    fault: Option<Fault>,
    /// `None` for a version whose files are gone.
    versions: Vec<Option<Table>>,
    writers: HashMap<String, (usize, Table)>,
    id: u32,
    /// The change feed of each version.
    feed: Vec<Vec<(&'static str, Row)>>,
    streams: HashMap<String, usize>,
    clones: HashMap<String, Table>,
}

fn error(message: &str) -> EngineError {
    EngineError::new(ErrorClass::Other, message)
}

fn number(version: &VersionRef) -> usize {
    if let VersionRef::Number(number) = version { *number as usize } else { unreachable!() }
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

    fn outcomes(&self, table: &Table, operation: &Operation) -> Result<Outcomes, EngineError> {
        let Operation::Restore(to) = operation else {
            let expectation = table.expect(operation, FloatOrder::default());
            assert!(expectation.is_ok() || !self.has(Fault::PanicsOnWhatIsUnspecified), "not yet implemented");
            return Ok(expectation.map_err(|_| error("unjudged"))?.outcomes);
        };
        let (old, mut effect) = (self.version(number(to))?.1, Effect::none(table));
        if table.definition.is_append_only() {
            return Err(error("append-only"));
        }
        let diff = RowDiff::between(&table.rows, &old.rows);
        (effect.changes.deleted, effect.changes.inserted) = (diff.missing, diff.unexpected.len());
        if !self.has(Fault::RestoreKeepsDefinition) {
            effect.definition = old.definition;
        }
        Ok(Outcomes { results: vec![old.rows], refusal: None, effect })
    }

    fn apply(&mut self, before: Table, operation: &Operation) -> Result<Table, EngineError> {
        let mut lax = before.clone();
        match self.fault {
            Some(Fault::IgnoresNotNull) if operation.rows().is_some_and(|rows| rows.options.schema_mode.is_some()) => {}
            Some(Fault::IgnoresNotNull) if matches!(operation, Operation::Alter(_) | Operation::Restore(_)) => {}
            Some(Fault::IgnoresNotNull) => {
                lax.definition.schema.fields.iter_mut().for_each(|field| field.nullable = true)
            }
            Some(Fault::ForgetsTransactions) => lax.marks.transactions.clear(),
            Some(Fault::RepeatsIdentities) => lax.marks.high_water = None,
            _ => {}
        }
        let outcomes = self.outcomes(&lax, operation)?;
        let mut table = outcomes.effect.table(self.choose(&outcomes)?);
        if lax.definition != before.definition {
            table.definition = before.definition;
        }
        let changes = outcomes.effect.changes;
        let inserted = match (operation, outcomes.results.first()) {
            (Operation::Restore(_), _) | (_, None) => RowDiff::between(&before.rows, &table.rows).unexpected,
            (_, Some(rows)) => rows[rows.len().saturating_sub(changes.inserted)..].to_vec(),
        };
        let kinds = if self.has(Fault::FeedHasNoImages) {
            ["delete", "insert"]
        } else {
            ["update_preimage", "update_postimage"]
        };
        let images = changes.updated.into_iter().flat_map(|(old, new)| [(kinds[0], old), (kinds[1], new)]);
        let deletes = changes.deleted.into_iter().map(|row| ("delete", row));
        self.feed.resize(self.versions.len(), Vec::new());
        self.feed.push(inserted.into_iter().map(|row| ("insert", row)).chain(deletes).chain(images).collect());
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
            (Some(Fault::ForgetsConstraints), _) => definition.constraints.clear(),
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
        let need_files = [Capability::Clock, Capability::ForeignFiles, Capability::TimestampTravel];
        let mut info = EngineInfo::able_to_do_all("toy", "1");
        info.capabilities.retain(|capability| !need_files.contains(capability));
        info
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

    fn write(&mut self, writer: Option<&str>, request: &Request) -> Result<Metrics, EngineError> {
        let operation = request.to_operation();
        if self.versions.is_empty() {
            let outcomes = History::default().expect(None, &operation).unwrap().outcomes;
            self.versions.push(Some(outcomes.effect.table(self.choose(&outcomes)?)));
            return Ok(Metrics::default());
        }
        if let Some((name, clone)) = writer.and_then(|name| Some((name, self.clones.get(name)?))) {
            let rows = self.choose(&self.outcomes(clone, &operation)?)?;
            self.clones.insert(name.to_owned(), Table { rows, ..clone.clone() });
            return Ok(Metrics::default());
        }
        let (version, latest) = self.latest()?;
        let (seen, snapshot) = writer.map_or((version, latest.clone()), |writer| self.writers[writer].clone());
        let is_append = matches!(operation, Operation::Append(_)) && snapshot.definition == latest.definition;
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
        let metrics = Metrics {
            rows_deleted: self.has(Fault::CountsNoDeletes).then_some(0),
            files_added: Some(u64::from(!is_delete || self.has(Fault::RewritesPartitions))),
            bytes_added: Some(if self.has(Fault::IgnoresTargetSize) { 1 << 20 } else { 1 << 10 }),
            ..Metrics::default()
        };
        if self.has(Fault::FailsAfterCommit) && is_delete { Err(error("the hook failed")) } else { Ok(metrics) }
    }

    fn changes(&mut self, range: &ChangeRange) -> Result<Rows, EngineError> {
        let (last, latest) = self.latest()?;
        if number(&range.from) > range.to.as_ref().map_or(last, number).min(last) {
            return Err(error("the range starts after its end"));
        }
        let mut rows = Vec::new();
        for version in
            number(&range.from) - usize::from(self.has(Fault::FeedStartsEarly))..=range.to.as_ref().map_or(last, number)
        {
            let own = self.version(version)?.1.definition;
            if !own.has_change_feed() {
                return Err(error("the feed is off"));
            }
            for (kind, row) in self.feed.get(version).into_iter().flatten() {
                let row = rearranged(std::slice::from_ref(row), &own.schema, &latest.definition.schema).remove(0);
                let is_lost = *kind == "delete" && self.has(Fault::FeedDropsDeletes);
                rows.extend(
                    (!is_lost)
                        .then(|| [row, vec![Value::String((*kind).to_owned()), Value::Int(version as i64)]].concat()),
                );
            }
        }
        let own = ["_change_type", "_commit_version"].map(String::from);
        Ok(Rows { columns: latest.definition.schema.names().into_iter().chain(own).collect(), rows })
    }

    fn history(&mut self) -> Result<Vec<Commit>, EngineError> {
        let commits = (0..self.versions.len() as u64).map(|version| Commit { version: Some(version), time: None });
        Ok(if self.has(Fault::HistoryOldestFirst) { commits.collect() } else { commits.rev().collect() })
    }

    fn stream(&mut self, reader: &str) -> Result<Rows, EngineError> {
        let (last, latest) = self.latest()?;
        let since = self.streams.get(reader).filter(|_| !self.has(Fault::StreamStartsOver));
        let changes = since.map(|offset| self.feed.iter().take(last + 1).skip(offset + 1).flatten());
        if changes.clone().is_some_and(|mut changes| changes.any(|(kind, _)| *kind != "insert")) {
            return Err(error("a row has changed"));
        }
        let rows = changes.map_or(latest.rows, |changes| changes.map(|(_, row)| row.clone()).collect());
        self.streams.insert(reader.to_owned(), last);
        Ok(Rows { columns: latest.definition.schema.names(), rows })
    }

    fn clone_table(&mut self, name: &str, _: bool) -> Result<(), EngineError> {
        self.clones.insert(name.to_owned(), self.latest()?.1);
        Ok(())
    }

    fn read(&mut self, source: Source<'_>, scan: &Scan) -> Result<Reading, EngineError> {
        let (version, mut table) = match source {
            Source::Version(version) if !self.has(Fault::ClampsVersions) => self.version(version as usize)?,
            Source::Writer(_) if self.has(Fault::CloneFollowsTable) => self.latest()?,
            Source::Writer(name) if self.clones.contains_key(name) => (0, self.clones[name].clone()),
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
