//! Works out the facts of each step of a case in turn.

use std::collections::BTreeMap;

use deltacheck_model::{
    Action, Actor, Batch, Catalog, Definition, Field, FloatOrder, History, Outcomes, Step, Unjudged,
};

use super::column::ColumnHistories;
use super::vocabulary::{REMEMBERED, StepFact, holding};
use super::{Facts, Words, race, step, typing};
use crate::case::Case;
use crate::unspecified::open_write;

impl Facts {
    /// The facts of each step when the case is played on the model alone, as far as a runner would take it.
    pub fn of(case: &Case, order: FloatOrder) -> Result<Vec<Self>, Unjudged> {
        let (mut catalog, mut tracker) = (Catalog::new(order), FactTracker::default());
        let mut facts = Vec::new();
        for step in &case.steps {
            let before = catalog.clone();
            match catalog.simulate(step) {
                Ok(outcomes) => facts.push(tracker.note(step, &before, outcomes.as_ref())),
                Err(Unjudged::Unspecified(_)) => {
                    facts.extend(open_write(step, &before).map(|_| tracker.note(step, &before, None)));
                    break;
                }
                Err(ill_formed) => return Err(ill_formed),
            }
        }
        Ok(facts)
    }
}

/// What the facts of a step need to know about the steps before it.
#[derive(Clone, Default)]
pub(crate) struct FactTracker {
    columns: ColumnHistories,
    /// `columns` knows the rows of the latest version.
    has_seen_rows: bool,
    /// `after:` each kind of write so far and its options, `formed:` its form, and `had:` each property of an earlier version.
    earlier: Words,
    /// The kind of each write so far, and its actor.
    writes: Vec<(&'static str, Actor)>,
    /// For each writer, how many writes came before its OPEN.
    opened: BTreeMap<String, usize>,
    /// Of the steps so far of a race that has not ended.
    actors: Vec<Facts>,
}

impl FactTracker {
    /// `catalog` is as it was before the step, and `outcomes` are what the step may do to it.
    pub fn note(&mut self, step: &Step, catalog: &Catalog, outcomes: Option<&Outcomes>) -> Facts {
        self.note_with(step, catalog, outcomes, None)
    }

    /// The same, for a caller that may have the step's rows as a `batch` already.
    pub fn note_with(
        &mut self,
        step: &Step,
        catalog: &Catalog,
        outcomes: Option<&Outcomes>,
        batch: Option<&Batch>,
    ) -> Facts {
        let history = catalog.history(step.table.as_deref());
        let Some(race) = history.race() else { return self.note_alone(step, catalog, outcomes, batch) };
        if let Action::EndRace(turns) = &step.action {
            self.earlier.insert("after:race".to_owned());
            self.has_seen_rows = false;
            return race::facts(history, race, turns, std::mem::take(&mut self.actors));
        }
        let facts = self.note_alone(step, catalog, outcomes, batch);
        self.actors.push(facts.clone());
        facts
    }

