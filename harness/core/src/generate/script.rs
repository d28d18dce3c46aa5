//! Builds a case step by step, playing each on the model, and keeping only those that are worth running.

use deltacheck_model::{Action, Force, Operation, Outcomes, Step};

use super::Generator;
use super::definition::definition;
use super::dice::Dice;
use super::scene::Scene;
use super::spoil::spoil_definition;
use super::swarm::{Kind, Swarm};
use crate::capability::Capability;
use crate::case::Case;
use crate::facts::Rehearsal;

/// How often a step is drawn again before the case goes on without it.
const ATTEMPTS: usize = 12;
const WRITERS: [&str; 3] = ["a", "b", "c"];

pub(super) struct Script<'a, 'dice, 'bytes> {
    generator: &'a Generator,
    dice: Dice<'dice, 'bytes>,
    swarm: Swarm,
    rehearsal: Rehearsal,
    case: Case,
}

impl<'a, 'dice, 'bytes> Script<'a, 'dice, 'bytes> {
    pub fn write(generator: &'a Generator, mut dice: Dice<'dice, 'bytes>) -> Case {
        let swarm = Swarm::new(&mut dice, generator.profile);
        let rehearsal = Rehearsal::new(generator.engine.float_order);
        let mut script = Self { generator, dice, swarm, rehearsal, case: Case::default() };
        script.create();
        for _ in 0..script.dice.weighted(&[(5, 1), (4, 2), (2, 3), (1, 0)]) {
            script.add(Some(Kind::Append));
        }
        for _ in 0..script.swarm.length {
            script.open_writers();
            script.add(None);
        }
        script.case.drop_idle_labels();
        script.case
    }

    fn create(&mut self) {
        for _ in 0..ATTEMPTS {
            let mut definition = definition(&mut self.dice, &self.swarm);
            if self.dice.percent(self.swarm.invalid / 3) {
                spoil_definition(&mut definition, self.dice.below(4));
            }
            self.offer(Action::Write(Operation::Create(definition)).into(), |_| true);
            if self.rehearsal.history.latest().is_some() {
                return;
            }
        }
    }

    fn open_writers(&mut self) {
        let first = self.rehearsal.history.writers().next().is_none();
        if self.swarm.old_snapshots && self.dice.percent(if first { 80 } else { 20 }) {
            let count = self.dice.weighted(&[(4, 2), (3, 1), (1, 3)]);
            for writer in self.dice.several(WRITERS.to_vec(), count) {
                self.offer(Action::Open(writer.to_owned()).into(), |_| true);
            }
            // It takes two commits to make a snapshot old and then use it.
            self.add(None);
        }
    }

    fn add(&mut self, kind: Option<Kind>) {
        let mut chosen = kind.unwrap_or_else(|| self.dice.weighted(&self.swarm.kinds));
        for attempt in 1..=ATTEMPTS {
            if attempt % 4 == 0 && kind.is_none() {
                chosen = self.dice.weighted(&self.swarm.kinds);
            }
            let Some((step, spoilt)) = self.draw(chosen) else { return };
            let idle_is_fine = attempt > 2 || self.dice.percent(25);
            let refusal_is_fine = spoilt || self.dice.percent(30);
            let before = self
                .rehearsal
                .history
                .start(&step)
                .ok()
                .flatten()
                .map(|start| self.rehearsal.history.table(start).clone());
            let worthwhile = |outcomes: &Outcomes| match outcomes.results.first() {
                _ if outcomes.force() > Some(Force::May) => refusal_is_fine,
                Some(rows) if chosen == Kind::Select => idle_is_fine || !rows.is_empty(),
                Some(_) if matches!(chosen, Kind::Optimize | Kind::Vacuum | Kind::Checkpoint) => true,
                rows => idle_is_fine || !rows.zip(before.as_ref()).is_some_and(|(rows, before)| before.has_rows(rows)),
            };
            if self.offer(step, worthwhile) {
                return;
            }
        }
    }

    /// A step, and whether it was given a flaw on purpose. `None` if there is no table.
    fn draw(&mut self, kind: Kind) -> Option<(Step, bool)> {
        let history = &self.rehearsal.history;
        let writers: Vec<&String> = history.writers().collect();
        let writer = self.dice.pick_some(&writers).filter(|_| self.dice.percent(70)).cloned();
        let mut step = Step { label: None, writer, action: Action::Write(Operation::Checkpoint) };
        let table = history.table(history.start(&step).ok()??);
        let travels = self.case.steps.iter().filter_map(|step| step.label.clone()).filter(|_| step.writer.is_none());
        let labels: Vec<String> = travels.collect();

        let mut scene = Scene { dice: &mut self.dice, swarm: &self.swarm, table };
        step.action = scene.action(kind, &labels);
        let spoilt = scene.dice.percent(scene.swarm.invalid);
        if spoilt {
            scene.spoil(&mut step.action);
        }
        step.label = (kind != Kind::Select).then(|| format!("s{}", self.case.steps.len()));
        Some((step, spoilt))
    }

    /// Adds the step unless the engine lacks it, the model cannot judge it, or it sets off a known finding.
    fn offer(&mut self, step: Step, worthwhile: impl Fn(&Outcomes) -> bool) -> bool {
        if !Capability::needed_by(&step, &self.rehearsal.history)
            .iter()
            .all(|need| self.generator.engine.capabilities.contains(need))
        {
            return false;
        }
        let mut rehearsal = self.rehearsal.clone();
        let fits = rehearsal
            .take(&step)
            .is_ok_and(|(facts, outcomes)| outcomes.iter().all(worthwhile) && !self.generator.known.avoids(&facts));
        if fits {
            self.rehearsal = rehearsal;
            self.case.steps.push(step);
        }
        fits
    }
}
