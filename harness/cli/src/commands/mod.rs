//! One module for each kind of subcommand.

mod gate;
pub mod replay;
pub mod run;
