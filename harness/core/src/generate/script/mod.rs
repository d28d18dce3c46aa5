//! Builds a case step by step, playing each on the model, and keeping only those that are worth running.

mod baseline;
mod race;

use deltacheck_model::{Action, Actor, Catalog, Force, Operation, Outcomes, Staging, Step, Table};

use super::choice::{Coverage, Meetings};
use super::definition::{definition, of_folder};
use super::dice::Dice;
use super::everyday::Everyday;
use super::generator::{Drawn, Generator};
use super::plot::plot;
use super::profile::Profile;
use super::scene::Scene;
use super::spoil::spoil_definition;
use super::storage;
use super::swarm::{Kind, Swarm};
use crate::capability::Capability;
use crate::case::Case;
use crate::engine::TableFormat;
use crate::facts::tracker::FactTracker;
use crate::known::KnownFinding;
use crate::unspecified::open_write;

/// How often a step is drawn again before the case goes on without it.
const ATTEMPTS: usize = 12;
const WRITERS: [&str; 3] = ["a", "b", "c"];
/// A step is chosen from this many, and a MERGE, which has far more forms, from the second number.
const CANDIDATES: (usize, usize) = (3, 6);
/// The share of steps, in percent, that are taken as they come. Steps that do little have bugs of their own.
const UNCHOSEN: u8 = 15;
/// An everyday table with fewer rows gets more, since no predicate could tell on it.
const FEW_ROWS: usize = 4;

/// What decides a case, beside its bytes.
#[derive(Default)]
pub(super) struct Steering<'a> {
    pub interleaving: Option<u64>,
    /// It steps around every known finding that is not harmless, and not only around those that ask for it.
    pub is_wary: bool,
    pub everyday: Option<Everyday>,
    /// Each step is chosen for what it adds to this.
    pub coverage: Option<&'a mut Coverage>,
}

impl Steering<'_> {
    pub fn wary() -> Self {
        Self { is_wary: true, ..Self::default() }
    }
}

/// A step that is fit to come next, and the state that it would leave.
struct Candidate {
    step: Step,
    is_refused: bool,
    catalog: Catalog,
    tracker: Option<FactTracker>,
}

pub(super) struct Script<'a, 'dice, 'bytes> {
    generator: &'a Generator,
    everyday: Option<Everyday>,
    coverage: Option<&'a mut Coverage>,
    avoided: Vec<&'a KnownFinding>,
    dice: Dice<'dice, 'bytes>,
    swarm: Swarm,
    /// The case so far, played on the model alone. On an engine it may go otherwise: a write may lose a conflict.
    catalog: Catalog,
    tracker: FactTracker,
    case: Case,
    /// Its counts go on where a part of the case is taken back.
    drawn: Drawn,
    /// The chance in percent that the co-writer, if there is one, gets a write that it can do.
    co_writers_share: u8,
}

impl<'a, 'dice, 'bytes> Script<'a, 'dice, 'bytes> {
    pub fn write(generator: &'a Generator, swarm: Swarm, dice: Dice<'dice, 'bytes>, steering: Steering<'a>) -> Drawn {
        let Steering { interleaving, is_wary, everyday, coverage } = steering;
        let is_avoided = |entry: &&KnownFinding| !entry.harmless && (is_wary || entry.is_avoided());
        let avoided = generator.known.findings.iter().filter(is_avoided).collect();
        let (catalog, (tracker, case, drawn)) = (Catalog::new(generator.engine.float_order), Default::default());
        let co_writers_share = if generator.shares_writes { 50 } else { 0 };
        let mut script = Self {
            generator,
            everyday,
            coverage,
            avoided,
            dice,
            swarm,
            catalog,
            tracker,
            case,
            drawn,
            co_writers_share,
        };
        match script.swarm.profile {
            Profile::Races | Profile::Faults => script.with_races(interleaving),
            Profile::Baseline => script.as_the_baseline(),
            _ => script.in_sequence(),
        }
        script.case.drop_idle_labels();
        script.vet_open_write();
        Drawn { case: script.case, ..script.drawn }
    }

