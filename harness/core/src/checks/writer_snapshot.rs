//! After its own operation, a writer holds a version that exists, with that version's rows.

use deltacheck_model::{Scan, Unjudged};

use super::rows::{Seen, rows_of};
use super::{Check, Stop, Trial, Written};
use crate::engine::Source;
use crate::failure::Failure;

const CHECK: &str = "writer-snapshot";

pub(super) struct WriterSnapshot;

impl Check for WriterSnapshot {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop> {
        let (Some(writer), Some(start), Ok(_)) = (written.step.own_writer(), written.start, &written.reply) else {
            return Ok(());
        };
        let reading = match trial.call(|engine| engine.read(Source::Writer(writer), &Scan::default()))? {
            Ok(reading) => reading,
            Err(_) if !trial.history.is_retained(start) => {
                return Err(Unjudged::Unspecified(format!("VACUUM took the files of {writer}'s snapshot")).into());
            }
            Err(error) => {
                let title = format!("A writer cannot read its snapshot after its {}", written.keyword());
                return Err(Failure::new(CHECK, "unreadable", title).error(&error.message).into());
            }
        };
        let Some(version) = trial.history.numbered(reading.version).filter(|version| *version >= start) else {
            let title = format!("{} leaves its writer at the wrong version", written.keyword());
            return Err(Failure::new(CHECK, "version", title).detail(format!("It holds {}.", reading.version)).into());
        };
        let table = trial.history.table(version);
        let names = table.definition.schema.names();
        let rows = rows_of(CHECK, &reading, &names).map_err(Stop::Failed)?;
        let seen =
            Seen { check: CHECK, by: "A writer's snapshot", version: reading.version, names: &names, rows: &rows };
        if let Some(failure) = seen.against(&table.rows) {
            return Err(failure.blame(trial.blame_read(version)).into());
        }
        trial.history.hold(writer, version);
        Ok(())
    }
}
