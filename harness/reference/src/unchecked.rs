//! Writes the table of a case without judging any step, for a fuzzer that needs many logs.

use std::sync::Arc;

use deltacheck_core::{Case, Engine};
use deltacheck_log::scratch::{age, lay_out_parquet, point_to_lost_checkpoint, require_unknown_feature};
use deltacheck_log::{MemoryStorage, Table};
use deltacheck_model::{Action, Committed, History, Operation, Request, Staging, Step, VersionRef};

use crate::engine::Reference;

const MILLIS_AN_HOUR: i64 = 3_600_000;

/// As [`crate::table_of`], but faster. It passes over reads and clones, starts every write from the
/// latest version, and ends at a step that the model cannot follow.
pub fn unchecked_table_of(case: &Case) -> Arc<MemoryStorage> {
    let engine = Reference::in_memory();
    let mut writer = Writer { history: History::new(engine.info().float_order), engine };
    case.steps.iter().filter(|step| step.table.is_none()).try_for_each(|step| writer.take(step));
    writer.engine.memory
}

struct Writer {
    engine: Reference,
    history: History,
}

impl Writer {
    fn take(&mut self, step: &Step) -> Option<()> {
        match &step.action {
            Action::Write(operation) => self.write(step, operation)?,
            Action::Stage(staging) => self.stage(staging)?,
            _ => {}
        }
        self.history.finish(step);
        Some(())
    }

    fn write(&mut self, step: &Step, operation: &Operation) -> Option<()> {
        let start = self.history.latest();
        let mut expected = self.history.expect_in(&step.form, start, operation).ok()?;
        let labelled = match &mut expected.request {
            Request::Restore(to) => std::slice::from_mut(to),
            Request::Vacuum(vacuum) => &mut vacuum.keep[..],
            _ => &mut [],
        };
        for version in labelled.iter_mut().filter(|version| version.label().is_some()) {
            *version = VersionRef::Number(self.history.number(self.history.resolve(version).ok()?.version()?));
        }
        if self.engine.write(None, &expected.request).is_ok() {
            let number = Table::open(self.engine.memory.clone()).ok()?.latest_version();
            let rows = expected.outcomes.reference()?.clone();
            let committed = (self.history.latest_number() != Some(number)).then_some(Committed { number, rows });
            self.history.accept(start, operation, &expected.outcomes, committed);
        }
        Some(())
    }

    fn stage(&mut self, staging: &Staging) -> Option<()> {
        self.history.stage(staging).ok()?;
        let files = &self.engine.memory;
        let latest = || Table::open(files.clone()).ok()?.latest().ok();
        match staging {
            Staging::AdvanceClock { hours } => age(&**files, i64::from(*hours) * MILLIS_AN_HOUR).ok()?,
            Staging::ParquetFolder { .. } => lay_out_parquet(&**files, self.history.current()?).ok()?,
            Staging::RequireUnknownFeature => require_unknown_feature(&**files, &latest()?).ok()?,
            Staging::PointToLostCheckpoint => point_to_lost_checkpoint(&**files, &latest()?).ok()?,
        }
        self.engine.refresh().ok()
    }
}
