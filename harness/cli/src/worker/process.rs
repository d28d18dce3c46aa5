//! The supervisor's end: starts a worker, watches it, and starts another when it dies.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use deltacheck_core::{Case, EngineInfo, Executor, Failure, Known, Run, RunError};
use tempfile::TempDir;

use super::{Answer, Order, send};
use crate::args::{EngineArgs, StoreKind};
use crate::engines::EngineName;
use crate::exit::{Error, Result};
use crate::interrupt;

const START_TIMEOUT: Duration = Duration::from_secs(60);
/// How much of a dead worker's standard error goes into the finding.
const STDERR_BYTES: usize = 2000;
/// Rust's exit status after a panic. An engine's panics are caught, so it means one of ours.
const PANICKED: i32 = 101;

/// How to start workers for one engine.
#[derive(Clone)]
pub struct Launcher {
    pub engine: EngineName,
    args: EngineArgs,
}

impl Launcher {
    pub fn new(args: &EngineArgs) -> Result<Self> {
        Ok(Self { engine: EngineName::chosen(args)?, args: args.clone() })
    }

    /// The reads that the worker's checks make up step around `known`.
    pub fn start(&self, known: &Known) -> Result<Worker> {
        let (process, info) = Process::start(self, known)?;
        if let Some(wanted) = self.engine.version.as_ref().filter(|wanted| **wanted != info.version) {
            return Err(Error::not_done(format!("this deltacheck has {} {}, not {wanted}", info.name, info.version)));
        }
        Ok(Worker { launcher: self.clone(), known: known.clone(), process: Some(process), info })
    }
}

pub struct Worker {
    launcher: Launcher,
    known: Known,
    /// `None` after a death, until the next case.
    process: Option<Process>,
    pub info: EngineInfo,
}

impl Executor for Worker {
    fn execute(&mut self, case: &Case, probes: bool) -> std::result::Result<Run, RunError> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&self.launcher, &self.known)?.0,
        };
        // If it has died, the answers say so.
        drop(send(&mut process.orders, &Order::Execute { case: case.clone(), probes }));
        let EngineArgs { step_timeout, memory_limit, .. } = self.launcher.args;
        let mut step = 0;
        let failure = loop {
            match process.answers.recv_timeout(Duration::from_millis(500)) {
                Ok(Answer::Step(next)) => step = next,
                Ok(Answer::Done(run)) => {
                    self.process = Some(process);
                    return run;
                }
                Ok(Answer::Hang) => {
                    break Failure::new(
                        "crash",
                        "hang",
                        format!("The engine does not finish a step in {step_timeout:?}"),
                    );
                }
                Ok(_) => {
                    let title = format!("The engine takes more than {memory_limit} MiB of memory");
                    break Failure::new("crash", "memory", title);
                }
                // Ctrl-C need not sit out a hang.
                Err(RecvTimeoutError::Timeout) if interrupt::asked() => return Ok(Run::default()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => match process.last_words() {
                    (Some(PANICKED), words) => return Err(RunError(format!("a bug in deltacheck: {words}\n\n{case}"))),
                    (_, words) => break Failure::new("crash", "abort", "The engine ends its process").detail(words),
                },
            }
        };
        Ok(Run::crashed(case, step, failure, self.info.float_order))
    }
}

struct Process {
    child: Child,
    orders: ChildStdin,
    answers: Receiver<Answer>,
    stderr: Option<JoinHandle<String>>,
    /// The supervisor owns it, so that it is removed however the worker ends.
    _folder: Option<TempDir>,
}

impl Process {
    fn start(launcher: &Launcher, known: &Known) -> std::result::Result<(Self, EngineInfo), RunError> {
        let failed = |cause: &dyn std::fmt::Display| RunError(format!("cannot start a worker: {cause}"));
        let mut process = Self::spawn(launcher).map_err(|error| failed(&error))?;
        let Ok(Answer::Ready(info)) = process.answers.recv_timeout(START_TIMEOUT) else {
            return Err(failed(&process.last_words().1));
        };
        drop(send(&mut process.orders, &Order::Avoid(known.clone())));
        Ok((process, info))
    }

    fn spawn(launcher: &Launcher) -> io::Result<Self> {
        let folder =
            (launcher.args.store == StoreKind::Folder).then(|| TempDir::with_prefix("deltacheck-")).transpose()?;
        let mut child = Command::new(std::env::current_exe()?)
            .args(["worker", "--", &launcher.engine.name, &launcher.args.memory_limit.to_string()])
            .arg(launcher.args.step_timeout.as_millis().to_string())
            .args(folder.as_ref().map(TempDir::path))
            // An engine would put a backtrace into its messages, and be slow to make each.
            .env("RUST_BACKTRACE", "0")
            .env("RUST_LIB_BACKTRACE", "0")
            // Out of reach of the terminal's Ctrl-C, which would look like a crash.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let (Some(orders), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::Error::other("it has no pipes"));
        };
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || {
            let lines = BufReader::new(stdout).lines().map_while(io::Result::ok);
            lines.map_while(|line| serde_json::from_str(&line).ok()).try_for_each(|answer| sender.send(answer).ok())
        });
        Ok(Self { child, orders, answers, stderr: Some(thread::spawn(|| tail(stderr))), _folder: folder })
    }

    /// Its exit code, if it has one, and a text of how it ended and what it printed last.
    fn last_words(&mut self) -> (Option<i32>, String) {
        drop(self.child.kill());
        let status = self.child.wait().ok();
        let stderr = self.stderr.take().and_then(|reader| reader.join().ok()).unwrap_or_default();
        let how = status.map(|status| status.to_string()).unwrap_or_default();
        (status.and_then(|status| status.code()), format!("{how}\n{stderr}").trim().to_owned())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.last_words();
    }
}

fn tail(stream: impl Read) -> String {
    let mut tail = VecDeque::new();
    for byte in BufReader::new(stream).bytes().map_while(io::Result::ok) {
        if tail.len() == STDERR_BYTES {
            tail.pop_front();
        }
        tail.push_back(byte);
    }
    String::from_utf8_lossy(tail.make_contiguous()).into_owned()
}
