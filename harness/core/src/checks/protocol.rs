//! Whatever a write has added to the table's files obeys the protocol.

use deltacheck_log::{Level, requirement};

use super::{Check, Stop, Trial, Written};
use crate::failure::{Blame, Failure, Severity};

pub(super) const CHECK: &str = "protocol";

pub(super) struct Protocol;

impl Check for Protocol {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop> {
        for unchecked in &written.report.not_checked {
            *trial.run.not_checked.entry(unchecked.rule.to_owned()).or_default() += 1;
        }
        // A broken must drags shoulds along with it.
        let is_broken = written.report.violations().next().is_some();
        for breach in written.report.breaches.iter().filter(|breach| breach.level == Level::Must || !is_broken) {
            let severity = if breach.level == Level::Must { Severity::Violation } else { Severity::Advisory };
            let title = format!("{} breaks the protocol's rule {}", written.keyword(), breach.rule);
            let rule = requirement(breach.rule).map(|rule| format!("\nThe rule: {}", rule.text)).unwrap_or_default();
            let failure = Failure::new(CHECK, breach.rule, title).detail(format!("{breach}{rule}"));
            trial.report(failure.severity(severity).blame(Blame::Writer));
        }
        if is_broken && matches!(written.after, Some(Err(_))) { Err(Stop::Reported) } else { Ok(()) }
    }
}
