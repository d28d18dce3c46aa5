//! Edits that drop steps, rows, clauses and options.

use deltacheck_model::{Action, Expr, FloatOrder, History, Operation, Step, Then, Values, When};

use super::{chunks, edited};
use crate::case::Case;

/// Never the last step, which fails. A case that loses its CREATE is ill-formed, and is thrown out without a run.
pub(super) fn drop_steps(case: &Case, _: FloatOrder) -> Vec<Case> {
    let before_last = case.steps.len().saturating_sub(1);
    let runs = chunks(before_last.saturating_sub(1)).map(|run| run.start + 1..run.end + 1);
    runs.chain(std::iter::once(0..before_last.min(1)))
        .map(|run| edited(case, |case| drop(case.steps.drain(run))))
        .collect()
}

/// Puts one INSERT in the place of the steps that led to some rows, or of a step that brought rows.
pub(super) fn replace_history(case: &Case, order: FloatOrder) -> Vec<Case> {
    let append = |values: Values| Action::Write(Operation::Append(values));
    let mut history = History::new(order);
    let mut edits = Vec::new();
    for (index, step) in case.steps.iter().enumerate().take(case.steps.len() - 1) {
        if history.rehearse(step).is_err() || index == 0 {
            continue;
        }
        let is_append = matches!(step.action, Action::Write(Operation::Append(_)));
        if let Some(values) = step.action.parts().values.filter(|_| !is_append) {
            edits.push(edited(case, |case| case.steps[index].action = append(values.clone())));
        }
        if let Some(latest) = history.latest().filter(|_| index > 1 || !is_append) {
            let rows = history.table(latest).rows.iter().map(|row| row.iter().cloned().map(Expr::Literal).collect());
            let insert =
                Step { action: append(Values { columns: None, rows: rows.collect() }), writer: None, ..step.clone() };
            edits.push(edited(case, |case| drop(case.steps.splice(1..=index, [insert]))));
        }
    }
    edits.reverse();
    edits
}

pub(super) fn drop_rows(case: &Case, _: FloatOrder) -> Vec<Case> {
    let mut edits = Vec::new();
    for (index, step) in case.steps.iter().enumerate() {
        let count = step.action.parts().values.map_or(0, |values| values.rows.len());
        edits.extend(chunks(count).map(|run| {
            edited(case, |case| drop(case.steps[index].action.parts_mut().values.map(|values| values.rows.drain(run))))
        }));
    }
    edits
}

pub(super) fn drop_options(case: &Case, _: FloatOrder) -> Vec<Case> {
    let mut edits = Vec::new();
    for (index, step) in case.steps.iter().enumerate() {
        let plainer = plainer_steps(step).into_iter().filter(|plainer| plainer != step);
        edits.extend(plainer.map(|plainer| edited(case, |case| case.steps[index] = plainer)));
    }
    edits
}

fn plainer_steps(step: &Step) -> Vec<Step> {
    let mut steps = vec![Step { writer: None, ..step.clone() }];
    let mut edit = |change: &dyn Fn(&mut Action)| {
        let mut copy = step.clone();
        change(&mut copy.action);
        steps.push(copy);
    };
    let parts = step.action.parts();
    if let Action::Write(Operation::Merge { clauses, .. }) = &step.action {
        for place in 0..clauses.len() {
            edit(&|action| {
                if let Action::Write(Operation::Merge { clauses, .. }) = action
                    && clauses.len() > 1
                {
                    clauses.remove(place);
                }
            });
            edit(&|action| {
                if let Action::Write(Operation::Merge { clauses, .. }) = action {
                    let inserts = clauses[place].when == When::NotMatched;
                    clauses[place].then = if inserts { Then::SetAll } else { Then::Delete };
                }
            });
        }
    }
    for place in 0..parts.filters.len() {
        edit(&|action| *action.parts_mut().filters.remove(place) = None);
    }
    for (list, assignments) in parts.assignments.iter().enumerate().filter(|(_, each)| each.len() > 1) {
        (0..assignments.len())
            .for_each(|place| edit(&|action| drop(action.parts_mut().assignments.remove(list).remove(place))));
    }
    for place in 0..parts.names.map_or(0, Vec::len) {
        edit(&|action| {
            let may_be_empty = !matches!(action, Action::Select(_));
            action.parts_mut().names.filter(|names| may_be_empty || names.len() > 1).map(|names| names.remove(place));
        });
    }
    for option in 0..4 {
        edit(&|action| match (action, option) {
            (Action::Select(query), 0) => query.columns = None,
            (Action::Select(query), 1) => query.version = None,
            (Action::Write(Operation::Vacuum(vacuum)), 0) => vacuum.lite = false,
            (Action::Write(Operation::Vacuum(vacuum)), 1) => vacuum.dry_run = false,
            (Action::Write(Operation::Vacuum(vacuum)), 2) => vacuum.retain_hours = None,
            (Action::Write(Operation::Vacuum(vacuum)), 3) => vacuum.unchecked = false,
            _ => {}
        });
    }
    steps
}
