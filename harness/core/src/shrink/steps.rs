//! Edits that drop steps, rows, clauses and options.

use std::ops::Range;

use deltacheck_model::{
    Action, Alter, Catalog, Expr, FloatOrder, Operation, Row, Staging, Step, Then, Values, VersionRef, When,
};

use super::edit::{Edit, chunks, edit};
use crate::case::Case;

/// The most rows that are spelled out to stand for a history.
const FEW_ROWS: usize = 50;

/// Never the last step, which fails. A case that loses its CREATE is ill-formed, and is thrown out without a run.
pub(super) fn drop_steps(case: &Case, _: FloatOrder) -> Vec<Edit<'_>> {
    let before_last = case.steps.len().saturating_sub(1);
    let runs = chunks(before_last.saturating_sub(1)).map(|run| run.start + 1..run.end + 1);
    runs.chain(std::iter::once(0..before_last.min(1))).map(|run| edit(move |case| drop_run(case, run))).collect()
}

/// The table, its first rows and the failing step, which is all that most failures need.
pub(super) fn keep_the_ends(case: &Case, _: FloatOrder) -> Vec<Edit<'_>> {
    let last = case.steps.len().saturating_sub(1);
    (1..=2).filter(|first| first + 1 < last).map(|first| edit(move |case| drop_run(case, first..last))).collect()
}

/// What pointed at one of the steps points at the one before them.
fn drop_run(case: &mut Case, run: Range<usize>) {
    let before = run.start.checked_sub(1);
    let gone: Vec<String> = case.steps.drain(run).filter_map(|step| step.label).collect();
    let Some((before, first)) = before.zip(gone.first()) else { return };
    let heir = case.steps[before].label.get_or_insert_with(|| first.clone()).clone();
    for version in case.steps.iter_mut().flat_map(|step| step.action.parts_mut().versions) {
        if let VersionRef::Step(label) | VersionRef::TimeOfStep(label) | VersionRef::TimeBeforeStep(label) = version
            && gone.contains(label)
        {
            label.clone_from(&heir);
        }
    }
}

/// To a few rows, to half, or to just past a power of two. A short series becomes a list.
pub(super) fn shorten_series(case: &Case, _: FloatOrder) -> Vec<Edit<'_>> {
    let mut edits = Vec::new();
    for (index, step) in case.steps.iter().enumerate() {
        let Some((values, count)) = step.action.parts().values.and_then(|values| Some((values, values.series?))) else {
            continue;
        };
        let past_power = (1 << count.saturating_sub(2).max(1).ilog2()) + 1;
        let shorter = [3, count / 2, past_power].into_iter().filter(|shorter| *shorter < count && count > 3);
        let shorter = shorter.map(|count| Values { series: Some(count), ..values.clone() });
        let cell = |id: u32, cell: &Expr| {
            let mut cell = cell.clone();
            cell.rewrite(&mut |node| {
                if matches!(node, Expr::Column(_)) {
                    *node = Expr::Literal(deltacheck_model::Value::Int(id.into()));
                }
            });
            cell
        };
        let rows = (0..count.min(3)).map(|id| values.rows.iter().flatten().map(|each| cell(id, each)).collect());
        let listed = (count <= 3).then(|| Values { rows: rows.collect(), series: None, ..values.clone() });
        edits.extend(shorter.chain(listed).map(|new| {
            edit(move |case| case.steps[index].action.parts_mut().values.into_iter().for_each(|own| *own = new.clone()))
        }));
    }
    edits
}

/// Puts one INSERT in the place of the steps that led to some rows, or of a step that brought rows.
pub(super) fn replace_history(case: &Case, order: FloatOrder) -> Vec<Edit<'_>> {
    let append = |values: Values| Action::Write(Operation::Append(values));
    let mut catalog = Catalog::new(order);
    let mut edits = Vec::new();
    for (index, step) in case.steps.iter().enumerate().take(case.steps.len() - 1) {
        if catalog.simulate(step).is_err() || index == 0 {
            continue;
        }
        let is_append = matches!(step.action, Action::Write(Operation::Append(_)));
        if let Some(values) = step.action.parts().values.filter(|_| !is_append) {
            edits.push(edit(move |case| case.steps[index].action = append(values.clone())));
        }
        let evolves = step.action.parts().values.is_some_and(|values| values.options.schema_mode.is_some());
        if let Some(table) = catalog
            .main()
            .current()
            .filter(|table| table.rows.len() <= FEW_ROWS && (index > 1 || !is_append || evolves))
        {
            let fields = &table.definition.schema.fields;
            let spell = |row: &Row| {
                row.iter().zip(fields).map(|(value, field)| Expr::of_value(value, &field.data_type)).collect()
            };
            let values = Values { rows: table.rows.iter().map(spell).collect(), ..Values::default() };
            let insert = Step { label: step.label.clone(), ..append(values).into() };
            // The table is made as it has become, but for its constraints.
            let definition =
                deltacheck_model::Definition { constraints: Default::default(), ..table.definition.clone() };
            if case.steps[0].action.parts().definition != Some(&definition)
                || matches!(case.steps[0].action, Action::Stage(_))
            {
                let create = Action::Write(Operation::Create(definition)).into();
                edits.push(edit(move |case| drop(case.steps.splice(0..=index, [create, insert]))));
                continue;
            }
            edits.push(edit(move |case| drop(case.steps.splice(1..=index, [insert]))));
        }
    }
    edits.reverse();
    edits
}

