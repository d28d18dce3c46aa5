//! A table that needs what no reader has, or that lacks a commit, is refused and not read.

use deltacheck_model::{Action, Alter, Operation, Query, Scan, Step, Unjudged};

use super::{Stop, Trial};
use crate::capability::Capability;
use crate::choices::UNREADABLE;
use crate::engine::Source;
use crate::failure::{Blame, Failure};

/// Why the step leaves a table that must be refused, if it does.
fn reason<'a>(trial: &Trial<'_>, step: &'a Step) -> Option<&'a String> {
    let properties = match &step.action {
        Action::Write(Operation::Create(definition)) => &definition.properties,
        Action::Write(Operation::Alter(Alter::SetProperties(properties))) => properties,
        _ => return None,
    };
    properties.get(UNREADABLE).filter(|reason| *reason != "no" && trial.declares(Capability::StorageChoices))
}

pub(crate) fn meets_unreadable(trial: &Trial<'_>, step: &Step) -> bool {
    trial.unreadable.is_some() || reason(trial, step).is_some()
}

/// Takes the step that makes such a table, or one after it. Returns whether the engine refused.
pub(crate) fn step_on_unreadable(trial: &mut Trial<'_>, step: &Step) -> Result<bool, Stop> {
    match (trial.unreadable.clone(), &step.action, &step.writer) {
        (None, Action::Write(operation), None) => {
            let request = trial.history.expect(trial.history.latest(), operation)?.request;
            let reply = trial.call(|engine| engine.write(None, &request))?;
            reply.map_err(|error| Unjudged::Unspecified(format!("the table was not made unreadable: {error}")))?;
            trial.history.rehearse(step)?;
            trial.made_by.push(trial.index);
            trial.unreadable = reason(trial, step).cloned();
            Ok(false)
        }
        (Some(reason), Action::Select(query), None) if *query == Query::default() => {
            let Ok(reading) = trial.read(|engine| engine.read(Source::Latest, &Scan::default()))? else {
                return Ok(true);
            };
            let title = format!("A read takes a table that it must refuse: {}", reason.replace('-', " "));
            let detail = format!("It gave version {}, with {} rows.", reading.version, reading.rows.len());
            trial.report(Failure::new("refusal", &reason, title).detail(detail).blame(Blame::Reader));
            Ok(false)
        }
        _ => {
            Err(Unjudged::Unspecified("only a plain SELECT is judged on a table that must be refused".to_owned())
                .into())
        }
    }
}
