//! One module for each kind of subcommand.

pub mod check;
mod gate;
pub mod replay;
pub mod run;
pub mod show;
