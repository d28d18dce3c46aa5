//! Python, which the scripts for `deltalake` and for PySpark have in common.

use deltacheck_model::calendar::{format_date, format_timestamp};
use deltacheck_model::{DataType, Row, Schema, Value};
use serde_json::Value as Json;

use crate::assemble::{comment, used_functions, used_imports};
use crate::language::{Api, COLUMNS, Condition, Language, Line, joined};

const COMMON: &str = include_str!("../helpers/export_common.py");
const INDENT: &str = "    ";

pub(crate) trait Package: Api {
    /// What the script needs, as a sentence.
    const NEEDS: &str;
    const HELPERS: &str;
}

pub(crate) struct Python<P>(pub P);

impl<P: Package> Language for Python<P> {
    fn api(&self) -> &dyn Api {
        &self.0
    }

    fn columns(&self, columns: &Json) -> String {
        let column = |column: &Json| format!("({})", joined(column.as_array().into_iter().flatten(), json));
        format!("[{}]", joined(columns.as_array().into_iter().flatten(), column))
    }

    fn rows(&self, rows: &[Row], schema: &Schema) -> String {
        let cells = |row: &Row| joined(row.iter().zip(&schema.fields), |(cell, field)| value(cell, &field.data_type));
        format!("[{}]", joined(rows, |row| format!("({}{})", cells(row), if row.len() == 1 { "," } else { "" })))
    }

    fn list(&self, items: Vec<String>) -> String {
        items.join(", ")
    }

    fn helper(&self, name: &str, arguments: &[&str]) -> String {
        format!("{name}({})", arguments.join(", ").trim_end_matches(", "))
    }

    fn checks_files(&self) -> bool {
        true
    }

    fn program(&self, lines: &[Line]) -> String {
        let case = format!("def case(path: str) -> None:{}", block(lines, INDENT));
        let end = "if __name__ == \"__main__\":\n    main(case)\n";
        // The first part of each file is its imports.
        let (mut imports, mut functions): (Vec<&str>, Vec<&str>) = Default::default();
        for mut parts in [P::HELPERS, COMMON].map(|file| file.trim_end().split("\n\n\n")) {
            imports.extend(parts.next().unwrap_or_default().lines().filter(|line| is_outside_import(line)));
            functions.extend(parts);
        }
        let functions = used_functions(&functions, "def ", &format!("{case}\n{end}")).join("\n\n\n");
        imports.sort_by_key(|line| (line.starts_with("from"), *line));
        imports.dedup();
        let imports = used_imports(imports.into_iter(), &format!("{case}\n{functions}")).join("\n");
        let about = format!("Fails with an AssertionError for as long as the bug is there.\n\n{}", P::NEEDS);
        format!("\"\"\"{about}\n\"\"\"\n\n{imports}\n\n\n{case}\n\n\n{functions}\n\n\n{end}")
    }
}

fn is_outside_import(line: &str) -> bool {
    (line.starts_with("import ") || line.starts_with("from ")) && !line.contains("export_common")
}

/// Each line comes after a line feed.
fn block(lines: &[Line], indent: &str) -> String {
    let first = lines.iter().position(|line| !matches!(line, Line::Blank)).unwrap_or(0);
    let spelled = lines[first..].iter().map(|line| statement(line, indent));
    spelled.map(|line| format!("\n{}{line}", if line.is_empty() { "" } else { indent })).collect()
}

fn statement(line: &Line, indent: &str) -> String {
    match line {
        Line::Blank => String::new(),
        Line::Comment(text) => format!("# {}", comment(text)),
        Line::Columns(columns) => format!("{COLUMNS} = {columns}"),
        Line::Run(call) | Line::Helper(call) => call.clone(),
        Line::Measured(call) => format!("metrics = {call}"),
        Line::Counts(counts) => {
            format!("expect_counts(metrics, {})", joined(counts, |(name, count)| format!("{name}={count}")))
        }
        Line::Holds(helper, why) => format!("assert {helper}, {}", text(why)),
        Line::Refused(call, why) => format!("assert fails(lambda: {call}), {}", text(why)),
        Line::If(condition, lines) => {
            let condition = match condition {
                Condition::Fails(call) => format!("fails(lambda: {call})"),
                Condition::Conflicts(call) => format!("fails(lambda: {call}, only=CommitFailedError)"),
                Condition::Succeeds(call) => format!("not fails(lambda: {call})"),
                Condition::Not(helper) => format!("not {helper}"),
            };
            format!("if {condition}:{}", block(lines, &format!("{indent}{INDENT}")))
        }
        Line::End => "return print(\"The engine took another way that is right, so the case ends here.\")".to_owned(),
        Line::Open(writer) => format!("{writer} = DeltaTable(path)"),
        Line::Label(label) => format!("{label} = latest_version(path)"),
    }
}

