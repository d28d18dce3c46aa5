//! deltacheck as a library: generate a [`Case`], run it on an [`Engine`] beside the model, and turn each
//! [`Failure`] into a small [`Finding`].
//!
//! It links no Delta engine, so that the judge shares no code with what it judges.

mod capability;
mod case;
mod checks;
pub mod choices;
mod coverage;
mod engine;
mod facts;
mod failure;
mod finding;
mod fingerprint;
mod generate;
mod guard;
mod known;
mod losses;
mod needs;
mod runner;
mod shrink;
mod staging;
mod tally;

pub use capability::Capability;
pub use case::{Case, CaseError};
pub use coverage::Pairs;
pub use deltacheck_log as log;
pub use deltacheck_model as model;
pub use engine::{Commit, Engine, EngineError, EngineInfo, ErrorClass, Metrics, Reading, Rows, Source};
pub use facts::Facts;
pub use failure::{Blame, Failure, Severity, Signature};
pub use finding::{Finding, Replays};
pub use generate::{Generator, Profile};
pub use guard::{time_in_engine, watch_panics};
pub use known::{Known, KnownError, KnownFinding, compare_versions};
pub use losses::Loss;
pub use runner::{Executor, Run, RunError, Runner};
pub use tally::{Counts, Tally};
