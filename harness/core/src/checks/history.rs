//! The table's history lists every commit that the log must still hold, newest first.

use super::observation::Context;
use super::sink::{Checked, Sink};
use crate::engine::{Commit, EngineError};
use crate::failure::{Blame, Check, Failure, Severity};

/// A DESCRIBE HISTORY that has just run.
pub(crate) struct HistoryRead {
    /// The most commits that it asked for.
    pub limit: Option<usize>,
    /// The versions that actors committed. One may note its time and then lose, so their times have no order.
    pub raced: Vec<u64>,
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
    let numbered = || commits.iter().zip((0..=latest).rev());
    let times = numbered().filter(|(_, number)| !read.raced.contains(number)).filter_map(|(commit, _)| commit.time);
    let (rule, what) = if !(limited(latest - first + 1)..=limited(latest + 1)).contains(&(commits.len() as u64)) {
        ("length", "has too few commits, or too many")
    } else if numbered().any(|(commit, number)| commit.version.is_some_and(|own| own != number)) {
        ("order", "does not count down from the latest version")
    } else if !times.is_sorted_by(|newer, older| newer >= older) {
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

#[cfg(test)]
mod tests {
    use super::{Commit, HistoryRead, compare};

    #[test]
    fn only_the_commits_of_a_race_may_have_their_times_out_of_order() {
        let passes = |newest_first: [i64; 4], raced: &[u64]| {
            let commits = newest_first.map(|time| Commit { version: None, time: Some(time) });
            compare(&commits, 0, 3, &HistoryRead { limit: None, raced: raced.to_vec(), reply: Ok(Vec::new()) })
                .is_none()
        };
        assert!(passes([40, 20, 30, 10], &[1, 2]));
        assert!(!passes([40, 20, 30, 10], &[]));
        assert!(!passes([10, 20, 30, 40], &[1, 2]));
    }
}
