//! A Rust test for the `deltalake` crate: its imports, its table, its steps and its assertion.

mod calls;
mod data;
mod forms;

use deltacheck_model::{Call as StoreCall, DataType, Field, Request, Row, Schema, StoreFault, Table, Value};

use crate::bug::TableFile;
use crate::calls::{Call, Move, Read, Write};
use crate::delta_rs::{answer, identifier, metric, query};
use crate::ending::{Check, Count, Ending, Rows, column_with_nan, stored_columns};
use crate::error::{ExportError, Result};
use crate::plan::Plan;
use crate::text::{FOLDER, indented, joined, used, with_value};
use calls::{BUILDER, FRESH, commit_file};
pub(crate) use forms::spells;

const INTERRUPTING_STORE: &str = include_str!("../../helpers/interrupting_store.rs");
const ANY_ERROR: &str = "Box<dyn std::error::Error>";

const IMPORTS: [(&str, &str); 47] = [
    ("fs::", "std::fs"),
    ("Arc::", "std::sync::Arc"),
    ("sleep(", "std::thread::sleep"),
    ("Duration::", "std::time::Duration"),
    ("UNIX_EPOCH", "std::time::UNIX_EPOCH"),
    ("DateTime::", "chrono::DateTime"),
    ("TimeDelta::", "chrono::TimeDelta"),
    ("RecordBatch::", "deltalake::arrow::array::RecordBatch"),
    ("record_batch!", "deltalake::arrow::array::record_batch"),
    // The macro names that crate.
    ("record_batch!", "deltalake::arrow::datatypes::self as arrow_schema"),
    ("Arrow::", "deltalake::arrow::datatypes::DataType as Arrow"),
    ("Field::", "deltalake::arrow::datatypes::Field"),
    ("Schema::", "deltalake::arrow::datatypes::Schema"),
    ("TimeUnit::", "deltalake::arrow::datatypes::TimeUnit"),
    ("ArrayWriter::", "deltalake::arrow::json::ArrayWriter"),
    ("ReaderBuilder::", "deltalake::arrow::json::ReaderBuilder"),
    ("Column::", "deltalake::datafusion::common::Column"),
    ("batches_to_sort_string(", "deltalake::datafusion::common::test_util::batches_to_sort_string"),
    ("collect(stream)", "deltalake::datafusion::physical_plan::common::collect"),
    ("DeltaCdfTableProvider::", "deltalake::delta_datafusion::DeltaCdfTableProvider"),
    ("DeltaSessionContext::", "deltalake::delta_datafusion::DeltaSessionContext"),
    ("create_session(", "deltalake::delta_datafusion::create_session"),
    ("CommitProperties::", "deltalake::kernel::transaction::CommitProperties"),
    ("TransactionError::", "deltalake::kernel::transaction::TransactionError"),
    ("ConvertToDeltaBuilder::", "deltalake::operations::convert_to_delta::ConvertToDeltaBuilder"),
    ("OptimizeType::", "deltalake::operations::optimize::OptimizeType"),
    ("VacuumMode::", "deltalake::operations::vacuum::VacuumMode"),
    ("SchemaMode::", "deltalake::operations::write::SchemaMode"),
    ("ParquetRecordBatchReaderBuilder::", "deltalake::parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder"),
    ("Compression::", "deltalake::parquet::basic::Compression"),
    ("WriterProperties::", "deltalake::parquet::file::properties::WriterProperties"),
    ("JsonWriter::", "deltalake::writer::JsonWriter"),
    ("RecordBatchWriter::", "deltalake::writer::RecordBatchWriter"),
    ("writer.flush_and_commit(", "deltalake::writer::DeltaWriter"),
    ("SaveMode::", "deltalake::protocol::SaveMode"),
    ("ArrayType::", "deltalake::ArrayType"),
    ("DataType::", "deltalake::DataType"),
    ("DeltaTableBuilder::", "deltalake::DeltaTableBuilder"),
    ("DeltaTableError::", "deltalake::DeltaTableError"),
    ("FilterValue::", "deltalake::FilterValue"),
    ("MapType::", "deltalake::MapType"),
    ("StructField::", "deltalake::StructField"),
    ("StructType::", "deltalake::StructType"),
    ("checkpoints::", "deltalake::checkpoints"),
    ("open_table(", "deltalake::open_table"),
    ("TableFeatures::", "deltalake::kernel::TableFeatures"),
    ("Transaction::", "deltalake::kernel::Transaction"),
];

