//! `deltacheck completions`.

use clap_complete::Shell;

use crate::exit::{Result, Status};
use crate::output::say_verbatim;
use crate::settings;

pub fn completions(shell: Shell) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut settings::command(), "deltacheck", &mut script);
    say_verbatim(&String::from_utf8_lossy(&script))?;
    Ok(Status::NothingNew)
}
