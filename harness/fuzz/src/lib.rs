//! What the fuzz targets do with an input. It knows no fuzzer, so `cargo test` and `deltacheck fuzz --replay` run the
//! same code as libFuzzer does.
//!
//! An [`Oracle`] gives an input to an engine's parsers and to deltacheck's own, and returns a failure for each panic
//! and each wrong answer. [`drive`] is the body of a libFuzzer target.

mod archive;
mod checkpoints;
mod driver;
mod fatal;
mod generate;
mod input;
mod known;
mod minimise;
mod mutate;
mod oracles;
mod release;
mod seeds;
mod serve;
pub mod targets;
mod trial;

pub use checkpoints::mutate_checkpoint;
pub use driver::{SIGHTINGS, Sighting, drive};
pub use fatal::Fatal;
pub use input::Input;
pub use known::{KnownInput, KnownInputs};
pub use minimise::minimise;
pub use release::Release;
pub use seeds::seeds;
pub use serve::{NEXT_INPUT, Verdict, serve};
pub use targets::{Oracle, Target};
pub use trial::{fingerprint, is_ours};
