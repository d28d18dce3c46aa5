//! A worker holds the engines of a run, and runs cases on them.
//!
//! Named engines get a process of their own, so that an abort, a hang or a runaway allocation is a finding and not the
//! end of the campaign. Both ends are the same program, and speak lines of JSON that are no public format.

mod launcher;
mod orders;
mod process;
mod serve;
mod watchdog;

pub use launcher::{Launcher, Target, Worker};
pub(crate) use orders::How;
pub use serve::serve;
