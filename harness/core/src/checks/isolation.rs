//! What a writer commits from an old snapshot fits a serial order that the table allows.

use deltacheck_model::{Explanation, Force, RowDiff, Unjudged};

use super::rows::{Seen, rows_of};
use super::{Check, Stop, Trial, Written};
use crate::failure::{Blame, Failure, Severity};

const CHECK: &str = "isolation";

pub(super) struct Isolation;

impl Check for Isolation {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop> {
        let (Some(start), Ok(_), Some(Ok(after))) = (written.start, &written.reply, &written.after) else {
            return Ok(());
        };
        if !trial.is_stale(written) {
            return Ok(());
        }
        let names = after.definition.schema.names();
        let rows = rows_of(CHECK, after, &names).map_err(Stop::Failed)?;
        let keyword = written.keyword();
        let seen = Seen { check: CHECK, by: &keyword, version: after.version, names: &names, rows: &rows };
        let explanation = trial.history.explain(start, written.operation, trial.has_committed(after), &rows);
        if explanation == Explanation::Allowed {
            return Ok(());
        }
        let serial = trial.history.expect_later(start, written.operation)?;
        let detail = match serial.results.first() {
            Some(result) => {
                format!("Against the order of the commits:\n{}", seen.table(&RowDiff::between(result, &rows)))
            }
            None => "In the order of the commits, it must be refused.".to_owned(),
        };
        let failure = |rule: &str, what: &str| {
            Failure::new(CHECK, rule, format!("{keyword} from an old snapshot {what}"))
                .detail(&detail)
                .blame(Blame::Writer)
        };
        let failing =
            [&written.expectation.outcomes, &serial].into_iter().find(|each| each.force() == Some(Force::Expression));
        match explanation {
            Explanation::OtherOrder => {
                let failure = failure("commit-order", "takes effect before a commit that precedes it");
                trial.report(failure.severity(Severity::Divergence));
                Ok(())
            }
            Explanation::Impossible => {
                let failed_expression = failing.and_then(|outcomes| seen.against_outcomes(outcomes));
                Err(failed_expression.unwrap_or_else(|| failure("no-serial-order", "fits no serial order")).into())
            }
            _ => Err(Unjudged::Unspecified("the model cannot try every serial order".to_owned()).into()),
        }
    }
}
