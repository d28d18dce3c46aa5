//! A search that learns. It spends cases on what is rare so far, and away from the bugs that it has found.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::{Duration, Instant};

use arbitrary::Unstructured;

use super::dice::Dice;
use super::{BYTES_A_CASE, Generator, random_bytes};
use crate::case::Case;
use crate::coverage::hashed;
use crate::facts::Facts;
use crate::finding::Finding;
use crate::known::KnownFinding;
use crate::runner::Run;

const MOST_CANDIDATES: u64 = 8;
/// Choosing a case may take one part in this many of the time that it takes to run one.
const CHOOSING_SHARE: u32 = 12;
/// The first bytes choose the profile. Candidates share them, so that each profile keeps its share of the cases.
const PROFILE_BYTES: usize = 4;
const MOST_PARENTS: usize = 128;
/// In percent. A drafted trigger may be broader than its bug, so the other cases ignore them.
const WARY: u8 = 80;
const MUTANTS: u8 = 30;

/// Makes each case from what the earlier ones did, so a seed does not give the same ones twice.
pub struct Explorer {
    plain: Generator,
    /// It steps around the new findings too.
    wary: Generator,
    seed: u64,
    /// How many cases have had each pair of facts.
    pairs: HashMap<u64, u32>,
    log_shapes: HashSet<u64>,
    /// The bytes of the latest cases that left a new shape of commit.
    parents: VecDeque<Vec<u8>>,
    /// Those of the last case.
    bytes: Vec<u8>,
    /// A running mean.
    engine_time: Duration,
}

struct Candidate {
    case: Case,
    bytes: Vec<u8>,
    pairs: HashSet<u64>,
    worth: f64,
}

impl Explorer {
    pub fn new(generator: Generator, seed: u64) -> Self {
        let (pairs, log_shapes, parents, bytes, engine_time) = Default::default();
        Self { wary: generator.clone(), plain: generator, seed, pairs, log_shapes, parents, bytes, engine_time }
    }

    /// Each call takes an `index` of its own.
    pub fn case(&mut self, index: u64) -> Case {
        let (start, shared) = (Instant::now(), random_bytes(!self.seed, index, 64));
        let (profile, rolls) = shared.split_at(PROFILE_BYTES);
        let mut dice = Dice(&mut Unstructured::new(rolls));
        let generator = if dice.percent(WARY) { &self.wary } else { &self.plain };
        let mut candidate = |number: u64| {
            let mut bytes =
                random_bytes(self.seed, index.wrapping_mul(MOST_CANDIDATES).wrapping_add(number), BYTES_A_CASE);
            let parent = self.parents.get(dice.below(self.parents.len())).filter(|_| dice.percent(MUTANTS));
            // A mutant has its parent's table and first steps, and goes on in its own way.
            let start = parent.map_or(profile, |parent| &parent[..dice.between(parent.len() / 2, parent.len())]);
            bytes[..start.len()].copy_from_slice(start);
            self.rate(generator, bytes)
        };
        let first = candidate(0);
        let others = (1..MOST_CANDIDATES).take_while(|_| start.elapsed() < self.engine_time / CHOOSING_SHARE);
        let best = others.map(candidate).fold(first, |best, other| if other.worth > best.worth { other } else { best });
        best.pairs.iter().for_each(|pair| *self.pairs.entry(*pair).or_default() += 1);
        self.bytes = best.bytes;
        best.case
    }

    /// Takes the run of the last case.
    pub fn learn(&mut self, run: &Run) {
        self.engine_time =
            (self.engine_time * 15 + Duration::try_from_secs_f64(run.engine_seconds).unwrap_or_default()) / 16;
        let before = self.log_shapes.len();
        self.log_shapes.extend(&run.log_shapes);
        if self.log_shapes.len() > before && run.failures.is_empty() {
            self.parents.push_front(std::mem::take(&mut self.bytes));
            self.parents.truncate(MOST_PARENTS);
        }
    }

    /// Takes a new finding that has been shrunk.
    pub fn step_around(&mut self, finding: &Finding) {
        self.wary.known.findings.extend(KnownFinding::of(finding, &self.plain.engine));
    }

    fn rate(&self, generator: &Generator, mut bytes: Vec<u8>) -> Candidate {
        let mut unread = Unstructured::new(&bytes);
        let case = generator.arbitrary(&mut unread);
        bytes.truncate(BYTES_A_CASE - unread.len());
        let facts = Facts::of(&case, generator.engine.float_order).unwrap_or_default();
        let mut pairs = HashSet::new();
        for (step, facts) in case.steps.iter().zip(&facts) {
            let words = facts.step.iter().chain(facts.columns.iter().flatten());
            pairs.extend(words.map(|word| hashed((step.action.name(), word.as_str()))));
            for column in &facts.columns {
                pairs.extend(column.iter().flat_map(|one| column.iter().map(move |other| hashed((one, other)))));
            }
        }
        let rarity: f64 = pairs.iter().map(|pair| 1.0 / f64::from(self.pairs.get(pair).unwrap_or(&0) + 1)).sum();
        Candidate { worth: rarity / (case.steps.len() + 2) as f64, case, bytes, pairs }
    }
}
