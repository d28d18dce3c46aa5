//! The MERGE that an API for upserts can spell.

use std::collections::BTreeSet;

use deltacheck_model::{Action, BinaryOp, Clause, Expr, History, Operation, Row, Schema, Side, Step, Then, When};

/// Whether the step updates the rows with a key of its source and inserts the rest, with every column given and no key
/// twice in the source or in the table. `history` is as it is before the step.
pub(crate) fn is_upsert(step: &Step, history: &History) -> bool {
    let (Action::Write(Operation::Merge { source, on, clauses }), Ok(Some(start))) =
        (&step.action, history.start(step))
    else {
        return false;
    };
    let table = history.table(start);
    let schema = &table.definition.schema;
    let (Some(keys), Ok(source)) = (keys(on), source.to_batch(schema)) else { return false };
    *clauses == [When::Matched, When::NotMatched].map(|when| Clause { when, condition: None, then: Then::SetAll })
        && source.schema.names() == schema.names()
        && are_unique(&keys, &source.schema, &source.rows)
        && are_unique(&keys, schema, &table.rows)
}

/// The columns of `t.a = s.a AND t.b = s.b`.
fn keys(on: &Expr) -> Option<Vec<&str>> {
    let Expr::Binary(left, op, right) = on else { return None };
    match (&**left, op, &**right) {
        (_, BinaryOp::And, _) => Some([keys(left)?, keys(right)?].concat()),
        (Expr::Column(column), BinaryOp::Equal, _) => {
            let of = |side| Expr::column(Some(side), &column.name);
            (**left == of(Side::Target) && **right == of(Side::Source)).then(|| vec![column.name.as_str()])
        }
        _ => None,
    }
}

fn are_unique(keys: &[&str], schema: &Schema, rows: &[Row]) -> bool {
    let Some(places) = keys.iter().map(|key| schema.index_of(key)).collect::<Option<Vec<_>>>() else { return false };
    let mut seen = BTreeSet::new();
    rows.iter().all(|row| seen.insert(places.iter().map(|place| &row[*place]).collect::<Vec<_>>()))
}
