//! The forms of calls, as the `deltalake` package spells them.

use deltacheck_model::{Assignment, Batch, BinaryOp, DataType, Expr, Form, Request, Step, Value};

use super::deltalake::ENGINE;
use super::files::{COMMITS, latest_actions};
use super::literal::{Maps, arrow_fields, arrow_table, dict, text, texts, value};
use crate::calls::{Read, Write};
use crate::delta_rs::{answer, identifier, sql};
use crate::error::Result;
use crate::target::Package;
use crate::text::{given, joined, lacks};

/// The adapter's own code, so that the rows of a script are laid out just as those that failed.
const SHAPES: &str = include_str!("../../helpers/shapes.py");
const OF_ROWS: [&str; 13] = [
    "batches",
    "buffers",
    "bytes",
    "dates",
    "decimals",
    "fields",
    "integers",
    "lists",
    "nulls",
    "rows",
    "strings",
    "time_unit",
    "time_zone",
];
const OF_WRITES: [&str; 16] = [
    "address",
    "assignments",
    "bloom_filter",
    "codec",
    "create",
    "dictionary",
    "folder",
    "mode",
    "note",
    "partition_by",
    "probes",
    "repartition",
    "retries",
    "row_group",
    "source",
    "target_size",
];

/// Whether a script can make the step's call with this option.
pub(crate) fn spells(package: Package, step: &Step, option: &str, value: &str) -> bool {
    match (step.action.name(), option, value) {
        _ if !matches!(package, Package::Deltalake | Package::DeltalakePyarrow) => false,
        ("select", "via", "scan" | "parallel") | ("select", "answer", "count" | "bounds" | "estimate") => {
            package == Package::Deltalake
        }
        ("select", "via", "table" | "tuples") | ("changes", "via", "columns") => true,
        ("select" | "changes" | "history", ..) | (_, "rows", "query") => false,
        (_, "also", "comment") => true,
        (kind, "name" | "description", _) => kind != "set-properties",
        (_, "hooks", _) => value == "off",
        _ => OF_ROWS.contains(&option) || OF_WRITES.contains(&option),
    }
}

/// The definitions that `code` needs before it.
pub(super) fn helpers(code: &str) -> String {
    let is_needed = code.contains("shaped(pa.table(");
    let source = &SHAPES[SHAPES.find("import ").unwrap_or(0)..];
    if is_needed {
        format!("# `shaped` gives the same rows in other Arrow types and containers.\n{source}\n\n")
    } else {
        String::new()
    }
}

pub(super) fn address(form: &Form) -> &'static str {
    match form.get("address") {
        Some("pathlib") => "Path(path)",
        Some("url") => "Path(path).as_uri()",
        Some("slash") => "path + \"/\"",
        Some("relative") => "os.path.relpath(path)",
        _ => "path",
    }
}

pub(super) fn rows(write: &Write, batch: &Batch) -> String {
    let (form, schema) = (write.form.filtered(|option, _| OF_ROWS.contains(&option)), &write.on.schema);
    let schema = format!("pa.schema({})", arrow_fields(&schema.fields));
    let rows = if write.is_first { format!("{}.cast({schema})", arrow_table(batch)) } else { arrow_table(batch) };
    let needs_table =
        !write.is_first && batch.options.schema_mode.is_none() && form.get("nulls").or(form.get("fields")).is_some();
    match form.is_plain() {
        true => rows,
        false => format!("shaped({})", given([Some(rows), Some(dict(form.options())), needs_table.then_some(schema)])),
    }
}

/// The partition columns and the properties that a write names.
pub(super) fn layout(write: &Write, batch: &Batch) -> Option<String> {
    let (table, names) = (&write.on, batch.schema.names());
    let is_named = (write.is_first || write.form.get("partition_by").is_some()) && !table.partition_by.is_empty();
    let partitions = match write.form.get("repartition") {
        Some("first") => Some(texts(names.first())),
        Some("last") => Some(texts(names.last())),
        Some(_) => Some("[]".to_owned()),
        None => is_named.then(|| texts(&table.partition_by)),
    };
    let properties = (write.is_first && !table.properties.is_empty()).then(|| dict(&table.properties));
    keywords([("partition_by", partitions), ("configuration", properties)])
}

