//! What is true of a step in its case, as short words. Triggers are written in them, and fingerprints made of them.
//!
//! They depend on the case alone, never on an engine. `docs/known-findings.md` lists them.

mod column;
mod step;
mod typing;
mod value;
pub(crate) mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};

use deltacheck_model::{Action, FloatOrder, History, Outcomes, Step, Unjudged};
use serde::Serialize;

use crate::case::Case;

pub(crate) type Words = BTreeSet<String>;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Facts {
    pub step: BTreeSet<String>,
    /// For each column of the table, in order.
    pub columns: Vec<BTreeSet<String>>,
}

impl Facts {
    /// The facts of each step, up to the first that the model cannot judge.
    pub fn of(case: &Case, order: FloatOrder) -> Result<Vec<Self>, Unjudged> {
        let mut rehearsal = Rehearsal::new(order);
        let facts = case.steps.iter().map(|step| rehearsal.take(step).map(|(facts, _)| facts));
        facts.take_while(|facts| !matches!(facts, Err(Unjudged::Unspecified(_)))).collect()
    }
}

/// A case played on the model alone.
///
/// An engine may refuse a write as a conflict, and then holds other rows than the rehearsal. So facts about the past
/// only ever grow: they say what may be in the table.
#[derive(Clone)]
pub(crate) struct Rehearsal {
    pub history: History,
    /// For each column, the kinds of value that it has held.
    held: Vec<Words>,
    /// The kind of each write so far, and its writer.
    writes: Vec<(&'static str, Option<String>)>,
    /// For each writer, how many writes came before its OPEN.
    opened: BTreeMap<String, usize>,
}

impl Rehearsal {
    pub fn new(order: FloatOrder) -> Self {
        Self { history: History::new(order), held: Vec::new(), writes: Vec::new(), opened: BTreeMap::new() }
    }

    pub fn take(&mut self, step: &Step) -> Result<(Facts, Option<Outcomes>), Unjudged> {
        let start = self.history.start(step)?;
        let outcomes = self.history.rehearse(step)?;
        let before = start.map(|version| self.history.table(version));
        let Some(definition) = before.map(|table| &table.definition).or(step.action.parts().definition) else {
            return Ok((Facts::default(), outcomes));
        };
        let mut words = step::words(step, definition, before, outcomes.as_ref());
        let parts = step.action.parts();
        let batch = parts.values.and_then(|values| values.to_batch(&definition.schema).ok());
        words.extend(typing::words(&parts, &definition.schema, batch.as_ref().map(|batch| &batch.schema)));
        words.extend(self.writes.iter().map(|(kind, _)| format!("after:{kind}")));
        let opened = step.writer.as_ref().and_then(|writer| self.opened.get(writer));
        let rivals = opened.into_iter().flat_map(|opened| &self.writes[*opened..]).filter(|(_, by)| *by != step.writer);
        words.extend(rivals.flat_map(|(kind, _)| ["stale".to_owned(), format!("since:{kind}")]));

        self.held.resize(definition.schema.fields.len(), Words::new());
        match &step.action {
            Action::Write(_) => {
                self.writes.push((step.action.name(), step.writer.clone()));
                let latest = self.history.latest().map(|latest| &self.history.table(latest).rows);
                for row in outcomes.iter().flat_map(|outcomes| &outcomes.results).chain(latest).flatten() {
                    self.held.iter_mut().zip(row).for_each(|(held, value)| held.extend(value::kinds(value)));
                }
            }
            Action::Open(writer) => drop(self.opened.insert(writer.clone(), self.writes.len())),
            _ => {}
        }
        let columns = column::words(step, definition, batch.as_ref(), &mut self.held);
        Ok((Facts { step: words, columns }, outcomes))
    }
}
