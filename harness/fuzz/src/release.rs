//! The engines whose parsers can be fuzzed.

use crate::known::KnownInputs;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Release {
    pub engine: &'static str,
    /// The one that the manifests pin.
    pub version: &'static str,
    known: &'static str,
}

impl Release {
    pub const DELTA_RS: Self =
        Self { engine: "delta-rs", version: "1.1.2", known: include_str!("../known/delta-rs-fuzz.toml") };
    pub const KERNEL_RS: Self =
        Self { engine: "kernel-rs", version: "0.30.1", known: include_str!("../known/kernel-rs-fuzz.toml") };

    pub fn of(engine: &str) -> Option<Self> {
        [Self::DELTA_RS, Self::KERNEL_RS].into_iter().find(|release| release.engine == engine)
    }

    /// The findings that ship with deltacheck.
    pub fn known(self) -> KnownInputs {
        KnownInputs::parse(self.known).expect("the shipped findings are well-formed")
    }
}
