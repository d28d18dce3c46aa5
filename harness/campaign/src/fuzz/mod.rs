//! Builds the libFuzzer targets, runs them for a time, and reports what they find; or replays such findings.

mod build;
mod findings;
mod fuzzer;
mod judge;
mod options;
mod report;
mod run;
mod subject;

pub use deltacheck_fuzz::Target;
#[cfg(feature = "fuzz")]
pub use judge::serve;
pub use options::{FuzzEvent, FuzzOptions};
pub use run::fuzz;
