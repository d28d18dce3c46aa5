//! A worker's process: its start, its pipes, and its end.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use deltacheck_core::EngineInfo;
use deltacheck_log::scratch::ScratchPrefix;
use tempfile::TempDir;

use super::{Answer, Launcher};
use crate::args::StoreKind;
use crate::exit::{Error, Result};
use crate::interrupt;
use crate::output::note;

pub const POLL: Duration = Duration::from_millis(500);
const START_TIMEOUT: Duration = Duration::from_secs(60);
/// How much of a dead worker's standard error goes into the finding.
const STDERR_BYTES: usize = 2000;

pub struct Process {
    child: Child,
    pub orders: ChildStdin,
    pub answers: Receiver<Answer>,
    stderr: Option<JoinHandle<String>>,
    pub writer: EngineInfo,
    pub readers: Vec<EngineInfo>,
    /// The supervisor owns it, so that it is removed however the worker ends.
    _folder: Option<TempDir>,
    /// The same, in a user's own store.
    prefix: Option<ScratchPrefix>,
}

impl Process {
    pub fn start(launcher: &Launcher) -> Result<Self> {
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
    pub fn last_words(&mut self) -> (Option<i32>, String) {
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
