//! Turns a case into a program that uses an engine's own API and asserts the model's results, so that it fails for as
//! long as the engine has the bug.

mod assemble;
mod calls;
mod columns;
mod delta_rs;
mod deltalake;
mod language;
mod orders;
mod pyarrow_filter;
mod pyspark;
mod python;
mod walk;

use deltacheck_model::{Step, Unjudged};

use language::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// A script for the `deltalake` Python package.
    Python,
    /// A test for the `deltalake` crate.
    Rust,
    /// A script for Delta Spark.
    PySpark,
}

#[derive(Debug)]
pub struct Program {
    pub text: String,
    /// False if it has no assertion for the rule that was asked for, and so may pass while the bug is there.
    pub covers_rule: bool,
}

/// A step that the program cannot take, or whose result it cannot assert.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ExportError(String);

impl From<Unjudged> for ExportError {
    fn from(cause: Unjudged) -> Self {
        Self(format!("the model cannot judge it: {cause}"))
    }
}

type Result<T> = std::result::Result<T, ExportError>;

/// A program always asserts outcomes, rows and columns. A bug that shows in the table's files alone needs `rule`, the
/// id of the protocol's rule that the last step breaks.
pub fn program(steps: &[Step], target: Target, rule: Option<&str>) -> Result<Program> {
    let language: &dyn Language = match target {
        Target::Python => &python::Python(deltalake::Deltalake),
        Target::Rust => &delta_rs::DeltaRs,
        Target::PySpark => &python::Python(pyspark::PySpark),
    };
    let (lines, covers_rule) = walk::walk(steps, language, rule)?;
    Ok(Program { text: language.program(&lines), covers_rule })
}
