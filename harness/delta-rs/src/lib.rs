//! The `deltalake` crate under test: as an engine, and as a set of log parsers to fuzz.

#[cfg(feature = "engine")]
mod engine;
pub mod fuzz;

#[cfg(feature = "engine")]
pub use engine::{DeltaRs, Store};