    fn in_sequence(&mut self) {
        if self.swarm.profile == Profile::Mixed {
            self.begin_by_co_writer();
        } else if !(self.swarm.allows(Capability::Convert) && self.convert()) {
            self.create();
        }
        let inserts = match (self.swarm.profile, self.swarm.theme) {
            (Profile::Mixed, _) => usize::from(self.dice.percent(25)),
            (_, Profile::Large) => 1,
            _ if self.swarm.everyday => 2,
            _ => self.dice.weighted(&[(5, 1), (4, 2), (2, 3), (1, 0)]),
        };
        (0..inserts).for_each(|_| self.add(Some(Kind::Append)));
        let kinds = match &self.everyday {
            Some(everyday) => everyday.plot(&mut self.dice, &self.swarm).into_iter().map(Some).collect(),
            None => plot(&mut self.dice, &self.swarm),
        };
        for kind in kinds {
            if self.swarm.everyday && self.catalog.main().current().is_some_and(|table| table.rows.len() < FEW_ROWS) {
                self.add(Some(Kind::Append));
            }
            self.open_writers();
            self.add(kind);
            if self.case.steps.last().is_some_and(|last| matches!(last.action, Action::Write(Operation::Replace(_)))) {
                self.add(Some(Kind::Append));
            }
            self.store(storage::choose_again);
        }
        self.store(|dice, _| storage::spoil_table(dice));
    }

    /// Leaves the engine a table with deletion vectors and checkpoints, which it may not be able to write itself.
    fn begin_by_co_writer(&mut self) {
        self.co_writers_share = 100;
        self.create();
        self.add(Some(Kind::Append));
        for _ in 0..self.dice.weighted(&[(3, 1), (2, 2), (1, 4)]) {
            let others = [Kind::Append, Kind::Update, Kind::Merge, Kind::Checkpoint];
            let kind = if self.dice.percent(35) { Kind::Delete } else { self.dice.pick(&others) };
            self.add(Some(kind));
        }
        self.co_writers_share = 0;
    }

    /// Adds steps about how the table is stored, for an engine that lets the case say and has the table to itself.
    fn store(&mut self, steps: fn(&mut Dice<'_, '_>, &Swarm) -> Vec<Step>) {
        if self.swarm.allows(Capability::StorageChoices) && self.generator.engine.co_writer.is_none() {
            _ = steps(&mut self.dice, &self.swarm)
                .into_iter()
                .all(|step| self.offer(step, |outcomes| outcomes.refusal.is_none()));
        }
    }

    fn create(&mut self) {
        for attempt in 0..2 * ATTEMPTS {
            let mut definition = match &self.everyday {
                Some(everyday) => everyday.definition(&mut self.dice, &self.swarm),
                None => definition(&mut self.dice, &self.swarm),
            };
            // Each table of a case may have a rule that the engine enforces, but cannot declare.
            if attempt >= ATTEMPTS && self.has_limits() {
                definition.rules.clear();
            }
            let is_handed_over = self.co_writers_share == 100;
            let engine = &self.generator.engine;
            let creator = engine.co_writer.as_deref().filter(|_| is_handed_over).unwrap_or(engine);
            if creator.capabilities.contains(&Capability::StorageChoices) {
                storage::choose(&mut self.dice, &self.swarm, &mut definition, engine.co_writer.is_some());
            }
            let may_have_uniform = self.generator.uniform > 0 && !is_handed_over && !self.swarm.profile.has_races();
            if may_have_uniform && self.dice.percent(self.generator.uniform) {
                definition.add_uniform();
            }
            let is_spoilt = self.dice.percent(self.swarm.invalid / 3);
            if is_spoilt {
                spoil_definition(&mut definition, self.dice.below(6));
            }
            let step = self.labelled(Action::Write(Operation::Create(definition)));
            let step = if is_handed_over { self.in_turn(step) } else { step };
            self.offer(step, |outcomes| is_spoilt || outcomes.refusal.is_none());
            if self.catalog.main().latest().is_some() {
                return;
            }
            // A refused CREATE leaves no version to point at.
            self.case.steps.iter_mut().for_each(|step| step.label = None);
        }
    }

    /// Starts from a folder of Parquet files. Returns whether it could.
    fn convert(&mut self) -> bool {
        let definition = of_folder(definition(&mut self.dice, &self.swarm));
        let table = Table { definition: definition.clone(), ..Table::default() };
        let rows = Scene::new(&mut self.dice, &self.swarm, &table).values();
        let partition_by =
            definition.partition_by.iter().filter_map(|name| definition.schema.field(name)).cloned().collect();
        let before = (self.catalog.clone(), self.tracker.clone(), Case::default());
        if self.offer(Action::Stage(Staging::ParquetFolder { definition, rows }).into(), |_| true) {
            if self.dice.percent(25) {
                let kind = self.dice.pick(&[Kind::Delete, Kind::Update, Kind::Merge, Kind::Optimize, Kind::Vacuum]);
                self.draw(kind).map(|(step, _)| self.offer(Step { label: None, ..step }, |_| true));
            }
            if self.offer(self.labelled(Action::Write(Operation::Convert { partition_by })), |_| true) {
                return true;
            }
        }
        (self.catalog, self.tracker, self.case) = before;
        false
    }

