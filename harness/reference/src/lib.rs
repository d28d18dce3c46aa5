//! The reference engine: a small Delta writer that can make each choice which the protocol leaves open, and the
//! [`Mutant`]s of it that show what deltacheck finds.
//!
//! ```
//! let case = "CREATE TABLE t (k INT) TBLPROPERTIES ('deltacheck.checkpoint' = 'v2-json');
//!             INSERT INTO t VALUES (1), (2);
//!             CHECKPOINT t;";
//! let files = deltacheck_reference::table_of(&case.parse()?)?;
//! assert_eq!(deltacheck_log::Table::open(files)?.latest()?.rows()?.len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod design;
mod engine;
mod error;
mod mutants;
mod read;
mod seams;
mod skipping;
mod store;
mod table;
mod unchecked;
mod write;

use std::sync::Arc;

use deltacheck_core::{Case, Executor, Known, RunError, Runner};
use deltacheck_log::MemoryStorage;

pub use engine::Reference;
pub use mutants::Mutant;
pub use unchecked::unchecked_table_of;

/// The files that a case leaves behind on the clean engine.
pub fn table_of(case: &Case) -> Result<Arc<MemoryStorage>, RunError> {
    let mut engine = Reference::in_memory();
    Runner::new(&mut engine, &Known::default()).execute(case, false)?;
    Ok(engine.memory)
}
