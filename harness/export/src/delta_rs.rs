//! What the Python package and the crate of delta-rs take in the same form.

use deltacheck_model::sql::{DataFusion, Dialect, render};
use deltacheck_model::{BinaryOp, Clause, ColumnRule, Expr, Request, Scan, Then, When};
use serde_json::{Value as Json, json};

use crate::calls::Read;
use crate::ending::Count;
use crate::error::Result;
use crate::text::{joined, lacks};

pub(crate) fn sql(expr: &Expr) -> String {
    with_bare_names(&render(expr, &DataFusion))
}

pub(crate) fn identifier(name: &str) -> String {
    with_bare_names(&DataFusion.identifier(name))
}

/// Takes the quotes from each name that can be neither a keyword nor an alias, such as `x` or `c1`.
fn with_bare_names(mut sql: &str) -> String {
    let mut bare = String::new();
    while let Some(start) = sql.find(['\'', '"']) {
        let quote = char::from(sql.as_bytes()[start]);
        let end = sql[start + 1..].find(quote).map_or(sql.len(), |length| start + length + 2);
        let name = sql[start..end].trim_matches(quote);
        // Two quotes in a row stand for one, inside a longer name.
        let is_whole = quote == '"' && !(start == 0 && bare.ends_with(quote)) && !sql[end..].starts_with(quote);
        let is_plain = matches!(name.trim_end_matches(|it: char| it.is_ascii_digit()).as_bytes(), [b'a'..=b'z']);
        bare += &sql[..start];
        bare += if is_whole && is_plain && !["s", "t"].contains(&name) { name } else { &sql[start..end] };
        sql = &sql[end..];
    }
    bare + sql
}

/// The metadata in which a column has its rule, whose expression `sql` spells.
pub(crate) fn rule_metadata(rule: &ColumnRule, sql: fn(&Expr) -> String) -> Json {
    match rule {
        ColumnRule::Generated(expr) => json!({"delta.generationExpression": sql(expr)}),
        ColumnRule::Default(expr) => json!({"CURRENT_DEFAULT": sql(expr)}),
        ColumnRule::Invariant(expr) => {
            json!({"delta.invariants": json!({"expression": {"expression": sql(expr)}}).to_string()})
        }
        ColumnRule::Identity(identity) => json!({
            "delta.identity.start": identity.start,
            "delta.identity.step": identity.step,
            "delta.identity.allowExplicitInsert": identity.allow_explicit,
        }),
    }
}

/// Without leave, delta-rs takes no property of the user's own, and not every one of Delta's.
pub(crate) fn needs_leave<'a>(mut keys: impl Iterator<Item = &'a String>) -> bool {
    const USUAL: [&str; 4] =
        ["delta.appendOnly", "delta.checkpointInterval", "delta.columnMapping.mode", "delta.enableChangeDataFeed"];
    keys.any(|key| !USUAL.contains(&key.as_str()))
}

/// The name of a count among the metrics of a write.
pub(crate) fn metric(request: &Request, count: Count) -> Result<&'static str> {
    Ok(match (request, count) {
        (Request::Merge { .. }, Count::Inserted(_)) => "num_target_rows_inserted",
        (Request::Merge { .. }, Count::Updated(_)) => "num_target_rows_updated",
        (Request::Merge { .. }, Count::Deleted(_)) => "num_target_rows_deleted",
        (Request::Merge { .. }, Count::FilesAdded) => "num_target_files_added",
        (Request::Merge { .. }, Count::FilesRemoved) => "num_target_files_removed",
        (Request::Update { .. }, Count::Updated(_)) => "num_updated_rows",
        (Request::Delete { .. }, Count::Deleted(_)) => "num_deleted_rows",
        (Request::Update { .. } | Request::Delete { .. }, Count::FilesAdded) => "num_added_files",
        (Request::Update { .. } | Request::Delete { .. }, Count::FilesRemoved) => "num_removed_files",
        _ => return lacks("delta-rs", "this count"),
    })
}

pub(crate) fn query(scan: &Scan) -> String {
    let columns = scan.columns.as_ref().map_or_else(|| "*".to_owned(), |names| joined(names, |name| identifier(name)));
    let filter = scan.predicate.as_ref().map(|predicate| format!(" WHERE {}", sql(predicate)));
    format!("SELECT {columns} FROM t{}", filter.unwrap_or_default())
}

/// What a read selects in place of its columns, if its form asks for a count or for bounds.
pub(crate) fn answer(read: &Read) -> Option<String> {
    if read.form.get("answer")? == "count" {
        return Some("COUNT(*) AS count".to_owned());
    }
    let names = read.scan.columns.clone().unwrap_or_else(|| read.on.schema.names());
    let has_order = |name: &String| read.on.schema.field(name).is_some_and(|own| own.data_type.is_primitive());
    let ordered = || names.iter().enumerate().filter(|(_, name)| has_order(name));
    let bounds = |end| joined(ordered(), |(place, name)| format!("{end}({}) AS {end}{place}", identifier(name)));
    Some(joined(["min", "max"], bounds))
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

#[cfg(test)]
mod tests {
    use super::with_bare_names;

    #[test]
    fn only_a_whole_short_name_loses_its_quotes() {
        assert_eq!(with_bare_names(r#"t."k" = "c1" + "s" + "in""#), r#"t.k = c1 + "s" + "in""#);
        for same in [r#"'"k"'"#, r#""a""b""#, r#""a""b""c""#, r#""'" = 'it''s "k"'"#, r#""K""#] {
            assert_eq!(with_bare_names(same), same);
        }
    }
}
