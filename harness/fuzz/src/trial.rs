//! The run of one input: it turns each panic into a failure and goes on, so that one bug does not hide the next.

use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use deltacheck_core::{Blame, Failure};
use sha2::{Digest, Sha256};

use crate::fatal::announce;

/// Stands where a failure names the reader at fault, if that is our own code.
pub(crate) const OURS: &str = "deltacheck";

/// Does some work so that a fuzzer does not see which code it reaches.
pub(crate) type Uncounted = fn(&mut dyn FnMut());

static TURN: Mutex<()> = Mutex::new(());
static IN_CALL: AtomicBool = AtomicBool::new(false);
/// The message and the place of each panic in the present call, on any thread.
static PANICS: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Trial {
    /// The one under test.
    pub engine: &'static str,
    pub uncounted: Uncounted,
    failures: Vec<Failure>,
    _turn: MutexGuard<'static, ()>,
}

impl Trial {
    pub fn begin(engine: &'static str) -> Self {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let outside = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                if !IN_CALL.load(Ordering::SeqCst) {
                    return outside(info);
                }
                let place = info.location().map(|place| format!("{}:{}", within_crate(place.file()), place.line()));
                let message = info.payload_as_str().unwrap_or("no message");
                lock(&PANICS).push(format!("{message:.500}\nat {}", place.unwrap_or_default()));
            }));
        });
        Self { engine, uncounted: |work| work(), failures: Vec::new(), _turn: lock(&TURN) }
    }

    pub fn end(self) -> Vec<Failure> {
        self.failures
    }

    /// Calls deltacheck's own code. A panic that it catches itself is no failure.
    pub fn ours<T>(&mut self, call: &str, work: impl FnOnce() -> T) -> Option<T> {
        announce(OURS, call);
        let (mut work, mut outcome) = (Some(work), None);
        (self.uncounted)(&mut || outcome = work.take().map(watched));
        let (result, mut panics) = outcome?;
        if result.is_none() {
            self.fail_ours(crash(OURS, call, &panics.pop().unwrap_or_default()));
        }
        result
    }

    /// Calls the engine. A panic on another thread counts too, though it reaches the caller as an error or not at all.
    pub fn theirs<T>(&mut self, call: &str, work: impl FnOnce() -> T) -> Option<T> {
        announce(self.engine, call);
        let (result, panics) = watched(work);
        let Some(first) = panics.first() else { return result };
        self.fail(crash(self.engine, call, first));
        None
    }

    pub fn blames_the_engine(&self) -> bool {
        !self.failures.iter().all(is_ours)
    }

    pub fn excuse_the_engine(&mut self) {
        self.failures.retain(is_ours);
    }

    /// The two answers, for the detail of a failure.
    pub fn both(&self, ours: impl Debug, theirs: impl Debug) -> String {
        format!("{OURS:12}{:.600}\n{:12}{:.600}", format!("{ours:?}"), self.engine, format!("{theirs:?}"))
    }

    pub fn fail(&mut self, failure: Failure) {
        self.failures.push(failure.blame(Blame::Reader));
    }

    pub fn fail_ours(&mut self, mut failure: Failure) {
        failure.signature.reader = Some(OURS.to_owned());
        self.fail(failure);
    }
}

/// For work between two inputs, whose panic is no failure.
pub(crate) fn quietly<T>(work: impl FnOnce() -> T) -> Option<T> {
    let _turn = Trial::begin(OURS);
    watched(work).0
}

fn watched<T>(work: impl FnOnce() -> T) -> (Option<T>, Vec<String>) {
    IN_CALL.store(true, Ordering::SeqCst);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IN_CALL.store(false, Ordering::SeqCst);
    (result.ok(), std::mem::take(&mut lock(&PANICS)))
}

/// The folders above a crate differ from one machine to the next.
fn within_crate(path: &str) -> &str {
    let folder = path.rfind("/src/").and_then(|source| path[..source].rfind('/'));
    folder.map_or(path, |slash| &path[slash + 1..])
}

fn crash(culprit: &str, call: &str, panic: &str) -> Failure {
    failure("crash", "panic", call, format!("{culprit} panics in `{call}`")).error(panic)
}

/// The `operation` says what was being read, as narrowly as tells one cause from another.
pub(crate) fn failure(check: &str, rule: &str, operation: &str, title: impl Into<String>) -> Failure {
    let mut failure = Failure::new(check, rule, title);
    operation.clone_into(&mut failure.signature.operation);
    failure
}

/// Whether the fault is in deltacheck itself.
pub fn is_ours(failure: &Failure) -> bool {
    failure.signature.reader.as_deref() == Some(OURS)
}

/// Equal for failures that seem to have one cause. That of a crash is its place, whichever target gets there.
pub fn fingerprint(failure: &Failure) -> String {
    let signature = &failure.signature;
    let place = failure.detail.rsplit_once("\nat ").filter(|_| signature.check == "crash").map(|(_, place)| place);
    let cause = match place {
        // Many causes end in one line of the standard library.
        Some(place) if !["alloc/", "core/", "std/"].iter().any(|name| place.starts_with(name)) => place.to_owned(),
        _ => format!("{} {} {place:?}", signature.operation, signature.error),
    };
    let digest = Sha256::digest(format!("{} {} {} {cause}", is_ours(failure), signature.check, signature.rule));
    digest[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_failure_with_its_place_and_the_trial_goes_on() {
        let mut trial = Trial::begin("delta-rs");
        let on_another_thread = |value: u8| drop(std::thread::spawn(move || panic!("bad {value}")).join());
        assert_eq!(trial.theirs("one", || on_another_thread(1)), None);
        assert_eq!(trial.theirs("other", || on_another_thread(2)), None);
        assert_eq!(trial.ours("caught", || on_another_thread(3)), Some(()));
        assert_eq!(trial.ours("own", || panic!("ours")), None::<()>);
        let [one, other, own] = &trial.end()[..] else { panic!("three calls fail") };
        assert!(one.detail.starts_with("bad 1\nat fuzz/src/trial.rs:"), "{}", one.detail);
        assert_eq!(fingerprint(one), fingerprint(other));
        assert_ne!(fingerprint(one), fingerprint(own));
        assert!(is_ours(own) && !is_ours(one));
    }
}
