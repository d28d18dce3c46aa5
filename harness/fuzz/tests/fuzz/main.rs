//! The targets on the real parsers.

mod checkpoints;
mod regressions;
mod sandbox;

use deltacheck_delta_rs::parsers::DeltaRsParsers as Subject;
