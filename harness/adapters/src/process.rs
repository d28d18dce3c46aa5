//! The supervisor of child processes: adapters, and deltacheck's own workers.
//!
//! A [`Process`] takes lines of JSON and answers in lines. It runs in a process group of its own, out of reach of the
//! terminal's Ctrl-C, and the whole group ends with it.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::memory::group_mib;
pub use crate::memory::resident_mib;

/// The longest that one wait lasts, and the most that a [`Stopwatch`] counts for one.
pub const SLICE: Duration = Duration::from_millis(50);
/// How long a process that has closed its output gets to exit, and its standard error to arrive.
const GRACE: Duration = Duration::from_secs(2);
/// How much of its standard error is kept, which is enough for a backtrace, and how much of that is shown.
const KEPT_BYTES: usize = 256 << 10;
const SHOWN_BYTES: usize = 2000;
/// A longer line is no message, and is not held in memory.
const LINE_BYTES: u64 = 256 << 20;

/// A running child, whose lines of output are messages of the type `M`.
pub struct Process<M> {
    child: Child,
    /// Leads the process group, and kills all of it when its input ends. So the group dies with this process, even
    /// where this one is killed outright.
    leader: Child,
    input: Sender<Vec<u8>>,
    messages: Receiver<M>,
    stderr: Tail,
    readers: [JoinHandle<()>; 2],
    memory_limit: Option<u64>,
    /// When its memory was last measured.
    measured: Option<Instant>,
}

/// Why no message came. Call [`Process::stop`] to end the process and learn more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoMessage {
    /// The time is up. The process still runs, and may be waited for again.
    TimedOut,
    /// Its group holds more memory than its limit.
    OutOfMemory,
    /// It has exited, or closed its output.
    Ended,
}

/// How a process ended. It prints as the status, and then the last lines of the standard error.
#[derive(Clone, Debug)]
pub struct Exit {
    /// `None` if it was still running, and so was killed.
    pub status: Option<ExitStatus>,
    /// The end of its standard error, with the lines of its output that were no messages.
    pub stderr: String,
}

impl<M: Send + 'static> Process<M> {
    /// Starts `command`. A line of its output that `parse` makes nothing of counts as standard error.
    pub fn start(mut command: Command, parse: fn(&[u8]) -> Option<M>) -> io::Result<Self> {
        let mut leader = Command::new("sh")
            .args(["-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        command.process_group(leader.id().cast_signed());
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = started.inspect_err(|_| drop(leader.wait()))?;
        let (Some(mut stdin), Some(stdout), Some(mut errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::Error::other("it has no pipes"));
        };

        // A write blocks for as long as the process does not read.
        let (input, lines) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || lines.iter().try_for_each(|line| stdin.write_all(&line)));
        let ((sender, messages), stderr) = (mpsc::channel(), Tail::default());
        let (mut tail, mut strays) = (stderr.clone(), stderr.clone());
        let readers = [
            thread::spawn(move || drop(io::copy(&mut errors, &mut tail))),
            thread::spawn(move || drop(read_lines(stdout, parse, &sender, &mut strays))),
        ];
        Ok(Self { child, leader, input, messages, stderr, readers, memory_limit: None, measured: None })
    }
}

impl<M> Process<M> {
    /// From now on, a wait ends in [`NoMessage::OutOfMemory`] once [`Process::memory_mib`] is above `mebibytes`.
    pub fn limit_memory(&mut self, mebibytes: u64) {
        self.memory_limit = Some(mebibytes);
    }

    /// The resident memory of all the processes in its group, in MiB.
    pub fn memory_mib(&self) -> u64 {
        group_mib(self.leader.id())
    }

    /// Sends one line of JSON, and never blocks. If the process has died, the next wait says so.
    pub fn send(&self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        drop(self.input.send(line));
        Ok(())
    }

    /// Waits for the next message. Time during which this process is paused does not count towards `limit`.
    pub fn receive(&mut self, limit: Duration) -> Result<M, NoMessage> {
        self.receive_if(limit, Ok)
    }

