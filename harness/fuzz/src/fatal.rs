//! Failures that end the process, and so are told from outside it, by what it has printed.

use std::sync::atomic::{AtomicBool, Ordering};

use deltacheck_core::{Blame, Failure};

use crate::trial::{OURS, failure};

const CALL: &str = "call: ";
/// How the frames of the standard library start.
const RUNTIME: [&str; 5] = ["std::", "alloc::", "core::", "__rustc::", "T as "];

static ANNOUNCES: AtomicBool = AtomicBool::new(false);

/// Has each call of a parser named on standard error, for [`Fatal::failure`] to read.
pub(crate) fn announce_calls() {
    ANNOUNCES.store(true, Ordering::Relaxed);
}

pub(crate) fn announce(culprit: &str, call: &str) {
    if ANNOUNCES.load(Ordering::Relaxed) {
        eprintln!("{CALL}{culprit} {call}");
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fatal {
    Hang,
    /// It was seen to hold more memory than its cap.
    Swollen,
    /// It has aborted, been killed, or been refused memory.
    Death,
}

impl Fatal {
    /// `stderr` is that of the process, since its last input began.
    pub fn failure(self, stderr: &str) -> Failure {
        let announced = stderr.rsplit_once(CALL).and_then(|(_, rest)| rest.split_once('\n'));
        let (call, last_words) = announced.unwrap_or(("", stderr));
        let (culprit, call) = call.split_once(' ').unwrap_or(("The target", "fuzz"));
        let (rule, deed) = match self {
            Self::Hang => ("hang", "hangs"),
            Self::Swollen => ("memory", "runs out of memory"),
            Self::Death if last_words.contains("memory allocation of") => ("memory", "runs out of memory"),
            Self::Death => ("abort", "ends the process"),
        };
        let mut failure = failure("crash", rule, call, format!("{culprit} {deed} in `{call}`")).blame(Blame::Reader);
        failure.signature.reader = (culprit == OURS).then(|| OURS.to_owned());
        let (message, frames) = last_words.split_once("stack backtrace:").unwrap_or((last_words, ""));
        let mut functions = frames.lines().filter_map(|frame| Some(frame.split_once(": ")?.1));
        let place = functions.find(|name| !RUNTIME.iter().any(|start| name.trim_start_matches('<').starts_with(start)));
        failure.error(&format!("{}{}", message.trim(), place.map(|name| format!("\nat {name}")).unwrap_or_default()))
    }
}
