//! A filter aimed at a value in the table finds the right rows, however the engine skips files.

use deltacheck_model::{BinaryOp, Expr, Query};
use sha2::{Digest, Sha256};

use super::{Check, Stop, Trial, Written};

pub(super) struct FilteredRead;

impl Check for FilteredRead {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop> {
        let Some(table) = trial.history.latest().map(|latest| trial.history.table(latest)) else { return Ok(()) };
        if table.rows.is_empty() || written.reply.is_err() {
            return Ok(());
        }
        // The choice depends on the case alone, so that a replay makes the same read.
        let dice = Sha256::digest(format!("{} {}", trial.index, written.operation));
        let roll =
            |die: usize, sides: usize| usize::from(u16::from_le_bytes([dice[2 * die], dice[2 * die + 1]])) % sides;
        let fields = &table.definition.schema.fields;
        let place = roll(0, fields.len());
        let mut values: Vec<_> = table.rows.iter().map(|row| &row[place]).collect();
        values.sort();
        let value = values[roll(1, values.len())].clone();
        let column = Expr::column(None, &fields[place].name);
        let predicate = if value.is_null() {
            Expr::IsNull { operand: Box::new(column), negated: roll(2, 2) == 1 }
        } else {
            Expr::binary(column, BinaryOp::COMPARISONS[roll(2, BinaryOp::COMPARISONS.len())], Expr::Literal(value))
        };
        trial.probe(Query { predicate: Some(predicate), ..Query::default() }, None)
    }
}
