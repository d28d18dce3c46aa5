//! Ctrl-C: the first asks the run to keep what it has found and end, the second ends it at once.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::exit::{Error, Result, Status};

static ASKED: AtomicBool = AtomicBool::new(false);

pub fn listen() -> Result<()> {
    let handler = || {
        if ASKED.swap(true, Ordering::SeqCst) {
            std::process::exit(Status::NotDone as i32);
        }
    };
    ctrlc::set_handler(handler).map_err(|error| Error::not_done(format!("cannot listen for Ctrl-C: {error}")))
}

pub fn asked() -> bool {
    ASKED.load(Ordering::SeqCst)
}
