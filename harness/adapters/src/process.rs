//! An adapter's process: lines in, lines out, a time limit, and no child left behind.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde_json::Value as Json;

/// How much of its standard error is kept.
const TAIL_BYTES: usize = 2000;
/// A longer line is no reply, and is not held in memory.
const LINE_BYTES: u64 = 16 << 20;
const POLL: Duration = Duration::from_millis(50);
/// How long a process that has closed its output gets to exit, and its last words to arrive.
const GRACE: Duration = Duration::from_secs(2);

/// Why there is no reply. Each holds the end of the process's standard error.
pub(crate) enum Silence {
    Exited(String),
    TimedOut(String),
}

pub(crate) struct Process {
    child: Child,
    /// Leads the process group, and kills all of it when its input ends. So the group dies with this process, even
    /// where this one is killed outright.
    warden: Child,
    requests: Sender<String>,
    replies: Receiver<Json>,
    tail: Tail,
    listeners: [JoinHandle<()>; 2],
}

impl Process {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let mut warden = Command::new("sh")
            .args(["-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        command.process_group(warden.id().cast_signed());
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = started.inspect_err(|_| drop(warden.wait()))?;
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::Error::other("it has no pipes"));
        };

        // A write blocks for as long as the process does not read.
        let (requests, queue) = mpsc::channel::<String>();
        thread::spawn(move || queue.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));
        let (sender, replies) = mpsc::channel();
        let tail = Tail::default();
        let (mut errors, mut strays) = (tail.clone(), tail.clone());
        let listeners = [
            thread::spawn(move || drop(io::copy(&mut stderr, &mut errors))),
            thread::spawn(move || drop(sort_lines(stdout, &sender, &mut strays))),
        ];
        Ok(Self { child, warden, requests, replies, tail, listeners })
    }

    /// After a silence, the process is of no further use.
    pub fn exchange(&mut self, request: &Json, limit: Duration) -> Result<Json, Silence> {
        // If it has died, the lack of a reply says so.
        drop(self.requests.send(format!("{request}\n")));
        let start = Instant::now();
        let mut exited: Option<Instant> = None;
        loop {
            match self.replies.recv_timeout(POLL) {
                Ok(reply) if reply["id"] == request["id"] => return Ok(reply),
                Ok(stray) => drop(writeln!(self.tail, "{stray}")),
                Err(RecvTimeoutError::Disconnected) => return Err(self.exit()),
                // A child of its own may hold the pipe open. Its last reply may still be on the way.
                Err(RecvTimeoutError::Timeout) if exited.is_some_and(|when| when.elapsed() > GRACE / 4) => {
                    return Err(self.exit());
                }
                Err(RecvTimeoutError::Timeout) => exited = exited.or_else(|| self.has_exited().then(Instant::now)),
            }
            if exited.is_none() && start.elapsed() > limit {
                return Err(Silence::TimedOut(self.last_words()));
            }
        }
    }

    /// Ends its input, and returns whether it then exits by itself.
    pub fn exits_when_told(&mut self, limit: Duration) -> bool {
        self.requests = mpsc::channel().0;
        within(limit, || self.has_exited())
    }

    /// Kills it, and returns the end of its standard error.
    pub fn last_words(&mut self) -> String {
        self.kill();
        within(GRACE, || self.listeners.iter().all(JoinHandle::is_finished));
        String::from_utf8_lossy(self.tail.lock().make_contiguous()).trim().to_owned()
    }

    fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    fn exit(&mut self) -> Silence {
        within(GRACE, || self.has_exited());
        let status = self.child.try_wait().ok().flatten();
        let how = status.map_or_else(|| "it closed its standard output".to_owned(), |status| status.to_string());
        Silence::Exited(format!("{how}\n{}", self.last_words()).trim_end().to_owned())
    }

    fn kill(&mut self) {
        // Waiting closes the warden's input.
        drop(self.warden.wait());
        // It may have left the group.
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn within(limit: Duration, mut is_done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !is_done() {
        if start.elapsed() > limit {
            return false;
        }
        thread::sleep(POLL / 10);
    }
    true
}

/// A reply is a JSON object with an `id`. Any other line counts as standard error.
fn sort_lines(stdout: impl Read, replies: &Sender<Json>, strays: &mut Tail) -> io::Result<()> {
    let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
    while stdout.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        match serde_json::from_slice::<Json>(&line) {
            Ok(reply) if reply.get("id").is_some() => replies.send(reply).map_err(io::Error::other)?,
            _ => strays.write_all(&line)?,
        }
        line.clear();
    }
    Ok(())
}

/// The last bytes written to it.
#[derive(Clone, Default)]
struct Tail(Arc<Mutex<VecDeque<u8>>>);

impl Tail {
    fn lock(&self) -> MutexGuard<'_, VecDeque<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Tail {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut tail = self.lock();
        tail.extend(bytes);
        let excess = tail.len().saturating_sub(TAIL_BYTES);
        tail.drain(..excess);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
