//! Carries out the steps in which deltacheck itself changes a table's files.

use std::io::ErrorKind;

use deltacheck_log::scratch::{age, lay_out_parquet, require_unknown_feature};
use deltacheck_model::{Staging, Unjudged};

use crate::checks::{Stop, Trial};

const MILLIS_AN_HOUR: i64 = 3_600_000;

pub(crate) fn stage(trial: &mut Trial<'_>, staging: &Staging) -> Result<(), Stop> {
    let (Some(scratch), Some(files)) = (&trial.scratch, &mut trial.files) else {
        return Err(Unjudged::Unspecified("the engine gives no way to change its files".to_owned()).into());
    };
    trial.history.stage(staging)?;
    let done = match (staging, trial.history.current(), &files.latest) {
        (Staging::AdvanceClock { hours }, ..) => age(&**scratch, i64::from(*hours) * MILLIS_AN_HOUR),
        (Staging::ParquetFolder { .. }, Some(table), _) => lay_out_parquet(&**scratch, table),
        (Staging::RequireUnknownFeature, _, Some(latest)) => {
            trial.made_by.push(trial.index);
            require_unknown_feature(&**scratch, latest)
        }
        _ => Err(ErrorKind::Unsupported.into()),
    };
    done.map_err(|error| match error.kind() {
        ErrorKind::Unsupported | ErrorKind::InvalidFilename => Stop::from(Unjudged::Unspecified(error.to_string())),
        _ => Stop::Environment(format!("cannot change the table's files: {error}")),
    })?;
    files.reread()?;
    trial.call(|engine| engine.refresh())?.map_err(|error| Stop::Environment(error.message))
}
