//! A [`Campaign`] runs cases on an engine, shrinks what fails, tells new findings from known ones, and gives a
//! [`Report`] with a verdict. The `deltacheck` command and an engine's own `cargo test` both call it.
//!
//! ```
//! use deltacheck_campaign::{Budget, Campaign, Plan, Target, Work};
//! # use deltacheck_reference::Reference as MyEngine;
//!
//! let work = Work::Generate(Plan { budget: Budget::Cases(3), ..Plan::default() });
//! let campaign = Campaign { work, ..Campaign::new(Target::own(MyEngine::in_memory)) };
//! campaign.run().unwrap().assert_passes();
//! ```
#![warn(missing_docs)]

mod accept;
mod adapter_test;
mod bisect;
mod campaign;
pub mod checkout;
mod conform;
pub mod engines;
mod error;
pub mod export;
pub mod files;
pub mod fuzz;
mod grid;
pub mod inputs;
pub mod interrupt;
mod known;
pub mod mutants;
mod options;
pub mod report;
pub mod table;
pub mod words;
mod worker;

pub use accept::{Accepted, Change, accept};
pub use adapter_test::{AdapterResult, test_adapter};
pub use bisect::{Span, bisect};
pub use campaign::{Event, Replayed, Statements};
pub use error::{Error, Result};
pub use grid::Grid;
pub use known::KnownSource;
pub use options::{Budget, Campaign, Plan, Shard, StopAt, Work};
pub use report::{Report, Verdict};
pub use worker::{Launcher, Target, Worker, serve};
