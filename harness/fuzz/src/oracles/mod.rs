//! What counts as a failure, for each target.
//!
//! A parser may refuse bad input, or make what it likes of input that the protocol does not define. So two answers are
//! compared only where both parsers give one, and a refusal fails only where the input is known to be valid.

pub(crate) mod cases;
pub(crate) mod commits;
#[cfg(test)]
mod faulty;
pub(crate) mod formats;
pub(crate) mod logs;
mod state;
pub(crate) mod values;
pub(crate) mod vectors;

use percent_encoding::percent_decode_str;

/// For errors, which name the file that they are about.
const FILE: &str = "the input";

fn decoded(uri: &str) -> String {
    percent_decode_str(uri).decode_utf8_lossy().into_owned()
}
