//! The known findings of engines beside the one under test.

use deltacheck_model::{Action, Actor, Step};

use super::versions::Versions;
use super::{Known, KnownFinding};
use crate::facts::Facts;

const READS: [&str; 3] = ["select", "changes", "history"];
const CHECKS_OF_A_READ: [&str; 7] =
    ["read", "filtered-read", "time-travel", "change-feed", "history", "outcome", "crash"];

impl Known {
    /// Adds those of an engine's own findings that a read can show, for when it is the reader `name`.
    pub fn add_of_reader(&mut self, name: &str, mut own: Self) {
        // To a reader every writer is another one, so the run needs no second for these cases.
        let steps =
            own.findings.iter_mut().filter(|entry| entry.reader.is_none()).flat_map(|entry| &mut entry.case.steps);
        steps.filter(|step| step.is_by_co_writer()).for_each(|step| step.actor = Actor::Fresh);
        self.add_of(name, own, |entry| entry.is_of_a_read() || entry.can_show_in_a_read());
    }

    /// Adds an engine's own findings, for when it is the co-writer `name`.
    pub fn add_of_co_writer(&mut self, name: &str, own: Self) {
        self.add_of(name, own, |_| true);
    }

    /// Adds the bugs of writes from the record of a package to which the co-writer `name` hands some of its own.
    pub fn add_handed_on(&mut self, name: &str, mut of_package: Self) {
        of_package.findings.retain_mut(|entry| {
            let is_of_some_versions = std::mem::take(&mut entry.versions).iter().any(Versions::is_range);
            let Some(Step { actor: actor @ Actor::Fresh, action: Action::Write(operation), .. }) =
                entry.case.steps.last_mut()
            else {
                return false;
            };
            // The co-writer can take a write of rows, and the case then decides whether the bug is there.
            let can_decide = operation.rows().is_some();
            if can_decide {
                *actor = Actor::CoWriter;
            }
            entry.reader.is_none() && (can_decide || !is_of_some_versions)
        });
        self.add_of_co_writer(name, of_package);
    }

    fn add_of(&mut self, name: &str, own: Self, can_show: impl Fn(&KnownFinding) -> bool) {
        for entry in own.findings {
            let entry = match entry.reader {
                Some(_) => entry,
                None if can_show(&entry) => {
                    KnownFinding { id: format!("{name}:{}", entry.id), reader: Some(name.to_owned()), ..entry }
                }
                None => continue,
            };
            if self.findings.iter().all(|other| other.id != entry.id) {
                // Its case may need the files of another writer, so it is not out of date where it passes.
                self.findings.push(KnownFinding { included: true, ..entry });
            }
        }
    }

    /// Whether a read that the checks make up, for `reader` or else for the writer, should step around these facts.
    pub(crate) fn avoids_for(&self, reader: Option<&str>, facts: &Facts) -> bool {
        self.findings.iter().any(|entry| !entry.harmless && entry.is_about(reader) && entry.is_triggered_by(facts))
    }

    /// Whether `reader` sits out a generated read with these facts.
    pub(crate) fn spares(&self, reader: &str, facts: &Facts) -> bool {
        let mut avoided = self.findings.iter().filter(|entry| !entry.harmless && entry.is_avoided());
        avoided.any(|entry| entry.is_about(Some(reader)) && entry.is_triggered_by(facts))
    }
}

impl KnownFinding {
    /// `reader` is `NAME` or `NAME@VERSION`, and `None` is the engine that writes.
    pub fn is_about(&self, reader: Option<&str>) -> bool {
        self.reader.as_deref() == reader.and_then(|reader| reader.split('@').next())
    }

    /// Whether its case ends in a read, and so can show whether a reader has the bug.
    pub fn is_of_a_read(&self) -> bool {
        self.case.steps.last().is_some_and(|step| !matches!(step.action, Action::Write(_) | Action::Open(_)))
    }

    /// Whether a table of its case has UniForm.
    pub fn is_about_uniform(&self) -> bool {
        self.case.steps.iter().filter_map(|step| step.action.parts().definition).any(|table| table.has_uniform())
    }

    /// Whether a generated case keeps `step` in spite of it, since its reader alone can sit that step out.
    ///
    /// One that ends the process would be met again while another failure of the case is shrunk.
    pub(crate) fn is_left_to_its_reader(&self, step: &Step) -> bool {
        self.reader.is_some() && READS.contains(&step.action.name()) && !self.ends_the_process()
    }

    /// Another engine's bug rules out only steps that it takes, so the first one still gets the writes.
    pub(super) fn concerns(&self, facts: &Facts) -> bool {
        self.reader.is_none() || READS.iter().chain(&["co-writer"]).any(|word| facts.step.contains(*word))
    }

    fn can_show_in_a_read(&self) -> bool {
        self.symptoms.iter().any(|symptom| symptom.allows(&CHECKS_OF_A_READ, &READS))
    }
}
