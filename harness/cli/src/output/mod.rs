//! What a run shows and leaves behind. Results go to standard output, and progress to standard error.

mod conformance;
mod draft;
mod junit;
pub mod markdown;
mod merge;
mod page;
mod pairs;
mod progress;
pub mod record;
pub mod report;
mod text;

use std::io::Write;

pub use conformance::{TestRecord, TestResult, conformance_table};
pub use draft::{Draft, write_file};
pub use merge::{merge, missing_shards};
pub use page::page;
pub use progress::Progress;
pub use record::{FORMAT, Record, Verdict};
pub use report::{Report, options, write_folder};
pub use text::print_results;

/// Unlike `println!`, it outlives a closed pipe: the report and the exit status still matter then.
pub fn say(text: &str) {
    drop(writeln!(std::io::stdout(), "{}", printable(text)));
}

pub fn say_json(value: &impl serde::Serialize) -> crate::exit::Result<()> {
    let text = serde_json::to_string_pretty(value).map_err(crate::exit::Error::not_done)?;
    drop(writeln!(std::io::stdout(), "{text}"));
    Ok(())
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

/// Names and messages come from files and engines, and must not drive the terminal.
fn printable(text: &str) -> String {
    let shown = |letter: char| {
        if letter.is_control() && letter != '\n' { letter.escape_default().to_string() } else { letter.into() }
    };
    text.chars().map(shown).collect()
}

/// `1 case`, `2 cases`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
