//! Judges inputs without libFuzzer, in a process of its own, so that an abort or a hang is one more failure.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};

use deltacheck_core::Failure;
use deltacheck_fuzz::{Fatal, Input, Target, announce_calls};
use tempfile::NamedTempFile;

use super::FuzzArgs;
use crate::exit::{Error, Result, Status};

/// The input in its concrete form, and how it fails.
type Verdict = (Input, Vec<Failure>);

/// The worker's end.
pub fn serve() -> Result<Status> {
    announce_calls();
    for line in io::stdin().lock().lines() {
        let input: Input = serde_json::from_str(&line.map_err(Error::not_done)?).map_err(Error::bad_input)?;
        let (concrete, failures) = Target::named(&input.target).map_err(Error::bad_input)?.judge(&input.bytes);
        let verdict: Verdict = (Input { target: input.target, bytes: concrete.into_owned() }, failures);
        send(&mut io::stdout(), &verdict).map_err(Error::not_done)?;
    }
    Ok(Status::NothingNew)
}

fn send(pipe: &mut impl Write, message: &impl serde::Serialize) -> io::Result<()> {
    pipe.write_all((serde_json::to_string(message)? + "\n").as_bytes())
}

/// Has a request for more memory fail, even if the memory would never be touched.
pub fn cap_memory(command: &mut Command, mebibytes: u64) {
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
    args: &'a FuzzArgs,
    /// `None` after a death, until the next input.
    worker: Option<Worker>,
}

impl<'a> Judge<'a> {
    pub fn new(args: &'a FuzzArgs) -> Self {
        Self { args, worker: None }
    }

    pub fn judge(&mut self, input: &Input) -> Result<Verdict> {
        self.ask(input).map_err(|error| Error::not_done(format!("cannot run a worker: {error}")))
    }

    fn ask(&mut self, input: &Input) -> io::Result<Verdict> {
        let mut worker = self.worker.take().map_or_else(|| Worker::start(self.args.memory_limit), Ok)?;
        worker.stderr.as_file().set_len(0)?;
        // If it has died, the answers say so.
        drop(worker.child.stdin.as_mut().map(|orders| send(orders, input)));
        let fatal = match worker.answers.recv_timeout(self.args.input_timeout) {
            Ok(verdict) => {
                self.worker = Some(worker);
                return Ok(verdict);
            }
            Err(RecvTimeoutError::Timeout) => Fatal::Hang,
            Err(RecvTimeoutError::Disconnected) => Fatal::Death,
        };
        let printed = std::fs::read(worker.stderr.path())?;
        Ok((input.clone(), vec![fatal.failure(&String::from_utf8_lossy(&printed))]))
    }
}

struct Worker {
    child: Child,
    answers: Receiver<Verdict>,
    stderr: NamedTempFile,
}

impl Worker {
    fn start(memory_limit: u64) -> io::Result<Self> {
        let stderr = NamedTempFile::with_prefix("deltacheck-")?;
        let mut command = Command::new(std::env::current_exe()?);
        command
            .arg("fuzz-worker")
            // A backtrace shows who has asked for too much memory. One in each of the kernel's errors would be slow.
            .env("RUST_BACKTRACE", "1")
            .env("RUST_LIB_BACKTRACE", "0")
            // Out of reach of the terminal's Ctrl-C, which would look like a crash.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::options().append(true).open(stderr.path())?);
        cap_memory(&mut command, memory_limit);
        let mut child = command.spawn()?;
        let lines = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?).lines();
        let (sender, answers) = mpsc::channel();
        std::thread::spawn(move || {
            let mut verdicts = lines.map_while(|line| serde_json::from_str(&line.ok()?).ok());
            verdicts.try_for_each(|verdict| sender.send(verdict).ok())
        });
        Ok(Self { child, answers, stderr })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}
