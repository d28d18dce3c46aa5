//! Whole logs, each loaded by delta-rs and by our reader.

use std::sync::Arc;

use deltacheck_log::build::TableBuilder;
use deltacheck_log::{Error, MemoryStorage, Table, check};

use super::commits;
use super::parsers::{self, Parsed};
use super::state::State;
use crate::archive::{self, Edited};
use crate::trial::{Trial, failure};

/// The rules that a log breaks only because an input leaves out its data files, or the commits of a lone checkpoint.
const LEFT_OUT: [&str; 3] = ["file.live-exists", "checkpoint.after-commit", "cleanup.keeps-checkpoint-commit"];

struct Log(Arc<MemoryStorage>);

impl Log {
    fn of(archive: &[u8]) -> Self {
        Self(Arc::new(archive::unpack(archive)))
    }

    fn ours(&self, trial: &mut Trial) -> Option<Result<State, Error>> {
        trial.ours("Table::latest", || State::ours(&Table::open(self.0.clone())?.latest()?))
    }

    fn theirs(&self, trial: &mut Trial, expected: &State) -> Option<Parsed<State>> {
        let table = match trial.theirs("load", || parsers::Table::load(&self.0, None))? {
            Ok(table) => table,
            Err(message) => return Some(Err(message)),
        };
        trial.theirs("browse", || table.browse());
        trial.theirs("log_data", || State::theirs(&table, expected))
    }

    /// Whether it breaks no must of the protocol. This is slow, so it is asked last.
    fn is_valid(&self, trial: &mut Trial) -> bool {
        let report = trial.ours("check", || check(self.0.clone()).ok()).flatten();
        report.is_some_and(|it| it.stopped.is_none() && it.violations().all(|breach| LEFT_OUT.contains(&breach.rule)))
    }

    fn require_equal(&self, trial: &mut Trial, operation: &str, ours: &State, theirs: &State) {
        if let Some((aspect, detail)) = ours.difference(theirs).filter(|_| self.is_valid(trial)) {
            let title = format!("delta-rs misreads the {aspect} of a valid log");
            trial.fail(failure("snapshot", aspect, operation, title).detail(detail));
        }
    }
}

/// The input is the checkpoint of version 0, and all that the log holds.
pub(crate) fn checkpoint_parquet(trial: &mut Trial, checkpoint: &[u8]) {
    let log = Log(Arc::default());
    log.0.put("_delta_log/00000000000000000000.checkpoint.parquet", checkpoint.to_vec(), 0);
    let ours = log.ours(trial).and_then(Result::ok);
    let theirs = log.theirs(trial, ours.as_ref().unwrap_or(&State::default()));
    if let (Some(ours), Some(Ok(theirs))) = (ours, theirs) {
        log.require_equal(trial, "checkpoint", &ours, &theirs);
    }
}

/// delta-rs must read what we read: at once, by an update from an earlier version, and commit by commit.
pub(crate) fn valid_log(trial: &mut Trial, archive: &[u8]) {
    let log = Log::of(archive);
    let Some(Ok(ours)) = log.ours(trial) else { return };
    if !log.is_valid(trial) {
        return;
    }
    let latest = Table::open(log.0.clone()).map_or(0, |table| table.latest_version());
    let loaded = log.theirs(trial, &ours);
    let updated = trial.theirs("update", || {
        // An earlier version may be gone, or may need a feature that delta-rs lacks.
        let earlier = parsers::Table::load(&log.0, Some(latest / 2)).ok()?;
        Some(earlier.update().and_then(|table| State::theirs(&table, &ours)))
    });
    let updated = updated.flatten().filter(|_| loaded.as_ref().is_some_and(|loaded| loaded.as_ref() == Ok(&ours)));
    for (operation, theirs) in [("load", loaded), ("update", updated)] {
        match theirs {
            Some(Ok(theirs)) => log.require_equal(trial, operation, &ours, &theirs),
            Some(Err(message)) => {
                trial.fail(failure("snapshot", "refused", operation, "delta-rs refuses a valid log").error(&message));
            }
            None => {}
        }
    }
    let commits = (0..=latest).rev().map_while(|version| log.0.get(&TableBuilder::commit_path(version)));
    commits.for_each(|commit| commits::compare(trial, &commit, true));
}

/// After one edit to a valid log, delta-rs must refuse it or read it right. Where the protocol no longer says what is
/// right, it must at least not lose or gain a file.
pub(crate) fn mutated_log(trial: &mut Trial, archive: &[u8]) {
    let Some(edit) = archive::split_edit(archive) else { return };
    let log = Log::of(&edit.after);
    let Some(ours) = log.ours(trial) else { return };
    let Some(Ok(theirs)) = log.theirs(trial, ours.as_ref().unwrap_or(&State::default())) else { return };
    if ours.as_ref().is_ok_and(|ours| *ours == theirs) {
        return;
    }
    // A lenient reader takes a number for its text where text belongs, and the protocol does not forbid that.
    let ours = ours.or_else(|error| edit.quoted.as_ref().and_then(|it| Log::of(it).ours(trial)?.ok()).ok_or(error));
    let (original, part) = (Log::of(&edit.before), edited_part(&edit));
    let Some(Ok(before)) = original.ours(trial) else { return };
    let (had, has) = (before.files(), theirs.files());
    let changed = || had.symmetric_difference(&has).collect();
    let (wrong, cause): (Vec<&&str>, _) = match &ours {
        // An edit to the copy of a commit, which a reader may trust, is no different from one to the commit.
        Ok(_) if part == "compaction" => return,
        Ok(ours) => {
            // To pass over what was edited is to read it right, too.
            if before != theirs {
                log.require_equal(trial, part, ours, &theirs);
            }
            // A gain proves nothing here: if the edit leaves a file live with two deletion vectors, we keep only one.
            let kept = ours.files();
            (had.difference(&has).filter(|file| kept.contains(*file)).collect(), "deltacheck still reads the file")
        }
        // An empty commit breaks only a should.
        Err(Error::Invalid(invalid)) if invalid.rule == "log.file-not-empty" => return,
        Err(Error::Invalid(invalid)) => (changed(), invalid.cause.as_str()),
        Err(Error::Missing { .. }) => (changed(), "a file of the log is missing"),
        Err(_) => return,
    };
    // With as many files as before, the edit has only changed a path.
    if wrong.is_empty() || had.len() == has.len() || !original.is_valid(trial) {
        return;
    }
    let is_lost = wrong.iter().any(|file| had.contains(*file));
    let (rule, deed) = if is_lost { ("file-lost", "loses") } else { ("file-gained", "gains") };
    let title = format!("delta-rs silently {deed} a file after an edit to a {part}");
    trial.fail(failure("mutation", rule, part, title).error(cause).detail(format!("{cause}\nfiles: {wrong:?}")));
}

fn edited_part(edit: &Edited) -> &'static str {
    let kinds = [
        ("_last_checkpoint", "pointer"),
        ("_sidecars/", "sidecar"),
        (".checkpoint.", "checkpoint"),
        (".compacted.", "compaction"),
        (".crc", "checksum"),
        (".bin", "vector"),
    ];
    let kind = kinds.iter().find(|(sign, _)| edit.path.contains(sign)).map_or("commit", |(_, kind)| kind);
    if edit.is_renamed { "name" } else { kind }
}