pub(crate) fn step(step: &Move) -> Result<String> {
    Ok(match step {
        Move::Open(writer) => format!("let {writer} = {FRESH};"),
        Move::Label(version) => format!("let {version} = {FRESH}.version().unwrap();"),
        Move::Pause => "sleep(Duration::from_millis(20));".to_owned(),
        Move::Write(write) => with_value(&calls::write(write, None)?, |call| {
            match write.writer.as_ref().zip(calls::table_in(&write.request)).filter(|_| write.is_kept) {
                Some((writer, place)) => format!("let {writer} = {call}?{place};"),
                None => format!("{call}?;"),
            }
        }),
        Move::Refused(write) => attempt("_", &(calls::write(write, None)? + "?")),
    })
}

/// Binds the result of some code, any part of which may fail.
fn attempt(name: &str, code: &str) -> String {
    format!("let {name}: Result<(), {ANY_ERROR}> = async {{\n{}\n}}\n.await;", indented(&format!("{code};\nOk(())")))
}

fn call(call: &Call, builder: Option<&str>) -> Result<String> {
    Ok(match call {
        Call::Write(write) => calls::write(write, builder)? + "?",
        Call::Select(read) => calls::select(read, &answering(read)),
        Call::Changes(range) => calls::changes(range, "SELECT * FROM t"),
        Call::History => {
            format!("let table = {FRESH};\nfutures::TryStreamExt::try_collect::<Vec<_>>(table.history(None)).await?")
        }
    })
}

pub(crate) fn ending(plan: &Plan) -> Result<String> {
    let store = interrupting_store(plan)?;
    let builder = store.as_ref().map(|_| format!("{BUILDER}.with_storage_backend(Arc::new(store), url.clone())"));
    let builder = builder.as_deref();
    let write = |write: &Write| calls::write(write, builder);
    let code = match &plan.ending {
        Ending::Succeeds(own) => call(own, builder)? + "; // This must not fail.",
        Ending::Refused(own, why) => {
            let why = why.replace('{', "{{").replace('}', "}}");
            format!("{}\nassert!(result.is_err(), {why:?});", attempt("result", &call(own, builder)?))
        }
        Ending::Then(None, check) => assertion(check)?,
        Ending::Then(Some(own), check) => format!("{}?;\n{}", write(own)?, assertion(check)?),
        Ending::Either { write: own, only_conflict, read, done, failed } => {
            let error = match only_conflict {
                true => "Err(DeltaTableError::Transaction { source: TransactionError::CommitConflict(_) })",
                false => "Err(_)",
            };
            let other = if *only_conflict { "\n    Err(error) => return Err(error.into())," } else { "" };
            let outcome = with_value(&write(own)?, |call| {
                format!("let is_done = match {call} {{\n    Ok(_) => true,\n    {error} => false,{other}\n}};")
            });
            let ((before, done), (more, failed)) = (shown("done", done), shown("failed", failed));
            let read =
                with_value(&calls::select(read, "SELECT * FROM t"), |rows| format!("let rows = {};", as_text(rows)));
            format!(
                "{outcome}\n{read}\n{before}{more}let allowed = if is_done {{ vec![{done}] }} else {{ vec![{failed}] }};\n\
                 assert!(allowed.contains(&rows), \"{{rows}}\");"
            )
        }
        Ending::ErrorChangesNothing(own) => format!(
            "let log_files = || fs::read_dir(folder.path().join(\"_delta_log\")).map_or(0, Iterator::count);\n\
             let before = log_files();\n{}",
            with_value(&write(own)?, |call| format!(
                "if let Err(error) = {call} {{\n    assert_eq!(log_files(), before, \"The log has changed, despite: {{error}}\");\n}}"
            )),
        ),
        Ending::NoPanic(own) => format!(
            "let (sender, panics) = std::sync::mpsc::channel();\n\
             std::panic::set_hook(Box::new(move |panic| drop(sender.send(panic.to_string()))));\n{}\n\
             let panic = panics.recv_timeout(Duration::from_secs(1));\ndrop(std::panic::take_hook());\n\
             assert!(panic.is_err(), \"A task panics: {{panic:?}}\");",
            with_value(&write(own)?, |call| format!("let _ = {call};")),
        ),
        Ending::Reports(own, count) => {
            let of_actions = |kind: &str| format!("{}.matches(\"{{\\\"{kind}\\\":\").count()", latest_commit());
            let number = match count {
                Count::Deleted(rows) if matches!(own.request, Request::Delete { .. }) => format!("Some({rows})"),
                Count::Inserted(rows) | Count::Updated(rows) | Count::Deleted(rows) => rows.to_string(),
                Count::FilesAdded => of_actions("add"),
                Count::FilesRemoved => of_actions("remove"),
            };
            let call = with_value(&write(own)?, |call| format!("let (_, metrics) = {call}?;"));
            format!("{call}\nassert_eq!(metrics.{}, {number});", metric(&own.request, *count)?)
        }
    };
    Ok(store.unwrap_or_default() + &code)
}