    fn open_writers(&mut self) {
        let first = self.catalog.main().writers().next().is_none();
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
        let mut candidates = Vec::new();
        for attempt in 1..=ATTEMPTS {
            if attempt % 4 == 0 && kind.is_none() && candidates.is_empty() {
                chosen = self.dice.weighted(&self.swarm.kinds);
            }
            let Some((step, spoilt)) = self.draw(chosen) else { continue };
            let idle_is_fine = attempt > 2 || self.dice.percent(25);
            let catalog = self.catalog.clone();
            let history = catalog.main();
            let is_locked = history.current().is_some_and(|table| table.marks.unknown_feature);
            let is_constrained = history.current().is_some_and(|table| !table.definition.constraints.is_empty());
            let refusals = match chosen {
                Kind::Changes => 4,
                _ if is_constrained => 70,
                _ => 30,
            };
            let refusal_is_fine = spoilt || is_locked || self.dice.percent(refusals);
            let before = catalog.table_before(&step).filter(|_| history.latest().is_some());
            let changes_rows =
                step.action.parts().values.is_some() || matches!(chosen, Kind::Delete | Kind::Update | Kind::Restore);
            let worthwhile = |outcomes: &Outcomes| match outcomes.results.first() {
                _ if outcomes.force() > Some(Force::May) => refusal_is_fine,
                Some(rows) if chosen == Kind::Select => idle_is_fine || !rows.is_empty(),
                rows => {
                    !changes_rows
                        || idle_is_fine
                        || !rows.zip(before).is_some_and(|(rows, before)| before.has_rows(rows))
                }
            };
            let Some(candidate) = self.vet(step, worthwhile) else { continue };
            // A refusal covers few pairs, and so would lose to any other step.
            let is_taken = self.coverage.is_none()
                || self.swarm.theme == Profile::Large
                || (candidates.is_empty() && (candidate.is_refused || self.dice.percent(UNCHOSEN)));
            candidates.push(candidate);
            if is_taken || candidates.len() == if chosen == Kind::Merge { CANDIDATES.1 } else { CANDIDATES.0 } {
                break;
            }
        }
        self.take_best(candidates);
    }

    fn take_best(&mut self, mut candidates: Vec<Candidate>) {
        if let Some(coverage) = &mut self.coverage {
            let rated = candidates.drain(..).map(|candidate| (Meetings::of(&candidate.step, &self.catalog), candidate));
            let Some((meetings, best)) = rated.max_by_key(|(meetings, _)| coverage.gain(meetings)) else { return };
            coverage.add(&meetings);
            candidates.push(best);
        }
        candidates.into_iter().for_each(|candidate| self.take(candidate));
    }

    fn labelled(&self, action: Action) -> Step {
        let label = matches!(action, Action::Write(_)).then(|| format!("s{}", self.case.steps.len()));
        Step { label, ..action.into() }
    }

    /// A step, and whether it was given a flaw on purpose. `None` if there is none of that kind to make.
    fn draw(&mut self, kind: Kind) -> Option<(Step, bool)> {
        let (catalog, history) = (&self.catalog, self.catalog.main());
        let names: Vec<&String> = history.writers().chain(catalog.names()).collect();
        let share = if catalog.names().next().is_some() { 45 } else { 70 };
        let name = self.dice.pick_some(&names).filter(|_| kind.may_have_a_writer() && self.dice.percent(share));
        let mut place = Step::from(Action::Write(Operation::Checkpoint));
        match name {
            Some(name) if catalog.names().any(|table| table == name) => place.table = Some(name.clone()),
            Some(name) => place.actor = Actor::Writer(name.clone()),
            None => {}
        }
        let table = catalog.table_before(&place)?;
        let labels: Vec<String> = self.case.steps.iter().filter_map(|step| step.label.clone()).collect();
        let labels = if kind == Kind::Select && name.is_some() { &[] } else { &labels[..] };

        let mut scene =
            Scene { is_first: history.latest() == Some(0), ..Scene::new(&mut self.dice, &self.swarm, table) };
        let mut action = scene.action(kind, labels, history)?;
        let spoilt = scene.dice.percent(scene.swarm.invalid);
        if spoilt {
            scene.spoil(&mut action);
        }
        // An engine may put a new column elsewhere than the model does, so later rows must name theirs.
        if let (Action::Write(operation), Some(start)) = (&mut action, catalog.start(&place).ok().flatten())
            && self.coverage.is_some()
            && place.table.is_none()
            && history.is_redefined_since(0)
        {
            *operation = history.pinned(start, operation);
        }
        let step = Step { table: place.table, actor: place.actor, ..self.labelled(action) };
        Some((self.in_turn(step), spoilt))
    }

