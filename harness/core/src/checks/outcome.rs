//! A valid operation succeeds, and an invalid one is refused.

use deltacheck_model::{Force, Operation, Outcomes, WriteOptions};

use super::{Check, Stop, Trial, Written};
use crate::engine::{EngineError, ErrorClass};
use crate::failure::{Blame, Failure, Severity};

pub(super) struct Outcome;

impl Check for Outcome {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop> {
        let outcomes = &written.expectation.outcomes;
        let stale = trial.is_stale(written);
        let on_latest =
            written.start.filter(|_| stale).map(|start| trial.history.expect_later(start, written.operation).ok());
        // From an old snapshot, the step may be judged on either version.
        let may_differ = |same: &dyn Fn(&Outcomes) -> bool| {
            on_latest.as_ref().is_some_and(|later| later.as_ref().is_none_or(|later| !same(later)))
        };
        let failure = match &written.reply {
            Ok(_) if may_differ(&|later| later.force() == outcomes.force()) => None,
            Ok(_) => wrongly_accepted(&written.keyword(), outcomes),
            Err(error) if stale && error.class == ErrorClass::Conflict => needless_conflict(trial, written, error),
            Err(_) if may_differ(&|later| later.force() <= Some(Force::Unusual)) => None,
            Err(_) if written.start.is_some_and(|start| !trial.history.is_retained(start)) => None,
            Err(error) => wrongly_refused(&written.keyword(), outcomes, error),
        };
        match failure.map(|failure| failure.blame(Blame::Writer)) {
            Some(failure) if failure.signature.severity == Severity::Violation => return Err(failure.into()),
            Some(failure) => trial.report(failure),
            None => {}
        }
        Ok(())
    }
}

pub(super) fn wrongly_accepted(keyword: &str, outcomes: &Outcomes) -> Option<Failure> {
    let refusal = outcomes.refusal.as_ref()?;
    let (severity, what) = match refusal.force {
        Force::Must => (Severity::Violation, "must be refused"),
        Force::Spark => (Severity::Divergence, "Delta Spark refuses"),
        _ => return None,
    };
    let title = format!("{keyword} accepts what {what}: {}", refusal.rule.replace('-', " "));
    Some(Failure::new("outcome", refusal.rule, title).severity(severity).detail(&refusal.detail))
}

pub(super) fn wrongly_refused(keyword: &str, outcomes: &Outcomes, error: &EngineError) -> Option<Failure> {
    match &outcomes.refusal {
        None => Some(Failure::new("outcome", "fails", format!("A valid {keyword} fails")).error(&error.message)),
        Some(refusal) if refusal.force == Force::Unusual => {
            let title = format!("{keyword} refuses what Delta Spark accepts: {}", refusal.rule.replace('-', " "));
            Some(Failure::new("outcome", refusal.rule, title).severity(Severity::Divergence).detail(&error.message))
        }
        Some(_) => None,
    }
}

/// A clean conflict is always safe. But a blind append read nothing, and only a change of metadata concerns it.
fn needless_conflict(trial: &Trial<'_>, written: &Written<'_>, error: &EngineError) -> Option<Failure> {
    let title = "A blind append from an old snapshot is refused as a conflict";
    let is_blind = matches!(written.operation, Operation::Append(rows) if rows.options == WriteOptions::default());
    (is_blind && !trial.history.is_redefined_since(written.start?)).then(|| {
        Failure::new("isolation", "needless-conflict", title).severity(Severity::Advisory).detail(&error.message)
    })
}
