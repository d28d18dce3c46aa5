//! deltacheck as a library: generate a [`Case`], run it on an [`Engine`] beside the model, and turn each
//! [`Failure`] into a small [`Finding`].
//!
//! An engine written in Rust implements [`Engine`], and declares in its [`EngineInfo`] what it can do. A [`Generator`]
//! then makes cases for it, and [`check_case`] is the property that proptest holds them to. `examples/own_engine.rs`
//! is a whole one. For a loop of your own, [`Runner`] runs a case and [`Finding::shrink`] shrinks what it finds.
//!
//! It links no Delta engine, so that the judge shares no code with what it judges.

#![warn(missing_docs)]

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
mod forms;
mod generate;
mod given_table;
mod guard;
mod harm;
mod iceberg;
mod known;
mod limits;
mod losses;
mod needs;
#[cfg(feature = "proptest")]
mod property;
mod race;
mod run;
mod runner;
mod shrink;
mod tally;
mod triage;
mod unspecified;
mod upsert;

pub use capability::Capability;
pub use case::{Case, CaseError};
pub use coverage::Pairs;
pub use deltacheck_log as log;
pub use deltacheck_model as model;
pub use engine::{
    Commit, Engine, EngineError, EngineInfo, ErrorClass, Metrics, Racer, Reading, Rows, Source, TableFormat,
};
pub use facts::Facts;
pub use failure::{Blame, Check, Failure, Severity, Signature};
pub use finding::{Finding, Replays};
pub use forms::DeclaredForm;
pub use generate::{Drawn, Generator, Profile};
pub use given_table::{TableRead, TableVerdict};
pub use guard::{call_in_progress, watch_panics};
pub use harm::Harm;
pub use known::{Known, KnownError, KnownFinding, compare_versions};
pub use limits::Limits;
pub use losses::Loss;
#[cfg(feature = "proptest")]
pub use property::check_case;
pub use race::calls::Verb;
pub use race::gate::{Injected, Turnstile};
pub use race::timeline::{Timeline, TimelineCall};
pub use run::{Executor, Refusal, Run, RunError, StepResult};
pub use runner::Runner;
pub use tally::{Counts, Tally};
