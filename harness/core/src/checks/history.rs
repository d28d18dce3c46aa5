//! The table's history lists every commit that the log must still hold, newest first.

use super::read::Verdict;
use super::{Stop, Trial};
use crate::engine::Commit;
use crate::failure::{Blame, Failure, Severity};

const CHECK: &str = "history";

pub(crate) fn judge_history(trial: &mut Trial<'_>, latest: usize) -> Result<Verdict, Stop> {
    let reply = trial.read(|engine| engine.history())?;
    let first = (0..=latest).find(|version| trial.history.is_logged(*version)).unwrap_or(latest);
    let failure = match &reply {
        Err(_) if trial.may_refuse(trial.history.number(latest)) => None,
        Err(error) => Some(Failure::new("outcome", "fails", "A valid DESCRIBE HISTORY fails").error(&error.message)),
        Ok(commits) => {
            let (first, latest) = (trial.history.number(first), trial.history.number(latest));
            // The protocol asks for no `commitInfo`, and says nothing of the history of a commit without one.
            let is_bare = || trial.files.as_ref().is_some_and(|files| (first..=latest).any(|it| files.is_bare(it)));
            compare(commits, first, latest).map(|it| if is_bare() { it.severity(Severity::Divergence) } else { it })
        }
    };
    Ok(Verdict { refused: reply.is_err(), failure: failure.map(|failure| failure.blame(Blame::Reader)) })
}

fn compare(commits: &[Commit], first: u64, latest: u64) -> Option<Failure> {
    let mut numbered = commits.iter().zip((0..=latest).rev());
    let (rule, what) = if !(latest - first + 1..=latest + 1).contains(&(commits.len() as u64)) {
        ("length", "has too few commits, or too many")
    } else if numbered.any(|(commit, number)| commit.version.is_some_and(|own| own != number)) {
        ("order", "does not count down from the latest version")
    } else if !commits.iter().rev().filter_map(|commit| commit.time).is_sorted() {
        ("order", "is not newest first")
    } else {
        return None;
    };
    let shown = |commit: &Commit| commit.version.map_or_else(|| "?".to_owned(), |version| version.to_string());
    let got = commits.iter().map(shown).collect::<Vec<_>>().join(", ");
    let detail = format!("expected  {latest} down to {first} at least\ngot       {got}");
    Some(Failure::new(CHECK, rule, format!("The history {what}")).detail(detail))
}
