//! The judge's idea of a Delta table: values, schemas, expressions, operations and what each must do.
//!
//! Pure: no I/O, no clock, no Arrow, and no code from any Delta engine.

pub mod calendar;
mod decimal;
mod types;
mod value;

pub use decimal::Decimal;
pub use types::{DataType, Field, MAX_PRECISION, Schema, same_name};
pub use value::{FloatOrder, Row, RowDiff, Value};