    fn note_alone(
        &mut self,
        step: &Step,
        catalog: &Catalog,
        outcomes: Option<&Outcomes>,
        batch: Option<&Batch>,
    ) -> Facts {
        let (history, before) = (catalog.history(step.table.as_deref()), catalog.table_before(step));
        let parts = step.action.parts();
        let Some(definition) = before.map(|table| &table.definition).or(parts.definition) else {
            return Facts::default();
        };
        let made = parts.values.filter(|_| batch.is_none()).and_then(|values| values.to_batch(&definition.schema).ok());
        let batch = batch.or(made.as_ref());

        let mut words = step::words(step, definition, history, before, outcomes);
        words.extend(typing::words(
            &parts,
            words.contains("star"),
            &definition.schema,
            batch.map(|batch| &batch.schema),
        ));
        words.extend(
            batch
                .iter()
                .filter(|batch| spans_partitions(batch, definition))
                .map(|_| StepFact::ManyPartitions.to_string()),
        );
        let is_open = matches!(step.action, Action::Write(_)) && outcomes.is_none();
        let possible = batch.filter(|_| is_open).and_then(|batch| as_it_may_evolve(definition, batch));
        words.extend(holding([(is_open, StepFact::Unspecified), (possible.is_some(), StepFact::NewSchema)]));
        words.extend(typing::of_checks(definition));
        words.extend(self.earlier.iter().cloned());
        let opened = step.writer().and_then(|writer| self.opened.get(writer));
        let rivals = opened.into_iter().flat_map(|opened| &self.writes[*opened..]).filter(|(_, by)| *by != step.actor);
        words.extend(rivals.flat_map(|(kind, _)| [StepFact::Stale.to_string(), format!("since:{kind}")]));

        self.note_rows(catalog.main());
        // The columns that the step adds come after those that it finds.
        let mut widest = definition.clone();
        let mut widen = |fields: &[Field]| {
            let new: Vec<_> = fields.iter().filter(|field| !widest.schema.fields.contains(field)).cloned().collect();
            widest.schema.fields.extend(new);
        };
        match &step.action {
            Action::Write(_) | Action::Stage(_) => self.note_write(step, &words),
            Action::BeginRace => self.opened.clear(),
            Action::Open(writer) => drop(self.opened.insert(writer.clone(), self.writes.len())),
            _ => {}
        }
        if let Some((after, before)) = possible.as_ref().zip(before) {
            self.columns.note_change(step, before, after);
            widen(&after.schema.fields);
        }
        if let (Action::Write(_), Some(outcomes)) = (&step.action, outcomes) {
            let after = &outcomes.effect.definition;
            outcomes.results.iter().for_each(|rows| self.columns.note_rows(after, rows));
            before.into_iter().for_each(|before| self.columns.note_change(step, before, after));
            widen(&after.schema.fields);
            parts.fields.into_iter().for_each(|declared| widen(declared));
            // An engine may evolve the schema before it finds that the rows are to be refused.
            let asked = batch.iter().filter(|batch| batch.options.schema_mode.is_some() && outcomes.results.is_empty());
            asked.for_each(|batch| widen(&batch.schema.fields));
            // A new table's columns may have the old ones' names, and rules of their own.
            widest.rules.extend(parts.definition.into_iter().flat_map(|declared| declared.rules.clone()));
        }
        Facts { step: words, columns: self.columns.words(step, &widest, batch), actors: Vec::new() }
    }

    pub(super) fn note_rows(&mut self, history: &History) {
        if let Some(table) = history.current().filter(|_| !self.has_seen_rows) {
            self.columns.note_rows(&table.definition, &table.rows);
            self.has_seen_rows = true;
        }
    }

    fn note_write(&mut self, step: &Step, words: &Words) {
        self.has_seen_rows = false;
        self.writes.push((step.action.name(), step.actor.clone()));
        let options = REMEMBERED.into_iter().filter(|word| words.contains(*word));
        self.earlier.extend(options.chain([step.action.name()]).map(|word| format!("after:{word}")));
        self.earlier.extend(words.iter().filter_map(|word| Some(format!("had:{}", word.strip_prefix("property:")?))));
        self.earlier.extend(words.iter().filter_map(|word| Some(format!("formed:{}", word.strip_prefix("form:")?))));
    }
}

/// For a write whose result the model leaves open. `None` if its rows cannot change the schema.
fn as_it_may_evolve(table: &Definition, batch: &Batch) -> Option<Definition> {
    batch.options.schema_mode?;
    let mut after = table.clone();
    for given in &batch.schema.fields {
        match table.schema.index_of(&given.name).map(|place| &mut after.schema.fields[place].data_type) {
            Some(own) if own.loosened() == given.data_type => {}
            Some(own) => own.clone_from(&given.data_type),
            None => after.schema.fields.push(given.clone()),
        }
    }
    (after.schema != table.schema).then_some(after)
}

fn spans_partitions(batch: &Batch, table: &Definition) -> bool {
    let mut places = table.partition_by.iter().filter_map(|name| batch.schema.index_of(name));
    places.any(|place| batch.rows.iter().any(|row| row[place] != batch.rows[0][place]))
}
