//! The supervisor's end: starts a worker, watches it, and starts another when it dies.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use deltacheck_core::{Case, EngineInfo, Executor, Failure, Known, KnownFinding, Run, RunError};
use deltacheck_log::scratch::ScratchPrefix;
use deltacheck_model::Step;
use tempfile::TempDir;

use super::{Answer, Order, send};
use crate::args::{EngineArgs, StoreKind};
use crate::conform::TableTest;
use crate::engines::Lineup;
use crate::exit::{Error, Result};
use crate::interrupt;
use crate::output::note;

const POLL: Duration = Duration::from_millis(500);
const START_TIMEOUT: Duration = Duration::from_secs(60);
/// How much of a dead worker's standard error goes into the finding.
const STDERR_BYTES: usize = 2000;
/// Rust's exit status after a panic. An engine's panics are caught, so it means one of ours.
const PANICKED: i32 = 101;

/// How to start workers for one engine.
#[derive(Clone)]
pub struct Launcher {
    pub engine: Lineup,
    args: EngineArgs,
    /// The process of a worker that is done. An adapter can take long to start, so the next worker takes it over.
    spare: Arc<Mutex<Option<Process>>>,
}

impl Launcher {
    pub fn new(args: &EngineArgs) -> Result<Self> {
        Ok(Self { engine: Lineup::of(args)?, args: args.clone(), spare: Arc::default() })
    }

    /// The reads that the worker's checks make up step around `known`.
    pub fn start(&self, known: &Known) -> Result<Worker> {
        let process = self.process(known)?;
        let (info, readers) = (process.writer.clone(), process.readers.clone());
        Ok(Worker { launcher: self.clone(), known: known.clone(), process: Some(process), info, readers })
    }

    fn process(&self, known: &Known) -> Result<Process> {
        let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner).take();
        let mut process = spare.map_or_else(|| Process::start(self), Ok)?;
        drop(send(&mut process.orders, &Order::Avoid(known.clone())));
        Ok(process)
    }
}

pub struct Worker {
    launcher: Launcher,
    known: Known,
    /// `None` after a death, until the next case.
    process: Option<Process>,
    pub info: EngineInfo,
    pub readers: Vec<EngineInfo>,
}

impl Worker {
    /// Drops the entries about engines that are not in this run, and those about other versions.
    pub fn keep_applicable(&self, known: &mut Known) {
        let reader =
            |name: &String| self.readers.iter().chain(self.info.co_writer.as_deref()).find(|own| own.name == *name);
        known.findings.retain(|entry| {
            entry.reader.as_ref().map_or(Some(&self.info), reader).is_some_and(|own| entry.applies_to(&own.version))
        });
    }

    /// Whether an entry's case gets as far as the engine that it is about.
    pub fn can_show(&self, entry: &KnownFinding) -> bool {
        let reads = |name: &String| entry.is_of_a_read() && self.readers.iter().any(|own| own.name == *name);
        entry.reader.as_ref().is_none_or(reads) || entry.case.steps.last().is_some_and(Step::is_by_co_writer)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        *self.launcher.spare.lock().unwrap_or_else(PoisonError::into_inner) = self.process.take();
    }
}

impl Executor for Worker {
    fn execute(&mut self, case: &Case, probes: bool) -> std::result::Result<Run, RunError> {
        self.carry_out(&Order::Execute { case: case.clone(), probes }, case)
    }

    fn try_out(&mut self, case: &Case) -> std::result::Result<Run, RunError> {
        self.carry_out(&Order::TryOut(case.clone()), case)
    }
}

impl Worker {
    /// `read` is the test as a case of one step.
    pub fn read_table(&mut self, test: &TableTest, read: &Case) -> std::result::Result<Run, RunError> {
        self.carry_out(&Order::ReadTable(test.clone()), read)
    }

    fn carry_out(&mut self, order: &Order, case: &Case) -> std::result::Result<Run, RunError> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.launcher.process(&self.known).map_err(|error| RunError(error.to_string()))?,
        };
        // If it has died, the answers say so.
        drop(send(&mut process.orders, order));
        let EngineArgs { step_timeout, memory_limit, .. } = self.launcher.args;
        let mut step = 0;
        let failure = loop {
            match process.answers.recv_timeout(POLL) {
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
    writer: EngineInfo,
    readers: Vec<EngineInfo>,
    /// The supervisor owns it, so that it is removed however the worker ends.
    _folder: Option<TempDir>,
    /// The same, in a user's own store.
    prefix: Option<ScratchPrefix>,
}

impl Process {
    fn start(launcher: &Launcher) -> Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| Error::not_done(format!("cannot start a worker: {cause}"));
        let mut process = Self::spawn(launcher).map_err(|error| failed(&error))?;
        let start = Instant::now();
        loop {
            match process.answers.recv_timeout(POLL) {
                Ok(Answer::Ready { writer, readers }) => {
                    (process.writer, process.readers) = (writer, readers);
                    return Ok(process);
                }
                Ok(Answer::CannotStart { cause, is_bad_input: true }) => return Err(Error::bad_input(cause)),
                Ok(Answer::CannotStart { cause, .. }) => return Err(Error::not_done(cause)),
                Err(RecvTimeoutError::Timeout) if launcher.engine.has_adapters() && interrupt::asked() => {
                    return Err(Error::not_done("interrupted before the engines had started"));
                }
                // An adapter's start has a time limit of its own.
                Err(RecvTimeoutError::Timeout) if launcher.engine.has_adapters() || start.elapsed() < START_TIMEOUT => {
                }
                _ => return Err(failed(&process.last_words().1)),
            }
        }
    }

    fn spawn(launcher: &Launcher) -> io::Result<Self> {
        let needs_folder = launcher.engine.store(&launcher.args.store) == StoreKind::Folder;
        let folder = needs_folder.then(|| TempDir::with_prefix("deltacheck-")).transpose()?;
        let prefix = match &launcher.args.store {
            StoreKind::Remote(url) => {
                Some(ScratchPrefix::below(url).map_err(|cause| io::Error::other(format!("{url}: {cause}")))?)
            }
            _ => None,
        };
        let mut child = Command::new(std::env::current_exe()?)
            .arg("worker")
            .args(launcher.args.readers.iter().map(|reader| format!("--reader={reader}")))
            .args(launcher.args.co_writer.iter().map(|engine| format!("--co-writer={engine}")))
            .args(prefix.iter().map(|prefix| format!("--prefix={}", prefix.url())))
            .args(["--", &launcher.args.engine, &launcher.args.memory_limit.to_string()])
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
        let (stderr, writer) = (Some(thread::spawn(|| tail(stderr))), EngineInfo::able_to_do_all("", ""));
        Ok(Self { child, orders, answers, stderr, writer, readers: Vec::new(), _folder: folder, prefix })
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
        if let Some((prefix, Err(cause))) = self.prefix.as_ref().map(|prefix| (prefix.url(), prefix.clear())) {
            note(&format!("{prefix} is deltacheck's, and could not be deleted: {cause}"));
        }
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
