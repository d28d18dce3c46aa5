//! The worker's end: runs each case that it is sent.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, Write};
use std::os::fd::AsFd;

use deltacheck_core::{Known, RunError, watch_panics};

use super::orders::{Answer, Message, Setup};
use super::watchdog::Watchdog;
use crate::engines::{Lineup, Started};
use crate::error::{Error, Result};
use crate::files;

/// Names a file that always holds the case in progress, for whoever instruments an engine.
const CASE_FILE: &str = "DELTACHECK_CASE_FILE";

/// Makes this process a worker, until its input ends. A program that runs named engines must call this when it is
/// started with the one argument `worker`.
pub fn serve() -> Result<()> {
    let answers = private_stdout().map_err(Error::not_done)?;
    watch_panics();
    let mut lines = io::stdin().lock().lines();
    let first = lines.next().transpose().map_err(Error::not_done)?.unwrap_or_default();
    let Setup { options, places, folder, prefix } = serde_json::from_str(&first).map_err(Error::bad_input)?;
    let started = Lineup::with_places(&options, Some(&places))
        .and_then(|lineup| lineup.start(folder.as_deref(), prefix.as_deref()));
    send(&answers, &Answer::Ready(started.as_ref().map(Started::info).map_err(Error::clone)))?;
    let mut engines = started?;
    let for_watchdog = answers.try_clone().map_err(Error::not_done)?;
    let watchdog = Watchdog::start(&options, move |answer| drop(send(&for_watchdog, &answer)));

    let mut known = Known::default();
    for line in lines {
        let run = match serde_json::from_str(&line.map_err(Error::not_done)?) {
            Err(cause) => Err(RunError(format!("a bug in deltacheck: a worker cannot read its order: {cause}"))),
            Ok(Message::Avoid(findings)) => {
                known = findings.into_owned();
                continue;
            }
            Ok(Message::Do(order)) => {
                watchdog.allow_for(&order.case);
                let note =
                    |path: OsString| files::write_own(path.as_ref(), &[files::CASE_MARK], order.case.to_string());
                let noted =
                    std::env::var_os(CASE_FILE).map_or(Ok(()), note).map_err(|error| RunError(error.to_string()));
                // If the supervisor has gone, the last `send` says so.
                let on_step = |step| drop(send(&answers, &Answer::Step(step)));
                noted.and_then(|()| order.carry_out(&mut engines, &known, folder.as_deref(), on_step))
            }
        };
        send(&answers, &Answer::Done(run))?;
    }
    Ok(())
}

fn send(mut to: &File, answer: &Answer) -> Result<()> {
    let line = serde_json::to_string(answer).map_err(Error::not_done)? + "\n";
    to.write_all(line.as_bytes()).map_err(Error::not_done)
}

/// Takes standard output for the answers, and sends whatever an engine prints to standard error.
fn private_stdout() -> io::Result<File> {
    let answers = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: both descriptors stay open for the life of the process.
    if unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(answers.into())
}
