//! Steps that name earlier versions, or that let them expire.

use deltacheck_model::{ChangeRange, Staging, Vacuum, VersionRef};

use super::scene::Scene;
use crate::capability::Capability;

/// 2000-01-01 and 2999-01-01, in milliseconds.
const LONG_AGO: i64 = 946_684_800_000;
const FAR_AHEAD: i64 = 32_472_144_000_000;

impl Scene<'_, '_, '_> {
    /// `labels` are those of the steps so far, in order.
    pub fn version(&mut self, labels: &[String]) -> Option<VersionRef> {
        let recent = &labels[labels.len().saturating_sub(self.dice.pick(&[usize::MAX, 4]))..];
        let label = self.dice.pick_some(recent)?;
        if !self.swarm.allows(Capability::TimestampTravel) || self.dice.percent(40) {
            return Some(VersionRef::Step(label));
        }
        Some(self.dice.weighted(&[
            (5, VersionRef::TimeOfStep(label.clone())),
            (4, VersionRef::TimeBeforeStep(label)),
            (1, VersionRef::Time(LONG_AGO)),
            (1, VersionRef::Time(FAR_AHEAD)),
        ]))
    }

    pub fn change_range(&mut self, labels: &[String]) -> Option<ChangeRange> {
        let split = self.dice.below(labels.len());
        // Engines take the time of a commit from its file or from its commitInfo, which differ by a moment.
        let clear = |version: VersionRef| match version {
            VersionRef::TimeOfStep(label) => VersionRef::TimeBeforeStep(label),
            other => other,
        };
        let from = clear(self.version(labels.get(..=split)?)?);
        let to = self.version(&labels[split..]).filter(|_| self.dice.percent(60)).map(clear);
        Some(ChangeRange { from, to })
    }

    /// `hour` is how far the clock has moved.
    pub fn vacuum(&mut self, labels: &[String], hour: u64) -> Vacuum {
        let by_the_table = if hour == 0 { 2 } else { 12 };
        let retain_hours =
            self.dice.weighted(&[(by_the_table, None), (6, Some(0)), (1, Some(1)), (1, Some(168)), (1, Some(1000))]);
        let unchecked = retain_hours.is_some_and(|hours| hours < self.table.definition.retention_hours());
        let count = if self.swarm.allows(Capability::VacuumKeep) { self.dice.below(4) } else { 0 };
        let keep = self.dice.several(labels.to_vec(), count).into_iter().map(VersionRef::Step).collect();
        Vacuum { lite: self.dice.percent(45), retain_hours, unchecked, keep, dry_run: self.dice.percent(12) }
    }

    /// To either side of the usual retentions: 2, 7, 14 and 30 days.
    pub fn advance_clock(&mut self) -> Staging {
        Staging::AdvanceClock {
            hours: self.dice.weighted(&[(5, 8 * 24), (5, 31 * 24), (2, 6 * 24), (2, 3 * 24), (1, 25 * 24), (1, 2)]),
        }
    }
}
