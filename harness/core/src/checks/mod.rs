//! The checks that follow each write, one a file.

mod files;
mod filtered_read;
mod isolation;
mod outcome;
mod own_read;
mod protocol;
mod read;
mod readers;
mod rows;
mod snapshot;
mod time_travel;
mod trial;
mod unchanged;
mod writer_snapshot;

pub(crate) use files::Files;
pub(crate) use read::judge_read;
pub(crate) use readers::Reader;
pub(crate) use trial::{Stop, Trial, Written};

/// A check ends the case with [`Stop`] where the table is in doubt, and otherwise calls [`Trial::report`].
pub(crate) trait Check {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop>;
}

/// These judge a write against the history before it. The first to end the case speaks for it, so the order runs from
/// cause to effect.
pub(crate) const OF_THE_WRITE: [&dyn Check; 6] = [
    &unchanged::Unchanged,
    &outcome::Outcome,
    &protocol::Protocol,
    &snapshot::Snapshot,
    &isolation::Isolation,
    &own_read::OwnRead,
];

/// These look at the table once the history holds the write.
pub(crate) const OF_THE_TABLE: [&dyn Check; 4] =
    [&writer_snapshot::WriterSnapshot, &time_travel::TimeTravel, &filtered_read::FilteredRead, &readers::Readers];
