//! Engines that run as programs of their own, and speak the protocol of `docs/adapters.md`.
//!
//! A [`Manifest`] describes one that ships with deltacheck, and installs it. A [`Launch`] says how to start that or any
//! other, and an [`Adapter`] is the running program as an engine.

#![warn(missing_docs)]

mod actors;
mod adapter;
mod exercises;
mod memory;
pub mod process;
mod rows;
pub mod s3;
mod session;
mod setup;
mod wire;

pub use adapter::Adapter;
pub use exercises::exercises;
pub use rows::rows_in_file;
pub use setup::{Launch, Manifest, SetupError, cache_folder, shipped_known_findings};
