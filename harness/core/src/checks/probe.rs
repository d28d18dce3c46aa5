//! The reads that a case does not hold, and that the checks make up.

use deltacheck_model::{Action, Query, Step, VersionRef};
use sha2::{Digest, Sha256};

use super::{Stop, Trial};
use crate::capability::Capability;
use crate::case::Case;
use crate::failure::Failure;

impl Trial<'_> {
    /// True of one step in four. It depends on the case alone, so that a replay makes the same reads.
    pub fn has_its_turn(&self) -> bool {
        Sha256::digest(format!("{} {}", self.index, self.case.steps[self.index]))[0].is_multiple_of(4)
    }

    /// Whether a read that the case does not hold would set off a known finding.
    pub fn avoids(&mut self, read: &Step) -> bool {
        let known = self.probing.filter(|known| known.avoids_any());
        known.is_some_and(|known| {
            known.avoids_for(self.reader.as_deref(), &self.annals.facts_of_next(read, &self.history))
        })
    }

    /// Makes a read that the case does not hold, of the model's `version` or else of the latest.
    pub fn probe(&mut self, query: Query, version: Option<usize>) -> Result<(), Stop> {
        self.probe_with(version, |version| Action::Select(Query { version, ..query }))
    }

    /// The same for any kind of read, which `action` makes of a name for `version`.
    pub fn probe_with(
        &mut self,
        version: Option<usize>,
        action: impl FnOnce(Option<VersionRef>) -> Action,
    ) -> Result<(), Stop> {
        if self.probing.is_none() || self.history.latest().is_none() || (self.info.costly_reads && !self.has_its_turn())
        {
            return Ok(());
        }
        let label = version.map(|version| {
            let step = self.made_by[version];
            (step, self.case.steps[step].label.clone().unwrap_or_else(|| format!("version_of_{step}")))
        });
        label.iter().zip(version).for_each(|((_, label), version)| self.history.label(label, version));
        let step = Step::from(action(label.as_ref().map(|(_, label)| VersionRef::Step(label.clone()))));
        if !Capability::needed_by(&step, &self.history).into_iter().all(|need| self.declares(need)) {
            return Ok(());
        }
        let failure = match (!self.avoids(&step)).then(|| self.judge(&step)) {
            Some(Ok(verdict)) => verdict.failure,
            Some(Err(Stop::Failed(failure))) => Some(*failure),
            None | Some(Err(Stop::Unjudged(_) | Stop::Skipped(_))) => None,
            Some(Err(environment)) => return Err(environment),
        };
        if let Some(failure) = failure {
            let facts = self.annals.facts_of_next(&step, &self.history);
            let mut witness = Case { steps: [&self.case.steps[..=self.index], &[step]].concat() };
            label.into_iter().for_each(|(step, label)| witness.steps[step].label = Some(label));
            let failure = Failure { witness: Some(witness), ..failure };
            let ends_the_case = failure.ended_the_process();
            self.run.failures.push(failure.at(self.case, self.index, facts));
            if ends_the_case {
                return Err(Stop::Reported);
            }
        }
        Ok(())
    }
}