pub(super) fn drop_rows(case: &Case, _: FloatOrder) -> Vec<Edit<'_>> {
    let mut edits = Vec::new();
    for (index, step) in case.steps.iter().enumerate() {
        let count =
            step.action.parts().values.filter(|values| values.series.is_none()).map_or(0, |values| values.rows.len());
        edits.extend(chunks(count).map(|run| {
            edit(move |case| drop(case.steps[index].action.parts_mut().values.map(|values| values.rows.drain(run))))
        }));
    }
    edits
}

pub(super) fn drop_options(case: &Case, _: FloatOrder) -> Vec<Edit<'_>> {
    let mut edits = Vec::new();
    for (index, step) in case.steps.iter().enumerate() {
        let plainer = plainer_steps(step).into_iter().filter(|plainer| plainer != step);
        edits.extend(plainer.map(|plainer| edit(move |case| case.steps[index] = plainer)));
    }
    edits
}

fn plainer_steps(step: &Step) -> Vec<Step> {
    let mut steps = vec![Step { label: step.label.clone(), ..step.action.clone().into() }];
    let mut add = |change: &dyn Fn(&mut Action)| {
        let mut copy = step.clone();
        change(&mut copy.action);
        steps.push(copy);
    };
    let parts = step.action.parts();
    if let Action::Write(Operation::Merge { clauses, .. }) = &step.action {
        for place in 0..clauses.len() {
            add(&|action| {
                if let Action::Write(Operation::Merge { clauses, .. }) = action
                    && clauses.len() > 1
                {
                    clauses.remove(place);
                }
            });
            add(&|action| {
                if let Action::Write(Operation::Merge { clauses, .. }) = action {
                    let inserts = clauses[place].when == When::NotMatched;
                    clauses[place].then = if inserts { Then::SetAll } else { Then::Delete };
                }
            });
        }
    }
    for place in 0..parts.filters.len() {
        add(&|action| *action.parts_mut().filters.remove(place) = None);
    }
    for (list, assignments) in parts.assignments.iter().enumerate().filter(|(_, each)| each.len() > 1) {
        (0..assignments.len())
            .for_each(|place| add(&|action| drop(action.parts_mut().assignments.remove(list).remove(place))));
    }
    for place in 0..parts.names.map_or(0, Vec::len) {
        add(&|action| {
            let may_be_empty = !matches!(action, Action::Select(_));
            action.parts_mut().names.filter(|names| may_be_empty || names.len() > 1).map(|names| names.remove(place));
        });
    }
    for place in 0..parts.versions.len() {
        add(&|action| {
            let version = action.parts_mut().versions.remove(place);
            *version = version.label().map_or(version.clone(), |label| VersionRef::Step(label.clone()));
        });
    }
    for option in 0..OPTIONS.max(parts.versions.len() + 4) {
        add(&|action| drop_option(action, option));
    }
    steps
}

/// The most options that any step has, apart from the versions that a VACUUM keeps.
const OPTIONS: usize = 8;

fn drop_option(action: &mut Action, option: usize) {
    match (action, option) {
        (Action::Select(query), 0) => query.columns = None,
        (Action::Select(query), 1) => query.version = None,
        (Action::Changes(range), 0) => range.to = None,
        (Action::Write(Operation::Vacuum(vacuum)), 0) => vacuum.lite = false,
        (Action::Write(Operation::Vacuum(vacuum)), 1) => vacuum.dry_run = false,
        (Action::Write(Operation::Vacuum(vacuum)), 2) => vacuum.retain_hours = None,
        (Action::Write(Operation::Vacuum(vacuum)), 3) => vacuum.unchecked = false,
        (Action::Write(Operation::Vacuum(vacuum)), _) if option - 4 < vacuum.keep.len() => {
            drop(vacuum.keep.remove(option - 4))
        }
        (Action::Write(Operation::Alter(Alter::SetProperties(properties))), _) if properties.len() > 1 => {
            properties.keys().nth(option).cloned().and_then(|key| properties.remove(&key));
        }
        (Action::Stage(Staging::AdvanceClock { hours }), 0) => *hours = (*hours).min(8 * 24),
        (action, 0) => action.parts_mut().values.into_iter().for_each(|values| values.options.schema_mode = None),
        (action, 1) => action.parts_mut().values.into_iter().for_each(|values| values.options.transaction = None),
        _ => {}
    }
}
