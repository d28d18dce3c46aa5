//! The process in which inputs are replayed, so that an abort or a hang is one more failure.

use std::io::{self, BufRead, Write};

use deltacheck_core::Failure;
use deltacheck_parsers::Parsers;

use crate::fatal::announce_calls;
use crate::input::Input;
use crate::targets::{Oracle, Target};

/// The input in its concrete form, and how it fails.
pub type Verdict = (Input, Vec<Failure>);

/// In standard error, it parts what one input printed from what the next did.
pub const NEXT_INPUT: &str = "deltacheck takes the next input\n";

/// Answers each [`Input`] on standard input with a [`Verdict`], both as a line of JSON.
pub fn serve<P: Parsers>() -> io::Result<()> {
    announce_calls();
    for line in io::stdin().lock().lines() {
        eprint!("{NEXT_INPUT}");
        let input: Input = serde_json::from_str(&line?)?;
        let target = Target::named(&input.target).map_err(io::Error::other)?;
        let (concrete, failures) = Oracle::of::<P>(target).judge(&input.bytes);
        let verdict: Verdict = (Input { target: input.target, bytes: concrete.into_owned() }, failures);
        writeln!(io::stdout(), "{}", serde_json::to_string(&verdict)?)?;
    }
    Ok(())
}
