//! One module for each kind of subcommand.

pub mod check;
mod gate;
pub mod show;
pub mod replay;
pub mod run;
