//! A Rust test, with the calls of the `deltalake` crate.

mod calls;

use deltacheck_model::calendar::{format_date, format_timestamp};
use deltacheck_model::{Row, Schema, Value};
use serde_json::Value as Json;

use crate::assemble::{comment, used_functions, used_imports};
use crate::language::{Api, COLUMNS, Condition, Language, Line};

const HELPERS: &str = include_str!("../../helpers/delta_rs.rs");
const ABOUT: &str = "\
//! Fails for as long as the bug is there.
//!
//! It needs `deltalake` with its `datafusion` feature, `serde_json`, `tempfile`, `tokio` with `macros` and
//! `rt-multi-thread`, and perhaps `chrono` and `futures`.";
const INDENT: &str = "    ";

pub(crate) struct DeltaRs;

impl Language for DeltaRs {
    fn api(&self) -> &dyn Api {
        self
    }

    fn columns(&self, columns: &Json) -> String {
        json_literal(columns)
    }

    fn rows(&self, rows: &[Row], _: &Schema) -> String {
        json_literal(&rows.iter().map(|row| row.iter().map(cell).collect::<Json>()).collect())
    }

    fn list(&self, items: Vec<String>) -> String {
        format!("&[{}]", items.join(", "))
    }

    fn helper(&self, name: &str, arguments: &[&str]) -> String {
        let is_async = HELPERS.contains(&format!("async fn {name}("));
        format!("{name}({}){}", arguments.join(", "), if is_async { ".await" } else { "" })
    }

    fn checks_files(&self) -> bool {
        false
    }

    fn program(&self, lines: &[Line]) -> String {
        // A writer may only be read, and a table's columns may change before they are used.
        let case = format!(
            "#[tokio::test(flavor = \"multi_thread\")]\n#[allow(unused_mut, unused_variables, unused_assignments)]\n\
             async fn case() {{\n{INDENT}let folder = tempfile::tempdir().unwrap();\n\
             {INDENT}let path = folder.path().to_str().unwrap();{}\n}}",
            block(lines, INDENT)
        );
        let parts: Vec<&str> = HELPERS.trim_end().split("\n\n").collect();
        let (imports, functions): (Vec<&str>, Vec<&str>) = parts.iter().partition(|part| part.starts_with("use "));
        let code = [vec![case.as_str()], used_functions(&functions, "fn ", &case)].concat().join("\n\n");
        let imports = used_imports(imports.iter().flat_map(|part| part.lines()), &code).join("\n");
        format!("{ABOUT}\n\n{imports}\n\n{code}\n")
    }
}

/// Each line comes after a line feed.
fn block(lines: &[Line], indent: &str) -> String {
    let spelled = lines.iter().map(|line| statement(line, indent));
    spelled.map(|line| format!("\n{}{line}", if line.is_empty() { "" } else { indent })).collect()
}

fn statement(line: &Line, indent: &str) -> String {
    match line {
        Line::Blank => String::new(),
        Line::Comment(text) => format!("// {}", comment(text)),
        Line::Columns(columns) => format!("let {COLUMNS} = {columns};"),
        Line::Run(call) => format!("{call}.unwrap();"),
        Line::Measured(call) => format!("let (_, metrics) = {call}.unwrap();"),
        Line::Counts(counts) => format!("expect_counts(serde_json::json!(metrics), &{counts:?});"),
        Line::Holds(helper, why) => format!("assert!({helper}, {why:?});"),
        Line::Refused(call, why) => format!("assert!({call}.is_err(), \"{{}}\", {why:?});"),
        Line::Helper(call) => format!("{call};"),
        Line::If(condition, lines) => {
            let condition = match condition {
                Condition::Fails(call) => format!("{call}.is_err()"),
                Condition::Conflicts(call) => format!("conflicts({call})"),
                Condition::Succeeds(call) => format!("{call}.is_ok()"),
                Condition::Not(helper) => format!("!{helper}"),
            };
            format!("if {condition} {{{}\n{indent}}}", block(lines, &format!("{indent}{INDENT}")))
        }
        Line::End => {
            "return println!(\"The engine took another way that is right, so the case ends here.\");".to_owned()
        }
        Line::Open(writer) => format!("let mut {writer} = open(path).await;"),
        Line::Label(label) => format!("let {label} = latest_version(path).await;"),
    }
}

/// A raw string of JSON in plain ASCII, with more `#` than anything inside it.
fn json_literal(json: &Json) -> String {
    let ascii = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ ..0x7f) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    let text: String = json.to_string().encode_utf16().map(ascii).collect();
    let longest = text.split(|letter| letter != '#').map(str::len).max().unwrap_or(0);
    if !text.contains('"') || longest > 200 {
        return format!("{text:?}");
    }
    format!("r{0}\"{text}\"{0}", "#".repeat(longest + 1))
}

/// As Arrow's JSON reader takes it. A number with a fraction is text, so that no parser on the way rounds it.
fn cell(value: &Value) -> Json {
    let key = |key: &Value| cell(key).as_str().map_or_else(|| cell(key).to_string(), str::to_owned);
    match value {
        Value::Boolean(truth) => (*truth).into(),
        Value::Int(number) => (*number).into(),
        Value::Float(number) => format!("{number:?}").into(),
        Value::Double(number) => format!("{number:?}").into(),
        Value::Decimal(number) => number.to_string().into(),
        Value::String(text) => text.as_str().into(),
        Value::Binary(bytes) => bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into(),
        Value::Date(days) => format_date(*days).into(),
        Value::Timestamp(micros) | Value::TimestampNtz(micros) => format_timestamp(*micros).into(),
        Value::Struct(parts) | Value::Array(parts) => parts.iter().map(cell).collect(),
        Value::Map(entries) => entries.iter().map(|(name, value)| (key(name), cell(value))).collect(),
        _ => Json::Null,
    }
}