/// Those of its commit, its data files and its execution.
pub(super) fn arguments(write: &Write) -> Option<String> {
    let form = &write.form;
    let number = |option: &str| form.number(option).map(|number| number.to_string());
    let with = |option: &str, argument: &str| form.get(option).map(|_| argument.to_owned());
    let object = |class: &str, arguments: Option<String>| arguments.map(|arguments| format!("{class}({arguments})"));
    let transaction = write.request.rows().and_then(|rows| rows.options.transaction.as_ref());
    let commit = keywords([
        ("app_transactions", transaction.map(|own| format!("[Transaction({}, {})]", text(&own.app_id), own.version))),
        ("custom_metadata", form.get("note").map(|note| dict([("note", note)]))),
        ("max_commit_retries", number("retries")),
    ]);
    let columns = keywords([
        ("dictionary_enabled", with("dictionary", "False")),
        ("bloom_filter_properties", with("bloom_filter", "BloomFilterProperties(True, fpp=0.1, ndv=100)")),
    ]);
    let file = keywords([
        ("compression", form.get("codec").map(|codec| text(&codec.to_uppercase().replace('-', "_")))),
        ("max_row_group_size", number("row_group")),
        ("default_column_properties", object("ColumnProperties", columns)),
    ]);
    let no_hooks = "PostCommitHookProperties(create_checkpoint=False, cleanup_expired_logs=False)";
    let size = if matches!(write.request, Request::Optimize { .. }) { "target_size" } else { "target_file_size" };
    keywords([
        ("name", form.get("name").map(text)),
        ("description", form.get("description").map(text)),
        ("streamed_exec", with("source", "False")),
        (size, number("target_size")),
        ("writer_properties", object("WriterProperties", file)),
        ("commit_properties", object("CommitProperties", commit)),
        ("post_commithook_properties", with("hooks", no_hooks)),
    ])
}

/// The assignments as values, where the form asks for that and each is a literal.
pub(super) fn new_values(write: &Write, assignments: &[Assignment]) -> Option<String> {
    write.form.get("assignments")?;
    let entry = |each: &Assignment| Some(format!("{}: {}", text(&identifier(&each.column)), literal(&each.value)?));
    Some(format!("new_values={{{}}}", assignments.iter().map(entry).collect::<Option<Vec<_>>>()?.join(", ")))
}

/// Yields a table of pyarrow's. `None` for the plain call.
pub(super) fn select(read: &Read, table: &str, by_pyarrow: bool) -> Result<Option<String>> {
    let (form, scan) = (&read.form, &read.scan);
    let (columns, condition) = (scan.columns.as_ref().map(texts), scan.predicate.as_ref().map(|own| text(&sql(own))));
    let names = scan.columns.clone().unwrap_or_else(|| read.on.schema.names());
    let selected = match (form.get("answer"), form.get("via")) {
        (Some("estimate"), _) => return Ok(Some(format!("pa.table({{\"count\": [{table}.count()]}})"))),
        (Some(_), _) => answer(read).unwrap_or_default(),
        (None, Some("parallel")) => joined(&names, |name| identifier(name)),
        (None, Some("scan")) => {
            let arguments = keywords([("columns", columns), ("predicate", condition)]).unwrap_or_default();
            return Ok(Some(format!("pa.table({table}.scan({arguments}))")));
        }
        (None, Some(via)) => {
            let tuples = scan.predicate.as_ref().filter(|_| via == "tuples" || by_pyarrow).and_then(conjunctions);
            let tuples = tuples.map(|all| format!("[{}]", joined(all, |terms| format!("[{}]", terms.join(", ")))));
            if by_pyarrow && tuples.is_none() && condition.is_some() {
                return lacks(ENGINE, "this filter as tuples");
            }
            let engine = (!by_pyarrow).then(|| text("datafusion"));
            let arguments = keywords([("columns", columns), ("filters", tuples.or(condition)), ("engine", engine)]);
            return Ok(Some(format!("{table}.to_pyarrow_table({})", arguments.unwrap_or_default())));
        }
        (None, None) => return Ok(None),
    };
    let parallel = [("datafusion.execution.target_partitions", "4"), ("datafusion.execution.batch_size", "2")];
    let session = if form.get("via") == Some("parallel") { dict(parallel) } else { String::new() };
    let filter = scan.predicate.as_ref().map(|own| format!(" WHERE {}", sql(own))).unwrap_or_default();
    let query = text(&format!("SELECT {selected} FROM t{filter}"));
    Ok(Some(format!("pa.table(QueryBuilder({session}).register(\"t\", {table}).execute({query}))")))
}

