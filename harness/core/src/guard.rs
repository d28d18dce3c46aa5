//! Stands between the runner and an engine: times each call, turns a panic into an error, and keeps
//! secrets out of its messages.

use std::panic::{self, AssertUnwindSafe};

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use deltacheck_log::without_secrets;

use crate::engine::{Engine, EngineError, ErrorClass};

static CALL_START: Mutex<Option<Instant>> = Mutex::new(None);
static FIRST_PANIC: Mutex<Option<String>> = Mutex::new(None);

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// When the present call of an engine in this process began, if the process runs one engine at a time. Another thread
/// can watch the call by it, and not charge the engine with the time and memory that the judge takes.
pub fn call_in_progress() -> Option<Instant> {
    *lock(&CALL_START)
}

/// Also catches panics on an engine's other threads, which can reach the caller as plain errors or not at all.
///
/// It sets the process's panic hook, so it suits a process that runs one engine at a time.
pub fn watch_panics() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if call_in_progress().is_none() {
            return report(info);
        }
        // The folders above a crate differ from one machine to the next.
        let file = info.location().map(|place| format!("{}:{}", within_crate(place.file()), place.line()));
        let message = format!("{}\nat {}", info.payload_as_str().unwrap_or("no message"), file.unwrap_or_default());
        lock(&FIRST_PANIC).get_or_insert(message);
    }));
}

fn within_crate(path: &str) -> &str {
    let folder = path.rfind("/src/").and_then(|source| path[..source].rfind('/'));
    folder.map_or(path, |slash| &path[slash + 1..])
}

pub(crate) struct Guard<'a> {
    engine: &'a mut dyn Engine,
    pub spent: Duration,
}

impl<'a> Guard<'a> {
    pub fn new(engine: &'a mut dyn Engine) -> Self {
        Self { engine, spent: Duration::ZERO }
    }

    pub fn call<T>(&mut self, call: impl FnOnce(&mut dyn Engine) -> Result<T, EngineError>) -> Result<T, EngineError> {
        self.timed(call).map_err(|error| EngineError::new(error.class, without_secrets(&error.message)))
    }

    fn timed<T>(&mut self, call: impl FnOnce(&mut dyn Engine) -> Result<T, EngineError>) -> Result<T, EngineError> {
        let start = Instant::now();
        *lock(&CALL_START) = (!self.engine.limits_its_own_time()).then_some(start);
        let result = panic::catch_unwind(AssertUnwindSafe(|| call(self.engine)));
        *lock(&CALL_START) = None;
        self.spent += start.elapsed();
        if let Some(message) = lock(&FIRST_PANIC).take() {
            return Err(EngineError::new(ErrorClass::Panic, message));
        }
        result.unwrap_or_else(|payload| {
            let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
            Err(EngineError::new(ErrorClass::Panic, message.unwrap_or("no message")))
        })
    }
}