    /// A message that `pick` turns into an error's text counts as standard error.
    pub(crate) fn receive_if(
        &mut self,
        limit: Duration,
        pick: impl Fn(M) -> Result<M, String>,
    ) -> Result<M, NoMessage> {
        let (mut watch, mut exited) = (Stopwatch::start(), None);
        loop {
            let message = self.messages.recv_timeout(SLICE.min(limit));
            let waited = watch.tick();
            if self.is_out_of_memory() {
                return Err(NoMessage::OutOfMemory);
            }
            match message.map(&pick) {
                Ok(Ok(message)) => return Ok(message),
                Ok(Err(stray)) => drop(writeln!(self.stderr, "{stray}")),
                Err(RecvTimeoutError::Timeout) => exited = exited.or_else(|| self.has_exited().then_some(waited)),
                Err(RecvTimeoutError::Disconnected) => break,
            }
            match exited {
                // A child of its own may hold the pipe open. Its last message may still be on the way.
                Some(since) if waited > since + GRACE / 4 => break,
                None if waited >= limit => return Err(NoMessage::TimedOut),
                _ => {}
            }
        }
        wait_until(GRACE, || self.has_exited());
        Err(NoMessage::Ended)
    }

    /// Ends its input, and returns whether it then exits by itself within `limit`.
    pub fn close_input(&mut self, limit: Duration) -> bool {
        self.input = mpsc::channel().0;
        wait_until(limit, || self.has_exited())
    }

    /// Kills what is left of its group, and says how it ended.
    pub fn stop(&mut self) -> Exit {
        let status = self.child.try_wait().ok().flatten();
        self.kill();
        wait_until(GRACE, || self.readers.iter().all(JoinHandle::is_finished));
        Exit { status, stderr: String::from_utf8_lossy(self.stderr.lock().make_contiguous()).into_owned() }
    }

    fn is_out_of_memory(&mut self) -> bool {
        let is_due = self.measured.is_none_or(|last| last.elapsed() >= SLICE);
        let Some(limit) = self.memory_limit.filter(|_| is_due) else { return false };
        self.measured = Some(Instant::now());
        self.memory_mib() > limit
    }

    fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    fn kill(&mut self) {
        // Waiting closes the leader's input.
        drop(self.leader.wait());
        // It may have left the group.
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

impl<M> Drop for Process<M> {
    fn drop(&mut self) {
        self.kill();
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let status = self.status.map(|status| status.to_string()).unwrap_or_default();
        let start = self.stderr.ceil_char_boundary(self.stderr.len().saturating_sub(SHOWN_BYTES));
        f.write_str(format!("{status}\n{}", self.stderr[start..].trim()).trim())
    }
}

/// Counts the time during which this process runs, and not that during which it is stopped, suspended or frozen.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch {
    counted: Duration,
    last: Instant,
}

impl Stopwatch {
    /// Starts at zero.
    pub fn start() -> Self {
        Self { counted: Duration::ZERO, last: Instant::now() }
    }

    /// The time so far. Call it at least once a [`SLICE`]: any more time between two calls is taken for a pause.
    pub fn tick(&mut self) -> Duration {
        let last = std::mem::replace(&mut self.last, Instant::now());
        self.counted += (self.last - last).min(SLICE);
        self.counted
    }
}

fn wait_until(limit: Duration, mut is_done: impl FnMut() -> bool) -> bool {
    let mut watch = Stopwatch::start();
    while !is_done() && watch.tick() < limit {
        thread::sleep(SLICE / 10);
    }
    is_done()
}

fn read_lines<M>(
    stdout: impl Read,
    parse: fn(&[u8]) -> Option<M>,
    to: &Sender<M>,
    strays: &mut Tail,
) -> io::Result<()> {
    let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
    while stdout.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        match parse(&line) {
            Some(message) => drop(to.send(message)),
            None => strays.write_all(&line)?,
        }
        line = Vec::new();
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
        tail.extend(&bytes[bytes.len().saturating_sub(KEPT_BYTES)..]);
        let excess = tail.len().saturating_sub(KEPT_BYTES);
        tail.drain(..excess);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
