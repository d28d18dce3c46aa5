//! `deltacheck fuzz`.

use std::sync::OnceLock;

use deltacheck_campaign::fuzz::FuzzEvent;

use crate::args::FuzzArgs;
use crate::exit::{Result, Status, listen_for_interrupts};
use crate::output::{note, say, say_report};

pub fn fuzz(args: FuzzArgs) -> Result<Status> {
    listen_for_interrupts()?;
    let folder = OnceLock::new();
    let report = deltacheck_campaign::fuzz::fuzz(&args.into(), &|event| match event {
        FuzzEvent::Folder(path) => drop(folder.set(path.to_owned())),
        FuzzEvent::Replaying(target, inputs) => note(&format!("Running the corpus of {target}: {inputs} kept")),
        FuzzEvent::Fuzzing(target, time) => note(&format!("Fuzzing {target} for {time:.0?}")),
        FuzzEvent::NotRepeated(target) => {
            note(&format!("An input of {target} ran into a limit in the fuzzer, but not in a replay."));
        }
        FuzzEvent::Replayed(path, verdict) => say(&format!("{verdict:8} {}", path.display())),
    })?;
    Ok(say_report(&report, folder.get().map(AsRef::as_ref)))
}
