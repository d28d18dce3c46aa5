//! How an engine's results may differ from the table by design, and the allowance that the checks make for just that.

use std::borrow::Cow;
use std::collections::BTreeSet;

use deltacheck_model::{Row, RowDiff, Value};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A way in which an engine's results differ from the table by design. The checks allow just those that it declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// A NULL array may come as an empty one.
    NullArrayAsEmpty,
    /// A NULL map may come as an empty one.
    NullMapAsEmpty,
    /// A NULL struct may come as a struct of NULLs.
    NullStructAsNulls,
    /// Binary values may come as text. This and the next are undone where the rows are decoded.
    BinaryAsText,
    /// A timestamp may gain or lose its time zone.
    TimeZone,
    /// A TIMESTAMP may come rounded to the nearest millisecond, and halves up.
    MicrosecondsRounded,
    /// A TIMESTAMP may come without its microseconds: cut to the millisecond before it, or to the one nearer to 1970.
    MicrosecondsCut,
    /// A filter only skips files, so rows that do not match it may come too.
    UnmatchedRows,
}

/// `rows`, with each that is an `expected` one but for a loss put right, and without the `unmatched` ones if those may
/// come too.
pub(crate) fn forgive<'a>(
    losses: &BTreeSet<Loss>,
    rows: impl Into<Cow<'a, [Row]>>,
    expected: &[Row],
    unmatched: &[Row],
) -> Cow<'a, [Row]> {
    let rows = rows.into();
    if losses.is_empty() {
        return rows;
    }
    let RowDiff { missing, mut unexpected } = RowDiff::between(expected, &rows);
    if unexpected.is_empty() {
        return rows;
    }
    let mut forgiven = RowDiff::between(&unexpected, &rows).unexpected;
    let mut take = |row: &Row| {
        let exact = unexpected.iter().position(|got| got == row);
        let place = exact.or_else(|| unexpected.iter().position(|got| all_show_as(losses, row, got)));
        place.map(|place| unexpected.swap_remove(place)).is_some()
    };
    // A row with fewer NULLs can show in fewer ways, so it picks first.
    let mut missing: Vec<(usize, Row)> = missing.into_iter().map(|row| (row.iter().map(nulls).sum(), row)).collect();
    missing.sort();
    forgiven.extend(missing.into_iter().map(|(_, row)| row).filter(&mut take));
    for row in unmatched.iter().filter(|_| losses.contains(&Loss::UnmatchedRows)) {
        take(row);
    }
    forgiven.extend(unexpected);
    forgiven.into()
}

fn nulls(value: &Value) -> usize {
    match value {
        Value::Struct(parts) | Value::Array(parts) => parts.iter().map(nulls).sum(),
        Value::Map(entries) => entries.iter().map(|(_, value)| nulls(value)).sum(),
        other => other.is_null().into(),
    }
}

fn all_show_as(losses: &BTreeSet<Loss>, truths: &[Value], got: &[Value]) -> bool {
    truths.len() == got.len() && truths.iter().zip(got).all(|(truth, got)| shows_as(losses, truth, got))
}

fn shows_as(losses: &BTreeSet<Loss>, truth: &Value, got: &Value) -> bool {
    match (truth, got) {
        (Value::Null, Value::Array(items)) => items.is_empty() && losses.contains(&Loss::NullArrayAsEmpty),
        (Value::Null, Value::Map(entries)) => entries.is_empty() && losses.contains(&Loss::NullMapAsEmpty),
        (Value::Null, Value::Struct(fields)) => {
            losses.contains(&Loss::NullStructAsNulls) && fields.iter().all(|field| shows_as(losses, truth, field))
        }
        (Value::Timestamp(truth), Value::Timestamp(got)) if truth != got => {
            let is = |milliseconds: i64| milliseconds.checked_mul(1000) == Some(*got);
            (losses.contains(&Loss::MicrosecondsRounded) && is(truth.saturating_add(500).div_euclid(1000)))
                || (losses.contains(&Loss::MicrosecondsCut) && (is(truth.div_euclid(1000)) || is(truth / 1000)))
        }
        (Value::Struct(truths), Value::Struct(got)) | (Value::Array(truths), Value::Array(got)) => {
            all_show_as(losses, truths, got)
        }
        (Value::Map(truths), Value::Map(got)) => {
            let has = |(key, value): &(Value, Value)| {
                got.iter().any(|(other_key, other)| shows_as(losses, key, other_key) && shows_as(losses, value, other))
            };
            truths.len() == got.len() && truths.iter().all(has)
        }
        _ => truth == got,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(losses: &[Loss], got: &[Value], expected: &[Value], unmatched: &[Value]) -> bool {
        let rows = |values: &[Value]| values.iter().map(|value| vec![value.clone()]).collect::<Vec<Row>>();
        let forgiven = forgive(&losses.iter().copied().collect(), rows(got), &rows(expected), &rows(unmatched));
        RowDiff::between(&rows(expected), &forgiven).is_empty()
    }

    #[test]
    fn a_loss_allows_itself_and_no_more() {
        let (null, empty) = ([Value::Null], [Value::Array(Vec::new())]);
        assert!(passes(&[Loss::NullArrayAsEmpty], &empty, &null, &[]));
        assert!(!passes(&[Loss::NullArrayAsEmpty], &null, &empty, &[]));
        assert!(!passes(&[Loss::NullArrayAsEmpty], &[Value::Array(null.to_vec())], &null, &[]));
        assert!(!passes(&[Loss::NullMapAsEmpty], &empty, &null, &[]));

        let hollow = [Value::Struct(vec![Value::Null, empty[0].clone()])];
        assert!(passes(&[Loss::NullStructAsNulls, Loss::NullArrayAsEmpty], &hollow, &null, &[]));
        assert!(!passes(&[Loss::NullStructAsNulls], &hollow, &null, &[]));
    }

    #[test]
    fn a_timestamp_loses_its_microseconds_only_as_declared() {
        let shows =
            |losses: &[Loss], truth, got| passes(losses, &[Value::Timestamp(got)], &[Value::Timestamp(truth)], &[]);
        let loss = [Loss::MicrosecondsRounded];
        assert!(shows(&loss, 1499, 1000) && shows(&loss, 1500, 2000) && shows(&loss, -1, 0));
        assert!(!shows(&loss, 1500, 1000) && !shows(&loss, 1000, 1001) && !shows(&[], 1499, 1000));
        assert!(!passes(&loss, &[Value::TimestampNtz(1000)], &[Value::TimestampNtz(1001)], &[]));
        let loss = [Loss::MicrosecondsCut];
        assert!(shows(&loss, 1999, 1000) && shows(&loss, -1, 0) && shows(&loss, -1, -1000));
        assert!(!shows(&loss, 1999, 2000) && !shows(&loss, -1000, 0));
    }

    #[test]
    fn unmatched_rows_may_come_once_each_and_matched_ones_must() {
        let passes = |got: &[i64]| {
            let got: Vec<Value> = got.iter().copied().map(Value::Int).collect();
            passes(&[Loss::UnmatchedRows], &got, &[Value::Int(1)], &[Value::Int(2)])
        };
        assert!(passes(&[1]) && passes(&[2, 1]));
        assert!(!passes(&[2]) && !passes(&[1, 2, 2]) && !passes(&[1, 3]));
    }
}
