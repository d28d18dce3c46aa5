//! The facts of the steps of a run, worked out only once a failure or a known finding asks for them.

use deltacheck_model::{History, Outcomes, Step};

use super::{Chronicle, Facts};

#[derive(Default)]
pub(crate) struct Annals<'a> {
    chronicle: Chronicle,
    /// Of the last step that the chronicle has.
    facts: Facts,
    /// The steps since, each with the history before it.
    unnoted: Vec<(&'a Step, History)>,
}

impl<'a> Annals<'a> {
    pub fn begin(&mut self, step: &'a Step, history: &History) {
        self.unnoted.push((step, history.clone()));
    }

    /// Notes the step in progress from its `outcomes`, which spares the model a second working of it.
    pub fn note(&mut self, outcomes: &Outcomes) {
        let Some((step, history)) = self.unnoted.pop() else { return };
        self.catch_up();
        self.facts = self.chronicle.note(step, &history, Some(outcomes));
    }

    /// Those of the step in progress.
    pub fn facts(&mut self) -> Facts {
        self.catch_up();
        self.facts.clone()
    }

    /// Those of a read that would follow it.
    pub fn facts_of_next(&mut self, read: &Step, history: &History) -> Facts {
        self.catch_up();
        self.chronicle.note_rows(history);
        rehearsed(read, history, &mut self.chronicle.clone())
    }

    fn catch_up(&mut self) {
        for (step, history) in self.unnoted.drain(..) {
            self.facts = rehearsed(step, &history, &mut self.chronicle);
        }
    }
}

fn rehearsed(step: &Step, history: &History, chronicle: &mut Chronicle) -> Facts {
    chronicle.note(step, history, history.clone().rehearse(step).ok().flatten().as_ref())
}
