//! Runs the programs that an install needs.

use std::ffi::OsStr;
use std::io;
use std::process::{Command, Stdio};

use super::error::SetupError;

/// The first word that starts with a digit in what a tool says of itself.
pub(super) fn version_of(program: impl AsRef<OsStr>, flag: &str) -> Option<String> {
    let output = Command::new(program).arg(flag).stdin(Stdio::null()).output().ok()?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    // A JVM first repeats the options that it finds in the environment.
    let lines = text.lines().filter(|line| output.status.success() && !line.contains("Picked up"));
    let mut words = lines.flat_map(|line| line.split([' ', '"', '\u{1b}']));
    words.find(|word| word.starts_with(|letter: char| letter.is_ascii_digit())).map(str::to_owned)
}

/// It prints to standard error. `what` names it in an error.
pub(super) fn run(command: &mut Command, what: &str) -> Result<(), SetupError> {
    match command.stdin(Stdio::null()).stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(SetupError::Failed(format!("{what} failed ({status}); its own words are above"))),
        Err(error) => Err(SetupError::Failed(format!("cannot run {what}: {error}"))),
    }
}
