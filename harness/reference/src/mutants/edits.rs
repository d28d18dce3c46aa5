//! What the mutants share: ways to change each part of a kind.

use std::sync::Arc;

use deltacheck_log::Column;
use deltacheck_log::actions::{Action, Add, Metadata, Protocol, Remove};
use deltacheck_log::formats::{parse_schema, schema_string};
use deltacheck_model::{Batch, BinaryOp, Expr, Request, Row, Value};
use serde_json::Value as Json;

use crate::design::each_column;

macro_rules! each_action {
    ($($name:ident: $variant:ident($kind:ty)),*) => {$(
        pub fn $name(actions: &mut [Action], mut change: impl FnMut(&mut $kind)) {
            for action in actions {
                if let Action::$variant(it) = action {
                    change(Arc::make_mut(it));
                }
            }
        }
    )*};
}

each_action!(adds: Add(Add), removes: Remove(Remove), metadata: Metadata(Metadata), protocol: Protocol(Protocol), info: CommitInfo(Json));

pub fn without(actions: &mut Vec<Action>, name: &str) {
    actions.retain(|action| action.name() != name);
}

pub fn without_domain(actions: &mut Vec<Action>, name: &str) {
    actions.retain(|action| !matches!(action, Action::DomainMetadata(it) if it.domain == name));
}

pub fn without_feature(actions: &mut [Action], name: &str) {
    protocol(actions, |it| {
        for listed in it.reader_features.iter_mut().chain(&mut it.writer_features) {
            listed.retain(|feature| feature != name);
        }
    });
}

pub fn without_property(actions: &mut [Action], key: &str) {
    metadata(actions, |it| it.configuration.iter_mut().for_each(|properties| properties.remove(key)));
}

/// The columns of new metadata, at every depth.
pub fn columns(actions: &mut [Action], mut change: impl FnMut(&mut Column)) {
    metadata(actions, |it| {
        if let Some(mut columns) = it.schema_string.as_ref().and_then(|text| parse_schema(text, "").ok()) {
            each_column(&mut columns, &mut change);
            it.schema_string = Some(schema_string(&columns));
        }
    });
}

pub fn json(bytes: &mut Vec<u8>, change: impl FnOnce(&mut Json)) {
    if let Ok(mut json) = serde_json::from_slice(bytes) {
        change(&mut json);
        *bytes = json.to_string().into();
    }
}

/// One field of the statistics of each `add`. The others keep their digits.
pub fn statistic(actions: &mut [Action], key: &str, change: impl Fn(&Add, &mut Json)) {
    adds(actions, |add| {
        let old: Json = add.stats.as_ref().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        let mut new = old[key].clone();
        change(add, &mut new);
        let spelled = |json: &Json| format!("\"{key}\":{json}");
        add.stats = add.stats.as_ref().map(|text| text.replacen(&spelled(&old[key]), &spelled(&new), 1));
    });
}

pub fn partition_values(add: &mut Add, change: impl Fn(&str, Option<&str>) -> Option<String>) {
    if let Some(values) = &mut add.partition_values {
        for (key, text) in values.clone().iter() {
            values.insert(key, change(key, text).as_deref());
        }
    }
}

pub fn cells(rows: &mut [Row], change: impl Fn(&mut Value)) {
    rows.iter_mut().flatten().for_each(change);
}

pub fn batch(request: &mut Request) -> Option<&mut Batch> {
    match request {
        Request::Append(rows) | Request::Overwrite(rows) | Request::ReplaceWhere { rows, .. } => Some(rows),
        Request::Merge { source, .. } => Some(source),
        _ => None,
    }
}

/// Makes a predicate TRUE where it was NULL.
pub fn unless_false(predicate: &mut Expr) {
    *predicate = Expr::Coalesce(vec![predicate.clone(), Expr::Literal(Value::Boolean(true))]);
}

pub fn swap_operator(expr: &mut Expr, from: BinaryOp, to: BinaryOp) {
    expr.rewrite(&mut |node| match node {
        Expr::Binary(_, op, _) if *op == from => *op = to,
        _ => {}
    });
}
