//! Lets a case go on after a write has gone wrong, wherever the files still make a sound table.

use deltacheck_model::{Batch, Force, Operation, Step, Table};

use super::engines::Role;
use super::session::{Depth, Session};
use crate::checks::observation::Write;
use crate::checks::own_read;
use crate::checks::rows::in_order;
use crate::checks::sink::{Checked, Stop};
use crate::engine::Reading;
use crate::failure::{Check, Failure, Severity};

impl Session<'_> {
    /// Reports `failure` and has the model follow the files, or else ends the case with it.
    pub fn recover(&mut self, mut write: Write<'_>, failure: Failure) -> Checked {
        if !self.is_sound_after(&write, &failure) || self.judge(Role::Writer, own_read::check, &write).is_err() {
            return Err(failure.into());
        }
        self.sink.report(failure);
        self.run.strayed_at.get_or_insert(self.index);
        if write.reply.is_ok() {
            // The model can no longer say which rows changed, nor replay this write for a writer that missed it.
            write.outcomes.results.clear();
            self.record(&mut write);
            self.model.history_mut().close_writers();
        }
        Ok(())
    }

    /// Two kinds of failure leave a sound table: an error that changes nothing, and wrong rows that the table allows.
    fn is_sound_after(&self, write: &Write<'_>, failure: &Failure) -> bool {
        let (Some(Ok(after)), Some(_)) = (&write.after, self.model.history().latest()) else { return false };
        let signature = &failure.signature;
        if write.reply.is_err() {
            return signature.is_of(Check::Outcome);
        }
        let hides_an_error = signature.is_of(Check::Outcome) && signature.severity == Severity::Divergence;
        let is_of_rows = ["rows", "zero-sign", "no-serial-order"].contains(&signature.rule.as_str());
        (hides_an_error || is_of_rows) && self.allows_rows(write, after)
    }

    fn allows_rows(&self, write: &Write<'_>, after: &Reading) -> bool {
        let history = self.model.history();
        let definition = history.effect(write.start, write.operation, &write.outcomes).definition;
        let rows = in_order(after, &definition.schema.names());
        let Some(rows) = rows.filter(|_| definition.identity().is_none()) else { return false };
        let all = Batch { schema: definition.schema.clone(), rows: rows.into_owned(), ..Batch::default() };
        let empty = Table { definition, ..Table::default() };
        let refill = empty.expect(&Operation::Append(all.to_values()), history.order());
        refill.is_ok_and(|refill| refill.outcomes.force() <= Some(Force::May))
    }

    /// A step was written for the table that the case meant to have. Once that is another, it may make no sense.
    pub fn skip_if_senseless(&self, step: &Step) -> Checked {
        match self.run.strayed_at {
            Some(_) => self.model.catalog.clone().simulate(step).map(drop).map_err(Stop::skipped),
            None => Ok(()),
        }
    }

    /// Whether a known bug has just broken the protocol. Any later failure could be that bug again, in another guise.
    pub fn is_spoilt_by_a_known_bug(&self, earlier: usize) -> bool {
        // A wrong mark on timestamps leaves their values as they are, and would end every case that has one.
        let spoils =
            |failure: &&Failure| failure.spoils_the_files() && failure.signature.rule != "data.timestamp-adjustment";
        let mut spoiling = self.sink.failures[earlier..].iter().filter(spoils);
        self.depth == Depth::Probing && spoiling.any(|failure| !self.known.suspects(failure).is_empty())
    }
}
