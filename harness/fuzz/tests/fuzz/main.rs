//! The targets on the real parsers.

mod regressions;
mod sandbox;
