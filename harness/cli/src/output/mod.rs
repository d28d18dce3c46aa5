//! What a command prints. Results go to standard output, and progress to standard error.

pub mod audit;
mod progress;

use std::io::Write;
use std::path::Path;

use deltacheck_campaign::Report;
pub use deltacheck_campaign::words::counted;
use deltacheck_campaign::words::printable;
pub use progress::Progress;

use crate::exit::Status;

/// Prints a run's results, and last the reason for its exit status.
pub fn say_report(report: &Report, folder: Option<&Path>) -> Status {
    say(&report.text());
    folder.iter().for_each(|folder| say(&format!("Report: {}", folder.join("report.json").display())));
    say(&format!("{}.", report.reason));
    report.verdict.into()
}

/// Unlike `println!`, it outlives a closed pipe: the report and the exit status still matter then.
pub fn say(text: &str) {
    drop(writeln!(std::io::stdout(), "{}", printable(text)));
}

/// For a result that is the command's whole point, so that a failure to write it is the command's failure.
pub fn deliver(text: &str) -> crate::exit::Result<()> {
    let mut out = std::io::stdout().lock();
    let written = out.write_all(printable(text).as_bytes()).and_then(|()| out.flush());
    written.map_err(|error| crate::exit::Error::not_done(format!("cannot write the output: {error}")))
}

pub fn deliver_json(value: &impl serde::Serialize) -> crate::exit::Result<()> {
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    let written = serde_json::to_writer_pretty(&mut out, value).map_err(std::io::Error::from);
    let written = written.and_then(|()| writeln!(out)).and_then(|()| out.flush());
    written.map_err(|error| crate::exit::Error::not_done(format!("cannot write the output: {error}")))
}

/// For a program's text, which is of no use unless all of it arrives.
pub fn say_verbatim(text: &str) -> crate::exit::Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(crate::exit::Error::not_done(error)),
        _ => Ok(()),
    }
}

pub fn note(text: &str) {
    drop(writeln!(std::io::stderr(), "{}", printable(text)));
}