/// A string literal in plain ASCII, which no editor or mail program changes.
pub(crate) fn text(text: &str) -> String {
    let quote = if text.contains('"') && !text.contains('\'') { '\'' } else { '"' };
    let escaped = |letter: char| match (letter, u32::from(letter)) {
        _ if letter == quote || letter == '\\' => format!("\\{letter}"),
        (' '..='~', _) => letter.to_string(),
        (_, code @ ..=0xffff) => format!("\\u{code:04x}"),
        (_, code) => format!("\\U{code:08x}"),
    };
    format!("{quote}{}{quote}", text.chars().map(escaped).collect::<String>())
}

pub(crate) fn texts<'a>(each: impl IntoIterator<Item = &'a String>) -> String {
    format!("[{}]", joined(each, |each| text(each)))
}

pub(crate) fn dict<K: AsRef<str>, V: AsRef<str>>(pairs: impl IntoIterator<Item = (K, V)>) -> String {
    format!("{{{}}}", joined(pairs, |(key, value)| format!("{}: {}", text(key.as_ref()), text(value.as_ref()))))
}

/// The arguments that are there, as a list.
pub(crate) fn given<const N: usize>(arguments: [Option<String>; N]) -> String {
    joined(arguments.into_iter().flatten(), |argument| argument)
}

fn json(value: &Json) -> String {
    match value {
        Json::Bool(true) => "True".to_owned(),
        Json::Bool(false) => "False".to_owned(),
        Json::String(string) => text(string),
        Json::Array(items) => format!("[{}]", joined(items, json)),
        Json::Object(fields) => {
            format!("{{{}}}", joined(fields, |(key, value)| format!("{}: {}", text(key), json(value))))
        }
        Json::Number(number) => number.to_string(),
        Json::Null => "None".to_owned(),
    }
}

pub(crate) fn value(cell: &Value, data_type: &DataType) -> String {
    let parts = data_type.parts();
    let part = |place: usize, cell: &Value| value(cell, parts.get(place).unwrap_or(&data_type));
    let timestamp = |micros: i64, zone: &str| {
        // Python before 3.11 takes a fraction of only three or six digits.
        let whole = format_timestamp(micros - micros.rem_euclid(1_000_000));
        format!("datetime.fromisoformat(\"{whole}.{:06}{zone}\")", micros.rem_euclid(1_000_000))
    };
    match (cell, data_type) {
        (Value::Boolean(truth), _) => json(&(*truth).into()),
        (Value::Int(number), _) => number.to_string(),
        (Value::Float(number), _) => floating(&format!("{number:?}")),
        (Value::Double(number), _) => floating(&format!("{number:?}")),
        (Value::Decimal(number), _) => format!("Decimal(\"{number}\")"),
        (Value::String(string), _) => text(string),
        (Value::Binary(bytes), _) => format!("b\"{}\"", bytes.escape_ascii()),
        (Value::Date(days), _) => format!("date.fromisoformat(\"{}\")", format_date(*days)),
        (Value::Timestamp(micros), _) => timestamp(*micros, "+00:00"),
        (Value::TimestampNtz(micros), _) => timestamp(*micros, ""),
        (Value::Struct(cells), DataType::Struct(fields)) => {
            let entry =
                |(place, cell): (usize, &Value)| format!("{}: {}", text(&fields[place].name), part(place, cell));
            format!("{{{}}}", joined(cells.iter().enumerate(), entry))
        }
        (Value::Array(items), _) => format!("[{}]", joined(items, |item| part(0, item))),
        (Value::Map(entries), _) => {
            format!("[{}]", joined(entries, |(key, value)| format!("({}, {})", part(0, key), part(1, value))))
        }
        _ => "None".to_owned(),
    }
}

fn floating(digits: &str) -> String {
    if ["NaN", "inf", "-inf"].contains(&digits) { format!("float(\"{digits}\")") } else { digits.to_owned() }
}
