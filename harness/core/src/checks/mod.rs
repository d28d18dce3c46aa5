//! The checks, one a file. `docs/checks.md` says what each holds.
//!
//! Every check is a function of one form: it reads a [`Context`] and an observation, and reports to a [`Sink`].
//! It neither calls an engine nor changes the model; the runner does both. A failure after which the table is still
//! sound goes to [`Sink::report`]. One that leaves the table in doubt is returned, and the runner decides whether the case
//! can go on.

mod answers;
pub(crate) mod changes;
pub(crate) mod clones;
mod definition;
pub(crate) mod files;
pub(crate) mod form;
pub(crate) mod history;
mod isolation;
mod layout;
mod metrics;
pub(crate) mod observation;
pub(crate) mod outcome;
pub(crate) mod own_read;
pub(crate) mod protocol;
pub(crate) mod pruning;
pub(crate) mod race;
pub(crate) mod read;
pub(crate) mod retention;
pub(crate) mod rows;
pub(crate) mod sink;
pub(crate) mod snapshot;
pub(crate) mod stream;
mod unchanged;
pub(crate) mod unreadable;
pub(crate) mod untouched;
pub(crate) mod upkeep;
pub(crate) mod writer_snapshot;

use observation::{Context, Write};
use sink::{Checked, Sink};

/// These judge each write, against the model as it was before it. The first to end the case speaks for it, so the order
/// runs from cause to effect.
pub(crate) const OF_A_WRITE: &[fn(&Context<'_>, &Write<'_>, &mut Sink) -> Checked] = &[
    untouched::check,
    unchanged::check,
    outcome::check,
    protocol::check,
    snapshot::check,
    isolation::check,
    own_read::check,
    metrics::check,
    form::check,
    upkeep::check,
    layout::check,
];

/// These hold of a write whatever it means: an error changes nothing, and the table obeys the protocol and reads.
pub(crate) const OF_ANY_WRITE: &[fn(&Context<'_>, &Write<'_>, &mut Sink) -> Checked] =
    &[unchanged::check, protocol::check, snapshot::check_readable, own_read::check];