/// Sets `store`, for the last write of a race.
fn interrupting_store(plan: &Plan) -> Result<Option<String>> {
    let Some((interruption, meanwhile)) = &plan.interruption else { return Ok(None) };
    let mut lines = meanwhile.iter().map(step).collect::<Result<Vec<_>>>()?;
    let own_url = if lines.is_empty() { "" } else { "let url = url.clone();\n" };
    lines.push(match interruption.fault {
        Some(_) => "Err(DeltaTableError::generic(\"the store fails\"))".to_owned(),
        None => "Ok(())".to_owned(),
    });
    let future = format!("{own_url}Box::pin(async move {{\n{}\n}})", indented(&lines.join("\n")));
    Ok(Some(format!(
        "let meanwhile: futures::future::BoxFuture<'static, _> = {{\n{}\n}};\n\
         let (files, meanwhile) = (Default::default(), Some(meanwhile).into());\n\
         let store = interrupting::Store {{ files, ending: {:?}, meanwhile, takes_effect: {} }};\n",
        indented(&future),
        if interruption.at == StoreCall::WriteCommit { ".json" } else { ".parquet" },
        interruption.fault == Some(StoreFault::LostReply),
    )))
}

fn answering(read: &Read) -> String {
    let rows = query(&read.scan);
    answer(read).map_or(rows.clone(), |answer| format!("SELECT * FROM (SELECT {answer} FROM ({rows}))"))
}

fn latest_commit() -> String {
    format!("fs::read_to_string({})?", commit_file(&format!("{FRESH}.version().unwrap()")))
}

/// An empty result has no one text, since it may or may not have a batch.
fn as_text(batches: &str) -> String {
    format!("batches_to_sort_string(&{batches}.into_iter().filter(|batch| batch.num_rows() > 0).collect::<Vec<_>>())")
}

/// Statements that make each of the choices, and a list of their texts.
fn shown(name: &str, rows: &Rows) -> (String, String) {
    let (mut statements, mut texts) = (String::new(), Vec::new());
    // A column that is NOT NULL prints as any other.
    let loose = Schema::new(
        rows.schema.fields.iter().map(|own| Field::nullable(&own.name, own.data_type.loosened())).collect(),
    );
    for (place, choice) in rows.choices.iter().enumerate() {
        let mut name = if rows.choices.len() == 1 { name.to_owned() } else { format!("{name}_{place}") };
        if choice.is_empty() {
            name.clear();
        } else {
            statements += &with_value(&data::batch(choice, &loose), |batch| format!("let {name} = {batch};\n"));
        }
        texts.push(format!("batches_to_sort_string(&[{name}])"));
    }
    (statements, texts.join(", "))
}

/// `read` yields batches.
fn compare(read: &str, rows: &Rows) -> String {
    let (statements, texts) = shown("expected", rows);
    let read = with_value(read, |batches| match &rows.choices[..] {
        [_] => format!("let rows = {batches};"),
        _ => format!("let rows = {};", as_text(batches)),
    });
    let test = match &rows.choices[..] {
        [only] if only.is_empty() => {
            "assert!(rows.iter().all(|batch| batch.num_rows() == 0), \"{}\", batches_to_sort_string(&rows));".to_owned()
        }
        [_] => format!("assert_eq!(batches_to_sort_string(&rows), {texts});"),
        _ => format!("assert!([{texts}].contains(&rows), \"{{rows}}\");"),
    };
    format!("{read}\n{statements}{test}")
}

