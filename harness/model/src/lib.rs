//! The judge's idea of a Delta table: values, schemas, expressions, operations and what each must do.
//!
//! Pure: no I/O, no clock, no Arrow, and no code from any Delta engine.

pub mod calendar;
mod decimal;
mod eval;
mod expr;
mod history;
mod isolation;
mod operation;
mod parts;
pub mod sql;
mod table;
mod types;
mod value;

pub use decimal::Decimal;
pub use eval::{Fault, RowEvaluator, common_type, convert_literal};
pub use expr::{BinaryOp, Column, Expr, Side};
pub use history::History;
pub use isolation::Explanation;
pub use operation::{
    Action, Assignment, Batch, Clause, Definition, Operation, Query, Request, Step, Then, Vacuum, Values, VersionRef,
    When,
};
pub use parts::{Parts, PartsMut};
pub use table::{Expectation, Force, Outcomes, Refusal, Scan, Table, Unjudged};
pub use types::{DataType, Field, MAX_PRECISION, Schema, same_name};
pub use value::{FloatOrder, Row, RowDiff, Value};
