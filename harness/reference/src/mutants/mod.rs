//! Planted bugs: each is the reference engine with one mistake that a real engine has made, or could.

mod conflicts;
mod data;
mod edits;
mod features;
mod log;
mod operations;
mod races;
mod reading;
mod upkeep;

use deltacheck_core::Profile;

use crate::seams::Seams;

#[derive(Clone, Copy, Debug)]
pub struct Mutant {
    pub name: &'static str,
    /// The mistake.
    pub about: &'static str,
    /// The campaigns that can show it.
    pub profile: Profile,
    plant: fn(&mut Seams),
}

const fn mutant(name: &'static str, about: &'static str, plant: fn(&mut Seams)) -> Mutant {
    Mutant { name, about, profile: Profile::Default, plant }
}

impl Mutant {
    pub fn all() -> impl Iterator<Item = Self> {
        [operations::ALL, conflicts::ALL, data::ALL, log::ALL, features::ALL, upkeep::ALL, reading::ALL, races::ALL]
            .concat()
            .into_iter()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|mutant| mutant.name == name)
    }

    pub(crate) fn seams(self) -> Seams {
        let mut seams = Seams::CLEAN;
        (self.plant)(&mut seams);
        seams
    }
}
