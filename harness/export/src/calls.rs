//! What the Python package and the crate of delta-rs take in the same form.

use deltacheck_model::sql::{DataFusion, Dialect, render};
use deltacheck_model::{BinaryOp, Clause, Expr, Scan, Then, When};

use crate::Result;
use crate::language::{joined, lacks};

pub(crate) fn sql(expr: &Expr) -> String {
    render(expr, &DataFusion)
}

pub(crate) fn identifier(name: &str) -> String {
    DataFusion.identifier(name)
}

pub(crate) fn query(scan: &Scan) -> String {
    let columns = scan.columns.as_ref().map_or_else(|| "*".to_owned(), |names| joined(names, |name| identifier(name)));
    let filter = scan.predicate.as_ref().map(|predicate| format!(" WHERE {}", sql(predicate)));
    format!("SELECT {columns} FROM t{}", filter.unwrap_or_default())
}

/// The name of the method that adds the clause, and its verb.
pub(crate) fn clause_method(clause: &Clause) -> (String, &'static str) {
    let (when, verb) = match clause.when {
        When::Matched => ("matched", "update"),
        When::NotMatched => ("not_matched", "insert"),
        When::NotMatchedBySource => ("not_matched_by_source", "update"),
    };
    let verb = if clause.then == Then::Delete { "delete" } else { verb };
    (format!("when_{when}_{verb}"), verb)
}

/// One comparison in the filter of an OPTIMIZE.
pub(crate) struct Term<'a> {
    pub column: &'a str,
    pub op: &'static str,
    pub values: Vec<String>,
}

impl Term<'_> {
    pub fn is_list(&self) -> bool {
        self.op.ends_with("in")
    }
}

pub(crate) fn partition_terms(filter: &Expr) -> Result<Vec<Term<'_>>> {
    let op = match filter {
        Expr::Binary(left, BinaryOp::And, right) => {
            return Ok(partition_terms(left)?.into_iter().chain(partition_terms(right)?).collect());
        }
        Expr::Binary(_, BinaryOp::NotEqual, _) => Some("!="),
        Expr::Binary(_, BinaryOp::NullSafeEqual, _) => None,
        Expr::Binary(_, op, _) => BinaryOp::COMPARISONS.contains(op).then(|| op.symbol()),
        Expr::In { negated, .. } => Some(if *negated { "not in" } else { "in" }),
        _ => None,
    };
    let text = |operand: &&Expr| if let Expr::Literal(value) = operand { Some(DataFusion::text(value)) } else { None };
    if let (Some(op), [Expr::Column(column), literals @ ..]) = (op, &filter.operands()[..])
        && let Some(values) = literals.iter().map(text).collect()
    {
        return Ok(vec![Term { column: &column.name, op, values }]);
    }
    lacks("delta-rs", "an OPTIMIZE with this filter")
}
