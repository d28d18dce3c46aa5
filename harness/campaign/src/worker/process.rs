//! The supervisor's end of a worker's process.

use std::borrow::Cow;
use std::io;
use std::process::Command;
use std::time::Duration;

use deltacheck_adapters::process::{NoMessage, Process};
use deltacheck_core::{Check, EngineInfo, Failure, Known, Run, RunError};
use deltacheck_log::scratch::ScratchPrefix;
use deltacheck_log::without_secrets;
use tempfile::TempDir;

use super::orders::{Answer, Message, Order, Setup};
use crate::engines::{Lineup, Store};
use crate::error::{Error, Result};
use crate::interrupt;

/// How soon a wait notices Ctrl-C.
const POLL: Duration = Duration::from_millis(500);
/// How many such waits a worker with linked engines gets to start. An adapter's start has a time limit of its own.
const START_POLLS: usize = 120;
/// Rust's exit status after a panic. An engine's panics are caught, so it means one of ours.
const PANICKED: i32 = 101;

pub(super) struct WorkerProcess {
    process: Process<Answer>,
    pub info: (EngineInfo, Vec<EngineInfo>),
    /// The supervisor owns the place of the tables, so that it is removed however the worker ends. It goes last.
    _place: (Option<TempDir>, Option<Prefix>),
}

struct Prefix(ScratchPrefix);

impl Drop for Prefix {
    fn drop(&mut self) {
        if let Err(cause) = self.0.clear() {
            eprintln!("{} is deltacheck's, and could not be deleted: {cause}", self.0.url());
        }
    }
}

fn cannot_start(cause: impl std::fmt::Display) -> Error {
    Error::not_done(without_secrets(&format!("cannot start a worker: {cause}")))
}

impl WorkerProcess {
    pub fn start(lineup: &Lineup) -> Result<Self> {
        let (folder, prefix) = match lineup.store() {
            Store::Memory => (None, None),
            Store::Folder => (Some(TempDir::with_prefix("deltacheck-").map_err(cannot_start)?), None),
            Store::Remote(url) => {
                let prefix = ScratchPrefix::below(&url).map_err(|cause| cannot_start(format!("{url}: {cause}")))?;
                (Some(TempDir::with_prefix("deltacheck-").map_err(cannot_start)?), Some(Prefix(prefix)))
            }
        };
        let setup = Setup {
            options: lineup.options.clone(),
            places: lineup.places(),
            folder: folder.as_ref().map(|folder| folder.path().to_owned()),
            prefix: prefix.as_ref().map(|prefix| prefix.0.url().to_string()),
        };
        let mut process = spawn(lineup, &setup).map_err(cannot_start)?;
        for _ in (0..).take_while(|polls| lineup.has_adapters() || *polls < START_POLLS) {
            match process.receive(POLL) {
                Ok(Answer::Ready(info)) => return Ok(Self { process, info: info?, _place: (folder, prefix) }),
                Err(NoMessage::TimedOut) if interrupt::asked() => {
                    return Err(Error::not_done("interrupted while an engine was starting"));
                }
                Err(NoMessage::TimedOut) => {}
                _ => break,
            }
        }
        Err(cannot_start(process.stop()))
    }

    pub fn avoid(&self, known: &Known) -> Result<()> {
        self.process.send(&Message::Avoid(Cow::Borrowed(known))).map_err(cannot_start)
    }

    /// Also returns itself, unless it is of no further use.
    pub fn carry_out(
        mut self,
        order: Order<'_>,
        lineup: &Lineup,
    ) -> std::result::Result<(Run, Option<Self>), RunError> {
        let (case, options) = (order.case.as_ref(), &lineup.options);
        self.process.send(&Message::Do(order.clone())).map_err(|error| RunError(error.to_string()))?;
        let mut step = 0;
        let failure = loop {
            match self.process.receive(POLL) {
                Ok(Answer::Step(next)) => step = next,
                Ok(Answer::Done(run)) => {
                    // A slow leak is charged to no one call, so the process makes way before it fills the machine.
                    let is_small = self.process.memory_mib() <= options.memory_limit;
                    return Ok((run?, is_small.then_some(self)));
                }
                Ok(Answer::Hang) => {
                    let limit = options.step_timeout.saturating_mul(case.time_factor());
                    break Failure::new(
                        Check::Crash,
                        "hang",
                        format!("The engine does not finish a step in {limit:?}"),
                    );
                }
                Ok(Answer::OutOfMemory) => {
                    let title = format!("The engine takes more than {} MiB of memory", options.memory_limit);
                    break Failure::new(Check::Crash, "memory", title);
                }
                // Ctrl-C need not sit out a hang.
                Err(NoMessage::TimedOut) if interrupt::asked() => return Ok((Run::default(), None)),
                Err(NoMessage::TimedOut) => {}
                Ok(Answer::Ready(_)) | Err(NoMessage::Ended | NoMessage::OutOfMemory) => {
                    let exit = self.process.stop();
                    if exit.status.and_then(|status| status.code()) == Some(PANICKED) {
                        return Err(RunError(format!("a bug in deltacheck: {exit}\n\n{case}")));
                    }
                    if !lineup.has_foreign_code() {
                        return Err(RunError(format!("a worker of deltacheck ended, and not by an engine: {exit}")));
                    }
                    break Failure::new(Check::Crash, "abort", "The engine ends its process")
                        .detail(without_secrets(&exit.to_string()));
                }
            }
        };
        Ok((Run::crashed(case, step, failure, self.info.0.float_order), None))
    }
}

fn spawn(lineup: &Lineup, setup: &Setup) -> io::Result<Process<Answer>> {
    let mut command = Command::new(lineup.worker_program()?);
    // An engine would put a backtrace into its messages, and be slow to make each.
    command.arg("worker").env("RUST_BACKTRACE", "0").env("RUST_LIB_BACKTRACE", "0");
    let process = Process::start(command, |line| {
        // An answer that cannot be read must not be waited for.
        let unreadable = |cause| RunError(format!("a bug in deltacheck: a worker's answer cannot be read: {cause}"));
        Some(serde_json::from_slice(line).unwrap_or_else(|cause| Answer::Done(Err(unreadable(cause)))))
    })?;
    process.send(setup)?;
    Ok(process)
}