    /// Gives the co-writer, if there is one, its share of the writes that it can do.
    fn in_turn(&mut self, step: Step) -> Step {
        let engine = &self.generator.engine;
        if engine.co_writer.is_none()
            || step.actor != Actor::Fresh
            || step.table.is_some()
            || !matches!(step.action, Action::Write(_))
        {
            return step;
        }
        let given = Step { actor: Actor::CoWriter, ..step.clone() };
        let is_beyond_it = engine.taker_of(&given).limits.needs_a_table && self.catalog.main().latest().is_none();
        if self.dice.percent(self.co_writers_share)
            && !is_beyond_it
            && engine.lacks(&given, self.catalog.main()).is_none()
        {
            given
        } else {
            step
        }
    }

    /// Adds the step if it is fit to come next.
    fn offer(&mut self, step: Step, worthwhile: impl Fn(&Outcomes) -> bool) -> bool {
        self.vet(step, worthwhile).map(|candidate| self.take(candidate)).is_some()
    }

    /// `None` if the engine lacks the step, the model cannot judge it, or it has a trigger to step around.
    fn vet(&mut self, step: Step, worthwhile: impl Fn(&Outcomes) -> bool) -> Option<Candidate> {
        let taker = self.generator.engine.taker_of(&step);
        let step = taker.fitted(step)?;
        let (engine, history) = (&self.generator.engine, self.catalog.history(step.table.as_deref()));
        if engine.lacks(&step, history).is_some() || engine.format_rules_out(&step, history).is_some() {
            return None;
        }
        let mut catalog = self.catalog.clone();
        let Ok(outcomes) = catalog.simulate(&step) else {
            self.drawn.open_write = Some(Step { label: None, ..step });
            return None;
        };
        if !outcomes.iter().all(worthwhile) {
            return None;
        }
        let mut tracker = (!self.avoided.is_empty() || self.has_limits()).then(|| self.tracker.clone());
        if let Some(tracker) = &mut tracker {
            let facts = tracker.note(&step, &self.catalog, outcomes.as_ref());
            if taker.limits.rule_out(&step, || facts.clone()).is_some() {
                return None;
            }
            let avoided = self.avoided.iter().filter(|entry| !entry.is_left_to_its_reader(&step));
            let triggered: Vec<_> = avoided.filter(|entry| entry.is_triggered_by(&facts)).collect();
            if !triggered.is_empty() {
                self.drawn.steps_drawn += 1;
                self.drawn.steps_avoided += 1;
                *self.drawn.avoided_kinds.entry(step.action.name()).or_default() += 1;
                triggered.iter().for_each(|entry| *self.drawn.avoided_by.entry(entry.id.clone()).or_default() += 1);
                return None;
            }
        }
        let is_refused = outcomes.is_some_and(|outcomes| outcomes.force() > Some(Force::May));
        Some(Candidate { step, is_refused, catalog, tracker })
    }

    fn has_limits(&self) -> bool {
        let engine = &self.generator.engine;
        engine.limits.need_facts() || engine.co_writer.as_ref().is_some_and(|other| other.limits.need_facts())
    }

    fn take(&mut self, Candidate { step, catalog, tracker, .. }: Candidate) {
        self.drawn.steps_drawn += 1;
        self.catalog = catalog;
        tracker.into_iter().for_each(|tracker| self.tracker = tracker);
        self.case.steps.push(step);
    }

    /// Keeps the last step that the model could not judge, if that still is a write with an open result.
    ///
    /// Where there are triggers to step around, its facts are too few to tell whether it has one.
    fn vet_open_write(&mut self) {
        let is_fit = |step: &Step| {
            self.coverage.is_some()
                && self.avoided.is_empty()
                && self.generator.engine.format == TableFormat::Delta
                && self.generator.engine.lacks(step, self.catalog.main()).is_none()
                && open_write(step, &self.catalog).is_some()
        };
        self.drawn.open_write = self.drawn.open_write.take().filter(is_fit);
    }
}
