//! Who read whose tables, and who wrote to one table with whom.

use std::collections::BTreeSet;

use super::markdown::inline;
use super::record::{FindingRecord, Report};
use crate::words::counted;

/// A table with a column for each engine that creates tables.
pub(super) struct Grid<'a> {
    /// What the rows are.
    pub heading: &'static str,
    /// What a cell counts.
    pub noun: &'static str,
    pub writers: Vec<&'a str>,
    pub rows: Vec<(&'a str, Vec<Cell<'a>>)>,
}

/// Work that was checked, and what it found. A cell without either has not passed.
#[derive(Default)]
pub(super) struct Cell<'a> {
    pub checked: u64,
    /// Of the reads, those that ended in an error, rightly or not.
    pub refused: u64,
    pub findings: Vec<&'a FindingRecord>,
}

/// The heading of the row in which each writer is alone.
pub(super) const ITSELF: &str = "the writer itself";

impl<'a> Cell<'a> {
    fn of(runs: impl Iterator<Item = &'a Report>, work: impl Fn(&'a Report) -> Self) -> Self {
        let mut all = Self::default();
        for Self { checked, refused, findings } in runs.map(work) {
            all.checked = all.checked.saturating_add(checked);
            all.refused = all.refused.saturating_add(refused);
            all.findings.extend(findings);
        }
        let mut seen = BTreeSet::new();
        all.findings.retain(|finding| seen.insert(&finding.fingerprint));
        all.findings.sort_by_key(|finding| finding.rank());
        all
    }

    pub fn is_empty(&self) -> bool {
        self.checked == 0 && self.findings.is_empty()
    }

    /// Such as `40 reads, 2 refused, 1 new, 3 known`.
    pub fn text(&self, noun: &str) -> String {
        let new = self.findings.iter().filter(|finding| !finding.known).count() as u64;
        let parts = [(self.refused, "refused"), (new, "new"), (self.findings.len() as u64 - new, "known")];
        let parts = parts.into_iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!(", {count} {word}"));
        if self.is_empty() { "not run".to_owned() } else { counted(self.checked, noun) + &parts.collect::<String>() }
    }
}

impl Grid<'_> {
    pub fn noun_of(&self, row: &str) -> &'static str {
        if row == ITSELF { "step" } else { self.noun }
    }

    fn markdown(&self) -> String {
        let line = |first: &str, cells: Vec<String>| format!("| {} | {} |\n", inline(first), cells.join(" | "));
        let mut text = line(self.heading, self.writers.iter().map(|writer| inline(writer)).collect());
        text += &line("---", vec!["---".to_owned(); self.writers.len()]);
        for (name, cells) in &self.rows {
            text += &line(name, cells.iter().map(|cell| cell.text(self.noun_of(name))).collect());
        }
        text
    }
}

impl Report {
    /// The writers by reader, and the writers by second writer, as tables in Markdown.
    pub fn grid_text(&self) -> String {
        self.grids().iter().map(Grid::markdown).collect::<Vec<_>>().join("\n")
    }

    /// Those of the two that have a run.
    pub(super) fn grids(&self) -> Vec<Grid<'_>> {
        let (paired, alone): (Vec<_>, Vec<_>) = self.each_run().iter().partition(|run| run.co_writer.is_some());
        let readers: BTreeSet<&str> = alone.iter().flat_map(|run| run.readers.keys()).map(String::as_str).collect();
        let reading = grid("reader", "read", &alone, [ITSELF].into_iter().chain(readers), |run, row| {
            let is_its = |finding: &&FindingRecord| finding.more.reader.as_deref().unwrap_or(ITSELF) == row;
            let reads = run.readers.get(row).copied().unwrap_or_default();
            let checked = if row == ITSELF { run.steps } else { reads.ran };
            Cell { checked, refused: reads.refused, findings: run.findings.iter().filter(is_its).collect() }
        });
        let seconds: BTreeSet<&str> = paired.iter().filter_map(|run| run.co_writer.as_deref()).collect();
        let sharing = grid("second writer", "step", &paired, seconds, |run, row| match run.co_writer.as_deref() {
            Some(own) if own == row => Cell { checked: run.steps, refused: 0, findings: run.findings.iter().collect() },
            _ => Cell::default(),
        });
        [reading, sharing].into_iter().filter(|grid| !grid.writers.is_empty()).collect()
    }
}

fn grid<'a>(
    heading: &'static str,
    noun: &'static str,
    runs: &[&'a Report],
    rows: impl IntoIterator<Item = &'a str>,
    work: impl Fn(&'a Report, &str) -> Cell<'a>,
) -> Grid<'a> {
    let writers = Vec::from_iter(runs.iter().map(|run| run.engine.as_str()).collect::<BTreeSet<_>>());
    let cell =
        |writer: &str, row| Cell::of(runs.iter().copied().filter(|run| run.engine == writer), |run| work(run, row));
    let rows = rows.into_iter().map(|row| (row, writers.iter().map(|writer| cell(writer, row)).collect())).collect();
    Grid { heading, noun, writers, rows }
}
