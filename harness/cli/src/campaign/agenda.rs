//! Decides what a free worker does next.
//!
//! Failures of one signature are shrunk one at a time, in the order of their cases. So the findings, like the cases,
//! do not depend on how many workers there are.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::{Duration, Instant};

use deltacheck_core::Signature;

use super::Sighting;
use crate::args::Shard;
use crate::interrupt;

/// With more failures than this waiting, no new case starts.
const BACKLOG: usize = 32;

#[derive(Clone, Copy)]
pub enum Budget {
    Cases(u64),
    Time(Duration),
}

pub enum Task {
    Run(u64),
    Shrink(Box<Sighting>),
    Wait,
    End,
}

pub struct Agenda {
    budget: Budget,
    start: Instant,
    stride: u64,
    next_case: u64,
    running: BTreeSet<u64>,
    /// By the index of the case, then by the order within it.
    waiting: BTreeMap<(u64, usize), Sighting>,
    shrinking: HashSet<Signature>,
    halted: bool,
}

impl Agenda {
    pub fn new(budget: Budget, shard: Shard) -> Self {
        Self {
            budget,
            start: Instant::now(),
            stride: shard.count,
            next_case: shard.index,
            running: BTreeSet::new(),
            waiting: BTreeMap::new(),
            shrinking: HashSet::new(),
            halted: false,
        }
    }

    /// A failure for which `settle` returns true needs no shrinking.
    pub fn next(&mut self, mut settle: impl FnMut(&Sighting) -> bool) -> Task {
        if self.halted || interrupt::asked() {
            return Task::End;
        }
        while let Some(sighting) = self.take_ready() {
            if !settle(&sighting) {
                self.shrinking.insert(sighting.finding.failure.signature.clone());
                return Task::Shrink(Box::new(sighting));
            }
        }
        let more = match self.budget {
            Budget::Cases(cases) => self.next_case < cases,
            Budget::Time(time) => self.start.elapsed() < time,
        };
        if more && self.waiting.len() <= BACKLOG {
            let index = self.next_case;
            self.next_case = index.saturating_add(self.stride);
            self.running.insert(index);
            return Task::Run(index);
        }
        if self.waiting.is_empty() { Task::End } else { Task::Wait }
    }

    fn take_ready(&mut self) -> Option<Sighting> {
        let finished = self.waiting.range(..(self.running.first().copied().unwrap_or(u64::MAX), 0));
        let mut free = finished.filter(|(_, sighting)| !self.shrinking.contains(&sighting.finding.failure.signature));
        let key = *free.next()?.0;
        self.waiting.remove(&key)
    }

    pub fn ran(&mut self, index: u64, sightings: Vec<Sighting>) {
        self.running.remove(&index);
        self.waiting.extend(sightings.into_iter().enumerate().map(|(place, sighting)| ((index, place), sighting)));
    }

    pub fn shrunk(&mut self, sighting: &Sighting) {
        self.shrinking.remove(&sighting.finding.failure.signature);
    }

    pub fn halt(&mut self) {
        self.halted = true;
    }

    /// The failures that an early end left waiting.
    pub fn leftovers(&mut self) -> impl Iterator<Item = Sighting> {
        std::mem::take(&mut self.waiting).into_values()
    }
}
