//! The one generator of cases. It reads plain bytes, so a seed, proptest and a fuzzer can all drive it.

mod actions;
mod alter;
mod calls;
mod choice;
mod definition;
mod dice;
mod everyday;
mod evolve;
mod exprs;
pub(crate) mod forms;
mod generator;
mod merge;
mod plot;
mod profile;
mod properties;
mod rows;
mod scene;
mod schedule;
mod script;
mod series;
mod spoil;
mod storage;
mod swarm;
mod time;
mod types;
mod values;

use std::sync::PoisonError;

use arbitrary::Unstructured;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::case::Case;
use dice::Dice;
use everyday::Everyday;
use generator::Chosen;
pub use generator::{Drawn, Generator};
pub use profile::Profile;
pub(crate) use scene::{Operand, operands};
use script::{Script, Steering};
use swarm::Swarm;

/// Enough for any case but a long, a wide or a chosen one, which stretches its bytes to the second number.
const BYTES_A_CASE: usize = 32 << 10;
const BYTES_A_LONG_CASE: usize = 512 << 10;
/// How many cases of the default profile are chosen. Every shard makes all of them, so there must be an end.
const CHOSEN_CASES: u64 = 512;
/// Two in three of this many first cases are everyday ones, and two in seven of the other chosen ones.
const MOSTLY_EVERYDAY: u64 = 48;

impl Generator {
    /// Any bytes give a case, which steps around all known findings that are not harmless. It is empty only if known findings rule out every table that was tried.
    pub fn arbitrary(&self, bytes: &mut Unstructured<'_>) -> Case {
        self.draw_from(bytes, Steering::wary()).case
    }

    fn draw_from(&self, bytes: &mut Unstructured<'_>, steering: Steering<'_>) -> Drawn {
        let mut dice = Dice(bytes);
        let swarm = match &steering.everyday {
            Some(everyday) => everyday.swarm(&mut dice, self),
            None => Swarm::new(&mut dice, self),
        };
        if swarm.theme != Profile::Long && !swarm.wide && steering.coverage.is_none() {
            return Script::write(self, swarm, dice, steering);
        }
        let stretched = random_bytes(dice.any(), 0, BYTES_A_LONG_CASE);
        Script::write(self, swarm, Dice(&mut Unstructured::new(&stretched)), steering)
    }

    /// Case `index` of the campaign `seed`, whatever other cases are made.
    pub fn case(&self, seed: u64, index: u64) -> Case {
        self.draw(seed, index).case
    }

    /// The same case, with how much of it the known findings have cost.
    pub fn draw(&self, seed: u64, index: u64) -> Drawn {
        if !self.chooses || self.profile != Profile::Default || index >= CHOSEN_CASES {
            return self.draw_steered(seed, index, Steering::default());
        }
        let chosen = &mut *self.memory.0.lock().unwrap_or_else(PoisonError::into_inner);
        if chosen.seed != seed {
            *chosen = Chosen { seed, ..Chosen::default() };
        }
        for next in chosen.cases.len() as u64..=index {
            let number = is_everyday(next).then(|| (0..next).filter(|earlier| is_everyday(*earlier)).count());
            let everyday = number.map(|number| Everyday::numbered(number, self));
            let steering = Steering { everyday, coverage: Some(&mut chosen.coverage), ..Steering::default() };
            let mut drawn = self.draw_steered(seed, next, steering);
            drawn.case.steps.extend(drawn.open_write.take());
            chosen.cases.push(drawn);
        }
        chosen.cases[index as usize].clone()
    }

    /// A case that is not chosen, and that steps around all known findings that are not harmless.
    #[cfg(feature = "proptest")]
    pub(crate) fn draw_warily(&self, seed: u64, index: u64) -> Drawn {
        self.draw_steered(seed, index, Steering::wary())
    }

    fn draw_steered(&self, seed: u64, index: u64, steering: Steering<'_>) -> Drawn {
        // Every fourth run of races is one race of two actors, under each of its interleavings.
        let (run, place) = (index / schedule::INTERLEAVINGS, index % schedule::INTERLEAVINGS);
        let interleaving = (self.profile == Profile::Races && run % 4 == 3).then_some(place);
        let bytes = random_bytes(seed, index - interleaving.unwrap_or(0), BYTES_A_CASE);
        let mut drawn = self.draw_from(&mut Unstructured::new(&bytes), Steering { interleaving, ..steering });
        if !self.engine.forms.is_empty() && self.profile != Profile::Baseline {
            let bytes = random_bytes(!seed, index - interleaving.unwrap_or(0), BYTES_A_CASE);
            drawn.case = forms::with_forms(drawn.case, &self.engine, &self.known, &bytes);
        }
        drawn
    }
}

fn is_everyday(index: u64) -> bool {
    if index < MOSTLY_EVERYDAY { index % 3 != 2 } else { matches!(index % 7, 0 | 3) }
}

fn random_bytes(seed: u64, stream: u64, count: usize) -> Vec<u8> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(stream);
    let mut bytes = vec![0; count];
    random.fill_bytes(&mut bytes);
    bytes
}
