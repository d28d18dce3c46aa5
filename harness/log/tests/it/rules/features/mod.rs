//! Table features that have rules of their own.

mod columns;
mod history;
mod iceberg;
mod mapping;

use super::Case;

pub fn cases() -> Vec<Case> {
    [columns::CASES, history::CASES, iceberg::CASES, mapping::CASES].concat()
}
