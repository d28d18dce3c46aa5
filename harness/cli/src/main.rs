//! The `deltacheck` command.

mod args;
mod campaign;
mod commands;
mod engines;
mod exit;
mod inputs;
mod interrupt;
mod output;
mod worker;

use std::process::ExitCode;

use clap::Parser;

use args::{Cli, Command};

/// The linked engine allocates heavily, and is faster on this than on the system allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(args) => commands::run::run(&args),
        Command::Replay(args) => commands::replay::replay(&args),
        Command::Shrink(args) => commands::replay::shrink(&args),
        Command::Engines(args) => commands::engines::engines(&args),
        Command::Check(args) => commands::check::check(&args),
        Command::Show(args) => commands::show::show(&args),
        Command::Worker(args) => worker::serve(&args),
    };
    let status = outcome.unwrap_or_else(|error| {
        output::note(&format!("error: {error}"));
        error.status
    });
    ExitCode::from(status as u8)
}
