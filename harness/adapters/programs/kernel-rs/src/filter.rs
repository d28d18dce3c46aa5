//! A filter's tree as the kernel's predicate. What the kernel cannot spell goes to it as unknown, as its API asks.

use delta_kernel::expressions::{BinaryExpressionOp, Expression, Predicate, Scalar};
use delta_kernel::schema::DataType;
use serde_json::Value;

pub fn predicate(node: &Value) -> Predicate {
    let op = node["op"].as_str().unwrap_or_default();
    if node.get("alike").is_some_and(Value::is_null) {
        return Predicate::unknown(op);
    }
    let args = || list(node, "args").map(predicate);
    let alike: Vec<Expression> = list(node, "alike").map(expression).collect();
    let at = |place: usize| alike[place].clone();
    let positive = match op.trim_start_matches("not-") {
        "and" => Predicate::and_from(args()),
        "or" => Predicate::or_from(args()),
        "not" => Predicate::not(predicate(&node["args"][0])),
        "is-null" => expression(&node["args"][0]).is_null(),
        "is-not-null" => expression(&node["args"][0]).is_not_null(),
        "=" => at(0).eq(at(1)),
        "<>" => at(0).ne(at(1)),
        "<" => at(0).lt(at(1)),
        "<=" => at(0).le(at(1)),
        ">" => at(0).gt(at(1)),
        ">=" => at(0).ge(at(1)),
        "<=>" => Predicate::not(at(0).distinct(at(1))),
        // The kernel's own IN takes no column on its left.
        "in" => Predicate::or_from((1..alike.len()).map(|place| at(0).eq(at(place)))),
        "between" => Predicate::and(at(0).ge(at(1)), at(0).le(at(2))),
        "literal" if node["value"].is_null() => Predicate::from_expr(Scalar::Null(DataType::BOOLEAN)),
        "literal" | "column" | "field" | "cast" | "coalesce" => Predicate::from_expr(expression(node)),
        _ => Predicate::unknown(op),
    };
    if op.starts_with("not-") { Predicate::not(positive) } else { positive }
}

fn expression(node: &Value) -> Expression {
    let op = node["op"].as_str().unwrap_or_default();
    let own: Option<DataType> = serde_json::from_value(node["type"].clone()).ok();
    let arg = |place: usize| expression(&node["args"][place]);
    // The kernel converts nothing by itself.
    let is_uniform = list(node, "args").all(|arg| arg["type"] == node["type"]);
    let spelled = match op {
        "literal" => own.and_then(|own| literal(node["value"].as_str(), own)).map(Expression::literal),
        "column" | "field" => path(node).map(Expression::column),
        "cast" => own.map(|own| Expression::cast(arg(0), own)),
        "+" if is_uniform => Some(Expression::binary(BinaryExpressionOp::Plus, arg(0), arg(1))),
        "-" if is_uniform => Some(Expression::binary(BinaryExpressionOp::Minus, arg(0), arg(1))),
        "*" if is_uniform => Some(Expression::binary(BinaryExpressionOp::Multiply, arg(0), arg(1))),
        "coalesce" if is_uniform => Some(Expression::coalesce(list(node, "args").map(expression))),
        "+" | "-" | "*" | "/" | "%" | "negate" | "coalesce" | "case" => None,
        _ => Some(Expression::from_pred(predicate(node))),
    };
    spelled.unwrap_or_else(|| Expression::unknown(op))
}

fn list<'a>(node: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    node[key].as_array().into_iter().flatten()
}

fn path(node: &Value) -> Option<Vec<&str>> {
    let mut names = if node["op"] == "field" { path(&node["args"][0])? } else { Vec::new() };
    names.push(node["name"].as_str()?);
    Some(names)
}

fn literal(text: Option<&str>, own: DataType) -> Option<Scalar> {
    let Some(text) = text else { return Some(Scalar::Null(own)) };
    if own == DataType::STRING {
        Some(text.into())
    } else if own == DataType::BINARY {
        let bytes = (0..text.len()).step_by(2).map(|start| u8::from_str_radix(&text[start..start + 2], 16).ok());
        bytes.collect::<Option<_>>().map(Scalar::Binary)
    } else {
        own.as_primitive_opt()?.parse_scalar(text).ok()
    }
}
