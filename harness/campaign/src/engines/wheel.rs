//! The Python environment into which the wheel installed this command.

use std::path::PathBuf;
use std::process::{Command, Stdio};

/// The one engine that is taken from there. Its package has the same name.
const PACKAGE: &str = "deltalake";

/// The interpreter of that environment, if there is one and the bare name of `engine` stands for its package.
pub fn python_with(engine: &str) -> Option<PathBuf> {
    if engine != PACKAGE {
        return None;
    }
    // The installer puts the interpreter into this script's first line. It need not be beside it, or on the PATH.
    let script = std::env::current_exe().ok()?.canonicalize().ok()?.with_file_name("deltacheck-python");
    let text = std::fs::read_to_string(&script).ok()?;
    // The system would end the path at a space, and pip does not quote it.
    let mut python = Command::new(text.lines().next()?.strip_prefix("#!")?);
    let output = python.arg(script).arg(PACKAGE).stdin(Stdio::null()).output().ok()?;
    String::from_utf8(output.stdout).ok().filter(|_| output.status.success()).map(PathBuf::from)
}
