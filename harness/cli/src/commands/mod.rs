//! One module for each kind of subcommand.

pub mod check;
pub mod engines;
mod gate;
pub mod replay;
pub mod run;
pub mod show;
