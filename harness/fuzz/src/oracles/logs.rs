//! Whole logs, each loaded by the engine and by our reader.

use std::cell::OnceCell;
use std::sync::Arc;

use deltacheck_log::build::TableBuilder;
use deltacheck_log::{Error, MemoryStorage, Table, check};
use deltacheck_parsers::{LoadedTable, Parsed, Parsers};

use super::commits;
use super::state::State;
use crate::archive::{self, Edited};
use crate::trial::{Trial, failure};

/// The rules that a log breaks only because an input leaves out its data files, or the commits of a lone checkpoint.
const LEFT_OUT: [&str; 3] = ["file.live-exists", "checkpoint.after-commit", "cleanup.keeps-checkpoint-commit"];

pub(crate) const LONE_CHECKPOINT: &str = "_delta_log/00000000000000000000.checkpoint.parquet";

#[derive(Default)]
struct Log {
    files: Arc<MemoryStorage>,
    is_valid: OnceCell<bool>,
}

impl Log {
    fn of(archive: &[u8]) -> Self {
        Self { files: Arc::new(archive::unpack(archive)), ..Self::default() }
    }

    fn ours(&self, trial: &mut Trial) -> Option<Result<State, Error>> {
        trial.ours("Table::latest", || State::ours(&Table::open(self.files.clone())?.latest()?))
    }

    fn theirs<P: Parsers>(&self, trial: &mut Trial, expected: &State) -> Option<Parsed<State>> {
        let table = match trial.theirs("load", || P::load(&self.files, None))? {
            Ok(table) => table,
            Err(message) => return Some(Err(message)),
        };
        trial.theirs("browse", || table.browse());
        trial.theirs("log_data", || State::theirs(&table, expected))
    }

    /// Whether it breaks no must of the protocol. This is slow, so it is asked last.
    fn is_valid(&self, trial: &mut Trial) -> bool {
        *self.is_valid.get_or_init(|| {
            let report = trial.ours("check", || check(self.files.clone()).ok()).flatten();
            report
                .is_some_and(|it| it.stopped.is_none() && it.violations().all(|breach| LEFT_OUT.contains(&breach.rule)))
        })
    }

    fn require_equal(&self, trial: &mut Trial, operation: &str, ours: &State, theirs: &State) {
        if let Some((aspect, detail)) = ours.difference(theirs, trial).filter(|_| self.is_valid(trial)) {
            let title = format!("{} misreads the {aspect} of a valid log", trial.engine);
            trial.fail(failure("snapshot", aspect, operation, title).detail(detail));
        }
    }
}

/// The input is the checkpoint of version 0, and all that the log holds.
pub(crate) fn checkpoint_parquet<P: Parsers>(trial: &mut Trial, checkpoint: &[u8]) {
    let log = Log::default();
    log.files.put(LONE_CHECKPOINT, checkpoint.to_vec(), 0);
    let ours = log.ours(trial).and_then(Result::ok);
    let theirs = log.theirs::<P>(trial, ours.as_ref().unwrap_or(&State::default()));
    if let (Some(ours), Some(Ok(theirs))) = (ours, theirs) {
        log.require_equal(trial, "checkpoint", &ours, &theirs);
    }
}

/// The engine must read what we read: at once, by an update from an earlier version, and commit by commit.
pub(crate) fn valid_log<P: Parsers>(trial: &mut Trial, archive: &[u8]) {
    let log = Log::of(archive);
    let Some(Ok(ours)) = log.ours(trial) else { return };
    let latest = Table::open(log.files.clone()).map_or(0, |table| table.latest_version());
    let loaded = log.theirs::<P>(trial, &ours);
    let updated = trial.theirs("update", || {
        // An earlier version may be gone, or may need a feature that the engine lacks.
        let earlier = P::load(&log.files, Some(latest / 2)).ok()?;
        Some(earlier.update().and_then(|table| State::theirs(&table, &ours)))
    });
    let updated = updated.flatten().filter(|_| loaded.as_ref().is_some_and(|loaded| loaded.as_ref() == Ok(&ours)));
    for (operation, theirs) in [("load", loaded), ("update", updated)] {
        match theirs {
            Some(Ok(theirs)) => log.require_equal(trial, operation, &ours, &theirs),
            Some(Err(message)) => {
                trial.fail(
                    failure("snapshot", "refused", operation, format!("{} refuses a valid log", trial.engine))
                        .error(&message),
                );
            }
            None => {}
        }
    }
    let commits = (0..=latest).rev().map_while(|version| log.files.get(&TableBuilder::commit_path(version)));
    commits.for_each(|commit| commits::compare::<P>(trial, &commit, true));
    if trial.blames_the_engine() && !log.is_valid(trial) {
        trial.excuse_the_engine();
    }
}

/// After one edit to a valid log, the engine must refuse it or read it right. Where the protocol no longer says what is
/// right, it must at least not lose or gain a file.
pub(crate) fn mutated_log<P: Parsers>(trial: &mut Trial, archive: &[u8]) {
    let Some(edit) = archive::split_edit(archive) else { return };
    let log = Log::of(&edit.after);
    let Some(ours) = log.ours(trial) else { return };
    let Some(Ok(theirs)) = log.theirs::<P>(trial, ours.as_ref().unwrap_or(&State::default())) else { return };
    if ours.as_ref().is_ok_and(|ours| *ours == theirs) {
        return;
    }
    // The protocol does not forbid a reader to take what strict JSON would spell otherwise.
    let ours = ours.or_else(|error| edit.lenient.as_ref().and_then(|it| Log::of(it).ours(trial)?.ok()).ok_or(error));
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
    let title = format!("{} silently {deed} a file after an edit to a {part}", trial.engine);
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
