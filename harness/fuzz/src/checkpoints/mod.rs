//! Mutates a checkpoint by its structure. Nearly every edit to the bare bytes of a Parquet file breaks an offset or
//! the footer, and so ends in the decoder's first lines.

mod damage;
mod pages;
mod rewrite;
mod thrift;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::trial::quietly;

/// The fuzzer's own mutator. It changes the first so many bytes of a buffer to at most so many, and says how many.
pub type MutateBytes = fn(&mut [u8], usize, usize) -> usize;

/// Another file like `checkpoint`. `None` leaves the choice to the fuzzer, as it does where the file has no footer.
pub fn mutate_checkpoint(checkpoint: &[u8], seed: u32, mutate_bytes: MutateBytes) -> Option<Vec<u8>> {
    let dice = &mut Dice { numbers: ChaCha8Rng::seed_from_u64(seed.into()), mutate_bytes };
    match dice.below(32) {
        0 | 1 => None,
        // It takes as long as several runs of the target. The writer panics on some of the choices.
        2 | 3 => quietly(|| rewrite::rewritten(checkpoint, dice)).flatten(),
        4..20 => pages::File::read(checkpoint)?.with_damaged_footer(dice),
        _ => pages::File::read(checkpoint)?.with_damaged_page(dice),
    }
}

struct Dice {
    numbers: ChaCha8Rng,
    mutate_bytes: MutateBytes,
}

impl Dice {
    /// Zero, if `end` is.
    fn below(&mut self, end: usize) -> usize {
        self.numbers.next_u32() as usize % end.max(1)
    }

    fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn among<'a, T>(&mut self, items: &'a mut [T]) -> Option<&'a mut T> {
        items.get_mut(self.below(items.len()))
    }

    /// Most numbers in a file are codes, counts or offsets.
    fn number_like(&mut self, old: i64) -> i64 {
        match self.below(8) {
            0..3 => self.below(22) as i64,
            3..6 => old.wrapping_add(self.pick(&[-1, 1, -1, 1, -2, 2, -8, 8])),
            6 => old.wrapping_mul(self.pick(&[-1, 2, 100])),
            _ => self.pick(&[-1, 255, 1 << 16, i32::MAX.into(), i32::MIN.into(), 1 << 32, i64::MAX, i64::MIN]),
        }
    }

    fn bytes_like(&mut self, old: &[u8]) -> Vec<u8> {
        let mut bytes = [old, &[0; 32]].concat();
        let room = bytes.len();
        let length = (self.mutate_bytes)(&mut bytes, old.len(), room);
        bytes.truncate(length);
        bytes
    }
}
