//! Shows how far a check has got: a line that changes on a terminal, and a line now and then anywhere else.

use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use deltacheck_log::Progress;
use indicatif::{HumanBytes, ProgressBar};

use crate::output::{counted, note};

/// A check that is over before the first tick shows nothing.
pub fn shown<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    let is_watched = std::io::stderr().is_terminal() && std::env::var_os("CI").is_none();
    let tick = if is_watched { Duration::from_millis(250) } else { Duration::from_secs(15) };
    let (running, stopped) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let line = is_watched.then(ProgressBar::new_spinner);
            while stopped.recv_timeout(tick) == Err(RecvTimeoutError::Timeout) {
                let ((version, latest), (files, bytes)) = (progress.versions(), progress.files());
                let text = format!(
                    "version {version} of {latest}; {} read, {}",
                    counted(files, "data file"),
                    HumanBytes(bytes)
                );
                line.as_ref().map_or_else(|| note(&text), |line| line.set_message(text.clone()));
            }
            line.inspect(ProgressBar::finish_and_clear);
        });
        let _running = running;
        work()
    })
}
