//! The checks that follow each write, one a file.

mod changes;
mod clones;
mod co_writer;
mod definition;
mod files;
mod filtered_read;
mod given_table;
mod history;
mod isolation;
mod layout;
mod metrics;
mod outcome;
mod own_read;
mod probe;
mod protocol;
mod pruning;
mod race;
mod read;
mod readers;
mod retention;
mod rows;
mod snapshot;
mod stop;
mod stream;
mod time_travel;
mod trial;
mod unchanged;
mod unreadable;
mod untouched;
mod writer_snapshot;
mod written;

pub(crate) use clones::{make_clone, step_on_clone};
pub(crate) use files::{Audit, Files};
pub use given_table::{TableRead, TableVerdict};
pub(crate) use race::end_race;
pub(crate) use readers::Reader;
pub(crate) use snapshot::adopt_choices;
pub(crate) use stop::Stop;
pub(crate) use trial::Trial;
pub(crate) use unreadable::{meets_unreadable, step_on_unreadable};
pub(crate) use untouched::must_list;
pub(crate) use written::Written;

/// A check ends the case with [`Stop`] where the table is in doubt, and otherwise calls [`Trial::report`].
pub(crate) trait Check {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop>;
}

/// These judge a write against the history before it. The first to end the case speaks for it, so the order runs from
/// cause to effect.
pub(crate) const OF_THE_WRITE: &[&dyn Check] = &[
    &untouched::Untouched,
    &unchanged::Unchanged,
    &outcome::Outcome,
    &protocol::Protocol,
    &snapshot::Snapshot,
    &isolation::Isolation,
    &own_read::OwnRead,
    &metrics::Metrics,
    &layout::Layout,
];

/// These look at the table once the history holds the write.
pub(crate) const OF_THE_TABLE: &[&dyn Check] = &[
    &retention::Retention,
    &writer_snapshot::WriterSnapshot,
    &time_travel::TimeTravel,
    &filtered_read::FilteredRead,
    &changes::ChangeFeed,
    &clones::Clones,
    &readers::Readers,
];
