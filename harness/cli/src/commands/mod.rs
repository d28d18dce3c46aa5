//! One module for each kind of subcommand.

pub mod accept;
pub mod bisect;
pub mod check;
pub mod completions;
pub mod conform;
pub mod engines;
pub mod export;
pub mod fuzz;
pub mod grid;
pub mod init;
pub mod mutants;
pub mod replay;
pub mod report;
pub mod run;
pub mod show;
