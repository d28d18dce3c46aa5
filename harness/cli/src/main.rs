//! The `deltacheck` command.

mod args;
mod commands;
mod exit;
mod output;
mod settings;

use std::process::ExitCode;

use args::Command;
use exit::Status;

/// The linked engine allocates heavily, and is faster on this than on the system allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    deltacheck_campaign::checkout::carry_sources(include!(concat!(env!("OUT_DIR"), "/sources.rs")));
    let outcome = settings::parse().and_then(|cli| match cli.command {
        Command::Init(args) => commands::init::init(&args),
        Command::Run(args) => commands::run::run(&args),
        Command::Accept(args) => commands::accept::accept(&args),
        Command::Replay(args) => commands::replay::replay(&args),
        Command::Shrink(args) if commands::check::is_table(&args.case) => commands::check::shrink(&args),
        Command::Shrink(args) => commands::replay::shrink(&args),
        Command::Engines(args) => commands::engines::engines(&args),
        Command::Check(args) => commands::check::check(&args),
        Command::Show(args) => commands::show::show(&args),
        Command::Mutants(args) => commands::mutants::mutants(&args),
        Command::Fuzz(args) => commands::fuzz::fuzz(args),
        #[cfg(feature = "fuzz")]
        Command::FuzzWorker => deltacheck_campaign::fuzz::serve().map(|()| Status::NothingNew),
        Command::Conform(args) => commands::conform::conform(&args),
        Command::Grid(args) => commands::grid::grid(args),
        Command::Export(args) => commands::export::export(args),
        Command::Bisect(args) => commands::bisect::bisect(&args),
        Command::Report(args) => commands::report::report(&args),
        Command::Completions { shell } => commands::completions::completions(shell),
        Command::Worker => deltacheck_campaign::serve().map(|()| Status::NothingNew),
    });
    let status = outcome.unwrap_or_else(|error| {
        output::note(&format!("error: {error}"));
        Status::from(&error)
    });
    ExitCode::from(status as u8)
}
