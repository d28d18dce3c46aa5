//! Judges inputs without libFuzzer, in a process of its own, so that an abort or a hang is one more failure.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use deltacheck_adapters::process::{NoMessage, Process};
use deltacheck_fuzz::{Fatal, Input, NEXT_INPUT, Verdict};

use super::options::FuzzOptions;
use crate::error::{Error, Result};

/// Makes this process a judge of inputs, until its input ends. A program that fuzzes must call this when it is started
/// with the one argument `fuzz-worker`.
#[cfg(feature = "fuzz")]
pub fn serve() -> Result<()> {
    deltacheck_fuzz::serve::<deltacheck_delta_rs::parsers::DeltaRsParsers>().map_err(Error::not_done)
}

/// Has a request for more memory fail, even if the memory would never be touched. Only Linux has a limit that means
/// this. Elsewhere, the cap is on the memory that a process is seen to hold.
pub fn cap_memory(command: &mut Command, mebibytes: u64) {
    if !cfg!(target_os = "linux") {
        return;
    }
    let limit = libc::rlimit { rlim_cur: mebibytes << 20, rlim_max: mebibytes << 20 };
    // SAFETY: `setrlimit` only reads its argument, and may be called between `fork` and `exec`. If it fails, a lower
    // limit is in force already.
    unsafe {
        command.pre_exec(move || {
            libc::setrlimit(libc::RLIMIT_DATA, &raw const limit);
            Ok(())
        });
    }
}

pub struct Judge<'a> {
    options: &'a FuzzOptions,
    /// `None` is this very program.
    program: Option<PathBuf>,
    /// `None` after a death, until the next input.
    worker: Option<Process<Verdict>>,
}

impl<'a> Judge<'a> {
    pub fn new(options: &'a FuzzOptions, program: Option<PathBuf>) -> Self {
        Self { options, program, worker: None }
    }

    pub fn judge(&mut self, input: &Input) -> Result<Verdict> {
        self.ask(input).map_err(|error| Error::not_done(format!("cannot run a worker: {error}")))
    }

    fn ask(&mut self, input: &Input) -> io::Result<Verdict> {
        let mut worker = self.worker.take().map_or_else(|| self.start(), Ok)?;
        worker.send(input)?;
        let fatal = match worker.receive(self.options.input_timeout) {
            Ok(verdict) => {
                self.worker = Some(worker);
                return Ok(verdict);
            }
            Err(NoMessage::TimedOut) => Fatal::Hang,
            Err(NoMessage::OutOfMemory) => Fatal::Swollen,
            Err(NoMessage::Ended) => Fatal::Death,
        };
        let stderr = worker.stop().stderr;
        Ok((input.clone(), vec![fatal.failure(stderr.rsplit(NEXT_INPUT).next().unwrap_or_default())]))
    }

    fn start(&self) -> io::Result<Process<Verdict>> {
        let mut command = Command::new(self.program.clone().map_or_else(std::env::current_exe, Ok)?);
        // A backtrace shows who has asked for too much memory. One in each of the kernel's errors would be slow.
        command.arg("fuzz-worker").env("RUST_BACKTRACE", "1").env("RUST_LIB_BACKTRACE", "0");
        // A sanitizer maps terabytes that it never touches.
        if self.program.is_none() || self.options.sanitizer.is_none() {
            cap_memory(&mut command, self.options.memory_limit);
        }
        let mut worker = Process::start(command, |line| serde_json::from_slice(line).ok())?;
        worker.limit_memory(self.options.memory_limit);
        Ok(worker)
    }
}
