//! Turns a failing case into a short script for the engine that is blamed: the calls that are needed, literal data, and
//! one assertion on what went wrong. The script fails for as long as the engine has the bug.
//!
//! `plan` plays the case on the model and `ending` chooses the assertion, whatever the language. `python` and `rust`
//! then spell the result.

mod bug;
mod calls;
mod delta_rs;
mod ending;
mod error;
mod orders;
mod plan;
mod python;
mod race;
mod rust;
mod target;
mod text;

use deltacheck_model::Step;

pub use bug::{Bug, TableFile, TableFiles};
use calls::Move;
pub use error::ExportError;
use error::Result;
use plan::Plan;
pub use target::{Package, Target};

/// A finished script.
#[derive(Debug)]
pub struct Script {
    /// Its source.
    pub text: String,
    /// Whether the bug can show only as a failed assertion, and not as an error of the engine's.
    pub asserts: bool,
    /// The line of a Python script, counted from 1, at which its last step starts. An error before it is not the bug.
    pub last_step_line: usize,
}

/// Writes the script. If it cannot take some step before the last, it starts after that step, on the files that
/// `write_table` gives for the steps up to there.
pub fn script(
    bug: &Bug<'_>,
    target: Target,
    write_table: &mut dyn FnMut(&[Step]) -> Result<TableFiles>,
) -> Result<Script> {
    for (place, step) in (1..).zip(bug.steps) {
        let lacking = step.form.filtered(|option, value| match target {
            Target::Crate => !rust::spells(step, option, value),
            Target::Python(package) => !python::spells(package, step, option, value),
        });
        if !lacking.is_plain() {
            return Err(ExportError(format!("step {place}: a script cannot make a call {lacking}")));
        }
    }
    let bug = &Bug { is_of_second_engine: bug.is_of_second_engine || target.only_reads_and_appends(), ..*bug };
    let mut plan = Plan::new(bug, 0)?;
    let is_beyond_it = |(place, step): &&(usize, Move)| *place < plan.shared_steps && target.spell(step).is_err();
    if let Some((place, _)) = plan.moves.iter().rfind(is_beyond_it) {
        plan = Plan::new(bug, place + 1)?;
    }
    let mut body = plan.moves.iter().map(|(_, step)| target.spell(step)).collect::<Result<Vec<_>>>()?;
    let ending = match target {
        Target::Crate => rust::ending(&plan)?,
        Target::Python(package) => python::ending(package, &plan)?,
    };
    body.push(ending.clone());
    let table = (plan.given_steps > 0).then(|| write_table(&bug.steps[..plan.given_steps])).transpose()?;
    let table = table.map(text::movable).transpose()?;
    let (title, body) =
        (format!("Fails for as long as the bug is there: {}", text::comment(bug.title)), body.join("\n"));
    let text = match target {
        Target::Crate => rust::program(&title, &plan, table.as_deref(), &body),
        Target::Python(package) => python::program(package, &title, &plan, table.as_deref(), &body)?,
    };
    // Trino reads a table as it registers it, in the line before the first step.
    let registers = target == Target::Python(Package::Trino) && table.is_some() && plan.moves.is_empty();
    let last_step_line = text.lines().count() + 1 - ending.lines().count() - usize::from(registers);
    Ok(Script { text, asserts: plan.ending.asserts(), last_step_line })
}

impl Target {
    fn spell(self, step: &Move) -> Result<String> {
        match self {
            Self::Crate => rust::step(step),
            Self::Python(package) => python::step(package, step),
        }
    }
}
