//! The operations that change a table. Each plans on its snapshot, writes its files, and then commits.

mod admission;
mod alter;
mod checkpoint;
mod clone;
mod commit;
mod conflicts;
mod create;
mod dml;
mod edit;
mod files;
mod merge;
mod partition;
mod paths;
mod protocol;
mod rearrange;
mod side_files;
mod spark_hash;
mod statistics;
mod sweep;
mod unreadable;

use std::rc::Rc;

use deltacheck_core::Metrics;
use deltacheck_log::actions::{Action, Txn};
use deltacheck_log::{ChangeKind, now};
use deltacheck_model::{Alter, Reorganization, Request, Row};

use crate::design::Design;
use crate::error::{Error, Result};
use crate::seams::Safeguard;
use crate::table::{Table, Version};
use conflicts::Reads;

/// One operation on its way to a commit.
struct Transaction<'a> {
    table: &'a Table,
    /// `None` where there is no table yet.
    start: Option<Rc<Version>>,
    /// As the commit will leave it.
    design: Design,
    /// As `commitInfo` names it.
    operation: &'static str,
    reads: Reads,
    actions: Vec<Action>,
    changes: Vec<(ChangeKind, Row)>,
    /// Whether the added and removed files alone would give a wrong change feed.
    hides_changes: bool,
}

impl Table {
    /// Gives the version that the writer is left with.
    pub fn write(&self, start: Option<Rc<Version>>, request: &Request) -> Result<(u64, Metrics)> {
        // No file may have a deletion vector by the time that the feature goes.
        let start = match request {
            Request::Alter(Alter::DropFeature(_)) => {
                let (purged, _) = self.write(start, &Request::Reorganize(Reorganization::Purge(None)))?;
                Some(self.version(purged)?)
            }
            _ => start,
        };
        let design =
            start.as_ref().map(|start| self.check_writable(start).map(|()| start.design.clone())).transpose()?;
        let mut transaction = Transaction::new(self, start, design.unwrap_or_default());
        // These three commit nothing, so an old snapshot has nothing to tell them.
        let upkeep = |work: &dyn Fn(&Version) -> Result<()>| {
            let latest = self.latest()?;
            work(&latest).map(|()| (latest.number(), Metrics::default()))
        };
        match request {
            Request::Vacuum(vacuum) => upkeep(&|latest| self.vacuum(latest, vacuum)),
            Request::Checkpoint => upkeep(&|latest| self.checkpoint(latest)),
            Request::CleanLog => upkeep(&|latest| self.clean_log(latest)),
            _ => {
                transaction.plan(request)?;
                Ok((transaction.commit()?, transaction.metrics()))
            }
        }
    }
}

impl<'a> Transaction<'a> {
    fn new(table: &'a Table, start: Option<Rc<Version>>, design: Design) -> Self {
        let (actions, changes) = Default::default();
        Self {
            table,
            start,
            design,
            operation: "WRITE",
            reads: Reads::Everything,
            actions,
            changes,
            hides_changes: false,
        }
    }

    fn start(&self) -> Result<Rc<Version>> {
        self.start.clone().ok_or_else(|| Error::invalid("there is no table"))
    }

    fn plan(&mut self, request: &Request) -> Result<()> {
        if let Some(own) = request.rows().and_then(|batch| batch.options.transaction.as_ref()) {
            let is_done =
                self.start()?.snapshot.transactions().any(|it| it.app_id == own.app_id && it.version >= own.version);
            if is_done && self.table.enforces(Safeguard::RepeatedTransaction) {
                return Ok(());
            }
            self.actions
                .push(Txn { app_id: own.app_id.clone(), version: own.version, last_updated: Some(now()) }.into());
        }
        match request {
            Request::Create(definition) => self.create(definition),
            Request::Convert { partition_by } => self.convert(partition_by),
            _ if self.start.is_none() => self.start().map(drop),
            Request::Append(batch) => self.append(batch),
            Request::Overwrite(batch) => self.overwrite(batch),
            Request::ReplaceWhere { predicate, rows } => self.replace_where(predicate, rows),
            Request::Delete { predicate } => self.delete(predicate.as_ref()),
            Request::Update { assignments, predicate } => self.update(assignments, predicate.as_ref()),
            Request::Merge { source, on, clauses } => self.merge(source, on, clauses),
            Request::Optimize { predicate, z_order } => self.optimize(predicate.as_ref(), z_order),
            Request::Replace(definition) => self.replace(definition),
            Request::Reorganize(Reorganization::Purge(predicate)) => self.purge(predicate.as_ref()),
            Request::Reorganize(Reorganization::Recluster)
                if self.design.cluster_by.as_ref().is_none_or(Vec::is_empty) =>
            {
                Err(Error::invalid("the table is not clustered"))
            }
            Request::Reorganize(Reorganization::Recluster) => self.optimize(None, &[]),
            Request::Alter(alter) => self.alter(alter),
            Request::Restore(to) => self.restore(&*self.table.travel(to)?),
            // These commit nothing, so `Table::write` does them without a transaction.
            Request::Vacuum(_) | Request::Checkpoint | Request::CleanLog => Ok(()),
        }
    }

    fn metrics(&self) -> Metrics {
        let rows = |kind| Some(self.changes.iter().filter(|(own, _)| *own == kind).count() as u64);
        let files = |name| Some(self.actions.iter().filter(|action| action.name() == name).count() as u64);
        if !matches!(self.operation, "WRITE" | "DELETE" | "UPDATE" | "MERGE" | "OPTIMIZE") {
            return Metrics::default();
        }
        Metrics {
            rows_inserted: rows(ChangeKind::Insert),
            rows_updated: rows(ChangeKind::UpdatePostimage),
            rows_deleted: rows(ChangeKind::Delete),
            files_added: files("add"),
            bytes_added: None,
            files_removed: files("remove"),
        }
    }
}