/// That the last step, which has made this many commits, has followed `option`.
pub(super) fn assertion(option: &str, form: &Form, commits: usize) -> Result<String> {
    let wanted = form.get(option).unwrap_or_default();
    let of_groups = |test: String| {
        format!(
            "files = [pq.read_metadata(Path(path, unquote(action[\"add\"][\"path\"]))) for action in actions if \"add\" in action]\n\
             groups = [file.row_group(place) for file in files for place in range(file.num_row_groups)]\n\
             assert all({test} for group in groups), [group.to_dict() for group in groups]"
        )
    };
    let test = match option {
        // pyarrow has one name for both kinds of LZ4.
        "codec" => {
            of_groups(format!("group.column(0).compression == {}", text(&wanted.replace("-raw", "").to_uppercase())))
        }
        "row_group" => of_groups(format!("group.num_rows <= {}", form.number(option).unwrap_or(0))),
        "dictionary" => of_groups("not group.column(0).has_dictionary_page".to_owned()),
        "note" => format!(
            "assert any(action.get(\"commitInfo\", {{}}).get(\"note\") == {} for action in actions), actions",
            text(wanted)
        ),
        "hooks" => {
            return Ok(format!(
                "checkpoints = [commit.with_suffix(\".checkpoint.parquet\") for commit in {COMMITS}[-{commits}:]]\n\
                 assert not any(map(Path.exists, checkpoints)), \"A checkpoint follows the commit.\""
            ));
        }
        _ => return lacks(ENGINE, &format!("checking the option {option}")),
    };
    Ok(format!("{}\n{test}", latest_actions()))
}

/// Those that have a value, if any has.
fn keywords<const N: usize>(arguments: [(&str, Option<String>); N]) -> Option<String> {
    Some(given(arguments.map(|(name, value)| Some(format!("{name}={}", value?))))).filter(|all| !all.is_empty())
}

fn literal(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Literal(Value::Null | Value::Decimal(_)) => None,
        Expr::Literal(own) => Some(value(own, &DataType::Void, Maps::Pairs)),
        _ => None,
    }
}

/// A filter as an OR of ANDs of tuples, if it only compares columns with values.
fn conjunctions(filter: &Expr) -> Option<Vec<Vec<String>>> {
    let op = match filter {
        Expr::Binary(left, BinaryOp::Or, right) => return Some([conjunctions(left)?, conjunctions(right)?].concat()),
        Expr::Binary(left, BinaryOp::And, right) => {
            let (left, right) = (conjunctions(left)?, conjunctions(right)?);
            return Some(
                left.iter().flat_map(|one| right.iter().map(move |other| [&one[..], other].concat())).collect(),
            );
        }
        Expr::Binary(_, BinaryOp::NotEqual, _) => "!=",
        Expr::Binary(_, op, _) if BinaryOp::COMPARISONS.contains(op) && *op != BinaryOp::NullSafeEqual => op.symbol(),
        Expr::In { negated: true, .. } => "not in",
        Expr::In { .. } => "in",
        _ => return None,
    };
    let operands = filter.operands();
    let [Expr::Column(column), literals @ ..] = &operands[..] else { return None };
    let values = literals.iter().map(|own| literal(own)).collect::<Option<Vec<_>>>()?.join(", ");
    let values = if op.ends_with("in") { format!("[{values}]") } else { values };
    Some(vec![vec![format!("({}, \"{op}\", {values})", text(&column.name))]])
}
