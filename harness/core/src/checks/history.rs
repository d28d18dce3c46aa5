//! The table's history lists every commit that the log must still hold, newest first.

use super::observation::Context;
use super::sink::{Checked, Sink};
use crate::engine::{Commit, EngineError};
use crate::failure::{Blame, Check, Failure, Severity};

/// A DESCRIBE HISTORY that has just run.
pub(crate) struct HistoryRead {
    /// The most commits that it asked for.
    pub limit: Option<usize>,
    /// A writer may note its time and then lose a race, so that a later commit has an earlier time.
    pub follows_a_race: bool,
    pub reply: Result<Vec<Commit>, EngineError>,
}

pub(crate) fn check(context: &Context<'_>, read: &HistoryRead, sink: &mut Sink) -> Checked {
    let latest = context.history.latest().unwrap_or(0);
    let first = (0..=latest).find(|version| context.history.is_logged(*version)).unwrap_or(latest);
    let failure = match &read.reply {
        Err(_) if context.may_refuse(context.history.number(latest)) => None,
        Err(error) => {
            Some(Failure::new(Check::Outcome, "fails", "A valid DESCRIBE HISTORY fails").error(&error.message))
        }
        Ok(commits) => {
            let (first, latest) = (context.history.number(first), context.history.number(latest));
            // The protocol asks for no `commitInfo`, and says nothing of the history of a commit without one.
            let is_bare = || context.files.is_some_and(|files| (first..=latest).any(|it| files.is_bare(it)));
            compare(commits, first, latest, read)
                .map(|it| if is_bare() { it.severity(Severity::Divergence) } else { it })
        }
    };
    failure.into_iter().for_each(|failure| sink.report(failure.blame(Blame::Reader)));
    Ok(())
}

fn compare(commits: &[Commit], first: u64, latest: u64, read: &HistoryRead) -> Option<Failure> {
    let limit = read.limit;
    let limited = |count: u64| limit.map_or(count, |limit| count.min(limit as u64));
    let mut numbered = commits.iter().zip((0..=latest).rev());
    let (rule, what) = if !(limited(latest - first + 1)..=limited(latest + 1)).contains(&(commits.len() as u64)) {
        ("length", "has too few commits, or too many")
    } else if numbered.any(|(commit, number)| commit.version.is_some_and(|own| own != number)) {
        ("order", "does not count down from the latest version")
    } else if !read.follows_a_race && !commits.iter().rev().filter_map(|commit| commit.time).is_sorted() {
        ("order", "is not newest first")
    } else {
        return None;
    };
    let shown = |commit: &Commit| commit.version.map_or_else(|| "?".to_owned(), |version| version.to_string());
    let got = commits.iter().map(shown).collect::<Vec<_>>().join(", ");
    let at_most = limit.map(|limit| format!(", or else {limit} commits")).unwrap_or_default();
    let detail = format!("expected  {latest} down to {first} at least{at_most}\ngot       {got}");
    Some(Failure::new(Check::History, rule, format!("The history {what}")).detail(detail))
}
