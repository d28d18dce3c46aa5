//! Every choice of the generator, read from bytes. When they run out, each choice is the first and plainest.

use arbitrary::{Arbitrary, Unstructured};

pub(super) struct Dice<'a, 'bytes>(pub &'a mut Unstructured<'bytes>);

impl<'bytes> Dice<'_, 'bytes> {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0.choose_index(bound).unwrap_or(0)
    }

    pub fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.below(most - least + 1)
    }

    pub fn percent(&mut self, percent: u8) -> bool {
        self.any::<u16>() % 100 >= 100 - u16::from(percent)
    }

    pub fn any<T: Arbitrary<'bytes> + Default>(&mut self) -> T {
        self.0.arbitrary().unwrap_or_default()
    }

    /// `items` must not be empty.
    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn pick_some<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len())).cloned()
    }

    /// `choices` must not be empty.
    pub fn weighted<T: Clone>(&mut self, choices: &[(u16, T)]) -> T {
        let mut roll = self.any::<u16>() % choices.iter().map(|(weight, _)| weight).sum::<u16>().max(1);
        for (weight, choice) in choices {
            if roll < *weight {
                return choice.clone();
            }
            roll -= weight;
        }
        choices[0].1.clone()
    }

    /// Up to `count` different items, in any order.
    pub fn several<T>(&mut self, mut items: Vec<T>, count: usize) -> Vec<T> {
        (0..count.min(items.len())).map(|_| items.remove(self.below(items.len()))).collect()
    }
}