fn assertion(check: &Check) -> Result<String> {
    let names = |fields: &[Field]| joined(fields, |field| identifier(&field.name));
    Ok(match check {
        Check::Rows(read, rows) => {
            let (rows, nulls) = with_nulls_told(rows);
            let query = answering(read).replacen(" FROM ", &format!("{nulls} FROM "), 1);
            compare(&calls::select(read, &query), &rows)
        }
        Check::Readable(all) => all
            .iter()
            .map(|own| Ok(call(own, None)? + "; // This must not fail."))
            .collect::<Result<Vec<_>>>()?
            .join("\n"),
        Check::Balance(range, rows) => {
            let columns = names(&rows.schema.fields[..rows.schema.fields.len() - 1]);
            let sign = "CASE WHEN _change_type IN ('insert', 'update_postimage') THEN 1 ELSE -1 END";
            let query =
                format!("SELECT {columns}, sum({sign}) AS _balance FROM t GROUP BY {columns} HAVING _balance <> 0");
            compare(&calls::changes(range, &query), rows)
        }
        Check::Images(range, rows) => {
            let query = format!("SELECT {} FROM t WHERE _change_type LIKE 'update%'", names(&rows.schema.fields));
            compare(&calls::changes(range, &query), rows)
        }
        Check::Commits(count) => with_value(&call(&Call::History, None)?, |history| {
            format!("let history = {history};\nassert!(history.len() >= {count}, \"{{history:?}}\");")
        }),
        Check::Files(rule, table) => of_files(rule, table)
            .ok_or_else(|| ExportError(format!("a Rust test has no assertion for the rule {rule} on this table")))?,
        Check::Follows(option, ..) => return Err(ExportError(format!("a Rust test has no assertion for {option}"))),
    })
}

/// NULL and an empty value print alike. Where either is expected, the query gets a column that tells them apart.
fn with_nulls_told(rows: &Rows) -> (Rows, String) {
    let (mut told, mut columns) = (Rows { schema: rows.schema.clone(), choices: rows.choices.clone() }, String::new());
    for (place, field) in rows.schema.fields.iter().enumerate() {
        let is_blank = |row: &Row| row[place].is_null() || row[place].is_empty_text();
        if matches!(field.data_type, DataType::String | DataType::Binary) && rows.choices.iter().flatten().any(is_blank)
        {
            let name = format!("{} is null", field.name);
            columns += &format!(", {} IS NULL AS {}", identifier(&field.name), identifier(&name));
            told.schema.fields.push(Field::nullable(name, DataType::Boolean));
            told.choices.iter_mut().flatten().for_each(|row| row.push(Value::Boolean(row[place].is_null())));
        }
    }
    (told, columns)
}

fn of_files(rule: &str, table: &Table) -> Option<String> {
    let for_each = |kind: &str, body: String| {
        let action = format!(
            "let action: serde_json::Value = serde_json::from_str(line)?;\nlet Some({kind}) = action.get(\"{kind}\") else {{ continue }};"
        );
        format!("for line in {}.lines() {{\n{}\n}}", latest_commit(), indented(&format!("{action}\n{body}")))
    };
    Some(match rule {
        "table-id" => format!(
            "let (first, latest) = ({BUILDER}.with_version(0).load().await?, {FRESH});\n\
             assert_eq!(latest.snapshot()?.metadata().id(), first.snapshot()?.metadata().id(), \"The table's id changes\");"
        ),
        "schema" | "nullability" | "column-order" | "widening.supported-changes" | "widening.enabled" => format!(
            "let schema = {FRESH}.snapshot()?.schema();\n\
             let columns: Vec<_> = schema.fields().map(|it| (it.name().as_str(), it.data_type().clone(), it.is_nullable())).collect();\n\
             assert_eq!(columns, [{}]);",
            joined(&table.definition.schema.fields, |it| format!(
                "({:?}, {}, {})",
                it.name,
                data::delta_type(&it.data_type),
                it.nullable
            )),
        ),
        "stats.maximum-covers-nan" => for_each(
            "add",
            format!(
                "let stats: serde_json::Value = serde_json::from_str(add[\"stats\"].as_str().unwrap())?;\n\
             assert!(!stats[\"maxValues\"][{:?}].is_number(), \"{{stats}}\");",
                column_with_nan(table)?.name,
            ),
        ),
        "stats.bounds-tight" => {
            let name = &stored_columns(table, |own| *own == DataType::String).first()?.name;
            let place = table.definition.schema.index_of(name)?;
            let text = |row: &Row| if let Value::String(text) = &row[place] { Some(format!("{text:?}")) } else { None };
            let values = table.rows.iter().filter_map(text).collect::<Vec<_>>().join(", ");
            let code = format!(
                "let stats: serde_json::Value = serde_json::from_str(add[\"stats\"].as_str().unwrap())?;\n\
                 let is_held = [{values}].iter().any(|value: &&str| stats[\"maxValues\"][{name:?}] == *value);\n\
                 assert!(is_held || stats[\"tightBounds\"] == false, \"{{stats}}\");"
            );
            for_each("add", code)
        }
        "file.remove-same-spelling" => {
            let latest = format!("{FRESH}.version().unwrap()");
            let earlier = format!("let mut earlier = String::new();\nfor version in 0..{latest} {{");
            let read = format!("    earlier += &fs::read_to_string({})?;\n}}", commit_file("version"));
            let test = "assert!(earlier.contains(&remove[\"path\"].to_string()), \"No add has the path of {remove}\");";
            format!("{earlier}\n{read}\n{}", for_each("remove", test.to_owned()))
        }
        "data.column-types" => {
            let columns = Some(stored_columns(table, DataType::is_numeric)).filter(|columns| !columns.is_empty())?;
            for_each(
                "add",
                format!(
                    "let file = fs::File::open(folder.path().join(add[\"path\"].as_str().unwrap()))?;\n\
                 let schema = ParquetRecordBatchReaderBuilder::try_new(file)?.schema().clone();\n\
                 assert_eq!([{}], [{}]);",
                    joined(&columns, |it| format!("schema.field_with_name({:?})?.data_type()", it.name)),
                    joined(&columns, |it| format!("&{}", data::arrow_type(&it.data_type))),
                ),
            )
        }
        _ => return None,
    })
}

