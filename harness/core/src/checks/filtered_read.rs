//! A filter aimed at a value in the table finds the right rows, however the engine skips files.

use deltacheck_model::{BinaryOp, Expr, Query};
use sha2::{Digest, Sha256};

use super::{Check, Stop, Trial, Written};
use crate::facts::strains_statistics;
use crate::generate::{Operand, operands};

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
        let mut all = operands(None, &table.definition.schema.fields, &table.rows);
        // Bounds go wrong where they cannot hold a value as it is, so such values get half of the reads.
        let strains =
            |operand: &Operand| operand.data_type.is_primitive() && operand.values.iter().any(strains_statistics);
        if roll(3, 2) == 0 && all.iter().any(strains) {
            all.retain(strains);
            all.iter_mut().for_each(|operand| operand.values.retain(strains_statistics));
        }
        let Operand { expr: column, data_type, mut values } = all.swap_remove(roll(0, all.len()));
        values.sort();
        let value = values.swap_remove(roll(1, values.len()));
        let predicate = if value.is_null() || !data_type.is_primitive() {
            Expr::IsNull { operand: Box::new(column), negated: roll(2, 2) == 1 }
        } else {
            Expr::binary(column, BinaryOp::COMPARISONS[roll(2, BinaryOp::COMPARISONS.len())], Expr::Literal(value))
        };
        trial.probe(Query { predicate: Some(predicate), ..Query::default() }, None)
    }
}
