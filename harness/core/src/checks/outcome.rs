//! A valid operation succeeds, and an invalid one is refused.

use deltacheck_model::{Force, Operation, Outcomes, WriteOptions};

use super::observation::{Context, Write};
use super::sink::{Checked, Sink};
use crate::engine::{EngineError, ErrorClass};
use crate::failure::{Blame, Check, Failure, Severity};

pub(super) fn check(context: &Context<'_>, write: &Write<'_>, sink: &mut Sink) -> Checked {
    let outcomes = &write.outcomes;
    let stale = write.is_stale;
    let on_latest =
        write.start.filter(|_| stale).map(|start| context.history.expect_later(start, write.operation).ok());
    // From an old snapshot, the step may be judged on either version.
    let may_differ = |same: &dyn Fn(&Outcomes) -> bool| {
        on_latest.as_ref().is_some_and(|later| later.as_ref().is_none_or(|later| !same(later)))
    };
    let failure = match &write.reply {
        Ok(_) if may_differ(&|later| later.force() == outcomes.force()) => None,
        Ok(_) => wrongly_accepted(&write.keyword(), outcomes),
        Err(error) if stale && error.class == ErrorClass::Conflict => needless_conflict(context, write, error),
        Err(_) if may_differ(&|later| later.force() <= Some(Force::Unusual)) => None,
        Err(_) if write.start.is_some_and(|start| !context.history.is_retained(start)) => None,
        Err(error) => wrongly_refused(&write.keyword(), outcomes, error),
    };
    match failure.map(|failure| failure.blame(Blame::Writer)) {
        Some(failure) if failure.signature.severity == Severity::Violation => return Err(failure.into()),
        Some(failure) => sink.report(failure),
        None => {}
    }
    Ok(())
}

/// An engine's reply to a step that has no check of its own for it.
pub(crate) struct Answer<'a> {
    pub keyword: &'a str,
    pub outcomes: Outcomes,
    pub error: Option<EngineError>,
}

impl<'a> Answer<'a> {
    /// The reply to a step that must succeed.
    pub fn to_valid(keyword: &'a str, error: Option<EngineError>) -> Self {
        Self { keyword, outcomes: Outcomes::default(), error }
    }
}

pub(crate) fn check_reply(_: &Context<'_>, answer: &Answer<'_>, _: &mut Sink) -> Checked {
    let failure = match &answer.error {
        None => wrongly_accepted(answer.keyword, &answer.outcomes),
        Some(error) => wrongly_refused(answer.keyword, &answer.outcomes, error),
    };
    failure.map_or(Ok(()), |failure| Err(failure.into()))
}

pub(super) fn wrongly_accepted(keyword: &str, outcomes: &Outcomes) -> Option<Failure> {
    let refusal = outcomes.refusal.as_ref()?;
    let (severity, what) = match refusal.force {
        Force::Must => (Severity::Violation, "must be refused"),
        Force::Spark => (Severity::Divergence, "Delta Spark refuses"),
        Force::Unusual | Force::May | Force::Expression => return None,
    };
    let title = format!("{keyword} accepts what {what}: {}", refusal.rule.replace('-', " "));
    Some(Failure::new(Check::Outcome, refusal.rule, title).severity(severity).detail(&refusal.detail))
}

pub(super) fn wrongly_refused(keyword: &str, outcomes: &Outcomes, error: &EngineError) -> Option<Failure> {
    match &outcomes.refusal {
        None => Some(Failure::new(Check::Outcome, "fails", format!("A valid {keyword} fails")).error(&error.message)),
        Some(refusal) if refusal.force == Force::Unusual => {
            let title = format!("{keyword} refuses what Delta Spark accepts: {}", refusal.rule.replace('-', " "));
            Some(
                Failure::new(Check::Outcome, refusal.rule, title).severity(Severity::Divergence).detail(&error.message),
            )
        }
        Some(_) => None,
    }
}

/// A clean conflict is always safe. But a blind append read nothing, and only a change of metadata concerns it.
fn needless_conflict(context: &Context<'_>, write: &Write<'_>, error: &EngineError) -> Option<Failure> {
    let title = "A blind append from an old snapshot is refused as a conflict";
    let is_blind = matches!(write.operation, Operation::Append(rows) if rows.options == WriteOptions::default());
    let may_retry = write.form.number("retries") != Some(0);
    (is_blind && may_retry && !context.history.is_redefined_since(write.start?)).then(|| {
        Failure::new(Check::Isolation, "needless-conflict", title).severity(Severity::Advisory).detail(&error.message)
    })
}