pub(crate) fn program(title: &str, plan: &Plan, table: Option<&[TableFile]>, body: &str) -> String {
    let start =
        "let folder = tempfile::tempdir()?;\nlet url = deltalake::ensure_table_uri(folder.path().to_string_lossy())?;";
    let table = table.map(|files| lay_out(files, plan.is_dated) + "\n").unwrap_or_default();
    let imports = grouped(used(&IMPORTS, &format!("{table}{body}")));
    let store = if plan.interruption.is_some() { format!("\n{INTERRUPTING_STORE}") } else { String::new() };
    format!(
        "// {title}\n{imports}\n\n#[tokio::test(flavor = \"multi_thread\")]\nasync fn repro() -> Result<(), {ANY_ERROR}> {{\n{}\n}}\n{store}",
        indented(&format!("{start}\n{table}{body}\nOk(())")),
    )
}

/// One `use` for the names of each module, which come in a row.
fn grouped(paths: Vec<&str>) -> String {
    let paths: Vec<(&str, &str)> = paths.into_iter().filter_map(|path| path.rsplit_once("::")).collect();
    let line = |names: &[(&str, &str)]| match names {
        [(module, name)] => format!("use {};", format!("{module}::{name}").replace("::self as", " as")),
        _ => format!("use {}::{{{}}};", names[0].0, joined(names, |(_, name)| (*name).to_owned())),
    };
    paths.chunk_by(|one, other| one.0 == other.0).map(line).collect::<Vec<_>>().join("\n")
}

fn lay_out(files: &[TableFile], is_dated: bool) -> String {
    let entry = |file: &TableFile| {
        let text = match file.plain_text() {
            Some(text) if !text.contains('\n') || file.name.ends_with(".json") => data::raw(text.trim_end()),
            _ if file.names_its_folder() => format!("{:?}", String::from_utf8_lossy(&file.bytes)),
            _ => String::new(),
        };
        let content = match (text.is_empty(), file.names_its_folder()) {
            (true, _) => format!("&b\"{}\"[..]", file.bytes.escape_ascii()),
            (false, true) => format!("{text}.replace(\"file://{FOLDER}/\", url.as_str()).as_bytes()"),
            (false, false) => format!("{text}.as_bytes()"),
        };
        let time = if is_dated { format!(", {}", file.modified) } else { String::new() };
        format!("    ({:?}, {content}{time}),\n", file.name)
    };
    let set_time =
        "\n    fs::File::options().write(true).open(&file)?.set_modified(UNIX_EPOCH + Duration::from_millis(millis))?;";
    let (time, set_time) = if is_dated { (", millis", set_time) } else { ("", "") };
    format!(
        "// The table, as the steps so far have left it.\nfor (name, content{time}) in [\n{}] {{\n    \
         let file = folder.path().join(name);\n    fs::create_dir_all(file.parent().unwrap())?;\n    \
         fs::write(&file, content)?;{set_time}\n}}",
        files.iter().map(entry).collect::<String>(),
    )
}
