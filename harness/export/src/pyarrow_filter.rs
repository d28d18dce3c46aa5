//! A filter for pyarrow's datasets, where it means just what SQL's does.

use deltacheck_model::{BinaryOp, Expr, FloatOrder, Query, Schema, convert_literal};

use crate::language::{Read, Spelling};
use crate::python::{text, value};

pub(crate) fn of(spell: &Spelling<'_>, read: &Read<'_>) -> Option<String> {
    let query = Query { predicate: read.scan.predicate.clone(), ..Query::default() };
    // For pyarrow, NaN is unordered.
    let [ours, theirs] = [false, true].map(|nan_unordered| {
        let selected = read.table.select(&query, FloatOrder { nan_unordered, signed_zeros: false });
        selected.ok().map(|selected| selected.outcomes).filter(|outcomes| outcomes.refusal.is_none())
    });
    if ours?.results != theirs?.results {
        return None;
    }
    Filter { spell, schema: &read.table.definition.schema }.condition(query.predicate.as_ref()?)
}

struct Filter<'a> {
    spell: &'a Spelling<'a>,
    schema: &'a Schema,
}

impl Filter<'_> {
    fn condition(&self, node: &Expr) -> Option<String> {
        let negated =
            |is_negated: bool, condition: String| format!("{}({condition})", if is_negated { "~" } else { "" });
        Some(match node {
            Expr::Not(operand) => negated(true, self.condition(operand)?),
            Expr::Binary(left, op, right) if op.is_logical() => {
                let symbol = if *op == BinaryOp::And { '&' } else { '|' };
                format!("({} {symbol} {})", self.condition(left)?, self.condition(right)?)
            }
            Expr::Binary(left, op, right) => {
                let symbol = match op {
                    BinaryOp::Equal => "==",
                    BinaryOp::NotEqual => "!=",
                    _ if *op == BinaryOp::NullSafeEqual || op.is_arithmetic() => return None,
                    _ => op.symbol(),
                };
                self.comparison(left, symbol, right)?
            }
            Expr::IsNull { operand, negated: not } => {
                negated(*not, format!("{}.is_null()", self.operand(operand, operand)?))
            }
            Expr::In { operand, list, negated: not } => {
                let each: Option<Vec<_>> = list.iter().map(|item| self.comparison(operand, "==", item)).collect();
                negated(*not, each?.join(" | "))
            }
            Expr::Between { operand, low, high, negated: not } => {
                let ends = [self.comparison(operand, ">=", low)?, self.comparison(operand, "<=", high)?];
                negated(*not, ends.join(" & "))
            }
            _ => return None,
        })
    }

    fn comparison(&self, left: &Expr, symbol: &str, right: &Expr) -> Option<String> {
        Some(format!("({} {symbol} {})", self.operand(left, right)?, self.operand(right, left)?))
    }

    /// A column, or a literal that the type of the column `beside` it holds exactly.
    fn operand(&self, node: &Expr, beside: &Expr) -> Option<String> {
        let field = |node: &Expr| if let Expr::Column(column) = node { self.schema.field(&column.name) } else { None };
        match (node, field(node), field(beside)) {
            // In a tuple, a dot in the name is no path.
            (_, Some(own), other) if other.is_none_or(|other| other.data_type == own.data_type) => {
                Some(format!("pc.field(({},))", text(&own.name)))
            }
            (Expr::Literal(literal), _, Some(other)) if !literal.is_null() => {
                let exact = convert_literal(literal, &other.data_type)?;
                exact.compare(literal, FloatOrder::default()).filter(|order| order.is_eq())?;
                let column = self.spell.schema(&Schema::new(vec![other.clone()]));
                Some(format!("scalar({column}, {})", value(&exact, &other.data_type)))
            }
            _ => None,
        }
    }
}
