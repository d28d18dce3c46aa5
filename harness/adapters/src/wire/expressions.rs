//! Expressions, as SQL and as a tree.

use deltacheck_log::ColumnType;
use deltacheck_model::calendar::{format_date, format_timestamp};
use deltacheck_model::{BinaryOp, DataType, Expr, RowEvaluator, Schema, Side, Value, common_type};
use serde_json::{Value as Json, json};

use super::alike::alike;

/// With the `schema` that it is over, each node has its type.
pub(crate) fn expression(expr: &Expr, schema: Option<&Schema>) -> Json {
    json!({"sql": expr.to_string(), "tree": tree(expr, schema)})
}

pub(crate) fn has_expression(message: &Json) -> bool {
    match message {
        Json::Object(fields) => fields.get("tree").is_some_and(Json::is_object) || fields.values().any(has_expression),
        Json::Array(items) => items.iter().any(has_expression),
        _ => false,
    }
}

pub(super) fn data_type(data_type: &DataType) -> Json {
    ColumnType::from(data_type).to_json()
}

fn tree(expr: &Expr, schema: Option<&Schema>) -> Json {
    let negatable = |negated: bool, plain: &str, negative: &str| json!({"op": if negated { negative } else { plain }});
    let mut node = match expr {
        Expr::Literal(value) => {
            json!({"op": "literal", "type": value.literal_type().as_ref().map(data_type), "value": text(value)})
        }
        Expr::Column(column) => {
            let side = column.side.map(|side| if side == Side::Target { "t" } else { "s" });
            json!({"op": "column", "name": column.name, "side": side})
        }
        Expr::Not(_) => json!({"op": "not"}),
        Expr::Negate(_) => json!({"op": "negate"}),
        Expr::Binary(_, op, _) => json!({"op": op.symbol().to_lowercase()}),
        Expr::IsNull { negated, .. } => negatable(*negated, "is-null", "is-not-null"),
        Expr::In { negated, .. } => negatable(*negated, "in", "not-in"),
        Expr::Between { negated, .. } => negatable(*negated, "between", "not-between"),
        Expr::Cast(_, to) => json!({"op": "cast", "type": data_type(to)}),
        Expr::Field(_, name) => json!({"op": "field", "name": name}),
        Expr::Coalesce(_) => json!({"op": "coalesce"}),
        Expr::Case { .. } => json!({"op": "case"}),
        // An adapter that takes the SQL can still run it.
        _ => json!({"op": "other"}),
    };
    node["args"] = expr.operands().into_iter().map(|operand| tree(operand, schema)).collect();
    if let Some(schema) = schema {
        if let Some(own) = type_of(expr, schema) {
            node["type"] = data_type(&own);
        }
        if let Some(common) = meeting_type(expr, schema) {
            node["as"] = data_type(&common);
            node["alike"] = operands_alike(expr, &common, schema).into();
        }
    }
    node
}

fn operands_alike(expr: &Expr, common: &DataType, schema: &Schema) -> Option<Vec<Json>> {
    let typed = expr.operands().into_iter().map(|operand| Some((operand, type_of(operand, schema)?)));
    let (operands, to) = alike(&typed.collect::<Option<Vec<_>>>()?, common)?;
    let nodes = operands.iter().map(|operand| {
        // A literal's value alone does not tell how wide it is.
        let mut node = tree(operand, Some(schema));
        node["type"] = data_type(&to);
        node
    });
    Some(nodes.collect())
}

fn type_of(expr: &Expr, schema: &Schema) -> Option<DataType> {
    RowEvaluator::new(expr, schema).ok().map(|bound| bound.data_type().clone())
}

/// The type in which the operands of a comparison meet.
fn meeting_type(expr: &Expr, schema: &Schema) -> Option<DataType> {
    match expr {
        Expr::Binary(_, op, _) if BinaryOp::COMPARISONS.contains(op) => {}
        Expr::In { .. } | Expr::Between { .. } => {}
        _ => return None,
    }
    let mut types: Vec<DataType> =
        expr.operands().into_iter().map(|operand| type_of(operand, schema)).collect::<Option<_>>()?;
    // Beside a date or a timestamp, a string is one too.
    if types.iter().any(DataType::is_temporal) {
        types.retain(|each| *each != DataType::String);
    }
    types.iter().try_fold(DataType::Void, |common, each| common_type(&common, each))
}

fn text(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null => return None,
        Value::Float(number) => format!("{number:?}"),
        Value::Double(number) => format!("{number:?}"),
        Value::Decimal(number) => number.to_string(),
        Value::String(text) => text.clone(),
        Value::Binary(bytes) => bytes.iter().map(|byte| format!("{byte:02x}")).collect(),
        Value::Date(days) => format_date(*days),
        Value::Timestamp(micros) | Value::TimestampNtz(micros) => format_timestamp(*micros),
        other => other.to_string(),
    })
}
