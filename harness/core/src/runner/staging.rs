//! Carries out the steps in which deltacheck itself changes a table's files.

use std::io::ErrorKind;

use deltacheck_log::scratch::{age, lay_out_parquet, point_to_lost_checkpoint, require_unknown_feature};
use deltacheck_model::{Staging, Unjudged};

use super::session::Session;
use crate::checks::sink::{Checked, Stop};

const MILLIS_AN_HOUR: i64 = 3_600_000;

impl Session<'_> {
    pub fn stage(&mut self, staging: &Staging) -> Checked {
        let (Some(scratch), Some(files)) = (&self.scratch, &mut self.files) else {
            return Err(Unjudged::Unspecified("the engine gives no way to change its files".to_owned()).into());
        };
        self.model.history_mut().stage(staging)?;
        let done = match (staging, self.model.history().current(), &files.latest) {
            (Staging::AdvanceClock { hours }, ..) => age(&**scratch, i64::from(*hours) * MILLIS_AN_HOUR),
            (Staging::ParquetFolder { .. }, Some(table), _) => lay_out_parquet(&**scratch, table),
            (Staging::RequireUnknownFeature, _, Some(latest)) => {
                self.model.made_by.push(self.index);
                require_unknown_feature(&**scratch, latest)
            }
            (Staging::PointToLostCheckpoint, _, Some(latest)) => point_to_lost_checkpoint(&**scratch, latest),
            _ => Err(ErrorKind::Unsupported.into()),
        };
        done.map_err(|error| match error.kind() {
            ErrorKind::Unsupported | ErrorKind::InvalidFilename => Stop::from(Unjudged::Unspecified(error.to_string())),
            _ => Stop::Environment(format!("cannot change the table's files: {error}")),
        })?;
        files.reread()?;
        self.engines.refresh_writer()
    }
}
