//! The calls of Delta Spark and of Sail, through PySpark. Rows go through the DataFrame writer, and the rest is SQL.

use deltacheck_model::sql::{Dialect, Spark};
use deltacheck_model::{Batch, ColumnRule, Definition, Expr, Field, Request, Row, Vacuum, Value};

use super::literal::{Maps, around_path, delta_field, json, point, text, texts, tuple, value};
use crate::calls::{Point, Range, Read, Write};
use crate::delta_rs::rule_metadata;
use crate::ending::Count;
use crate::error::Result;
use crate::target::Package;
use crate::text::{given, joined, lacks};

/// Spark takes no NULL without a type where it wants a truth value.
const TYPED_NULL: &str = "CAST(NULL AS BOOLEAN)";
/// Takes the table out of Sail's catalog, and leaves its files.
const FORGET: &str = "spark.sql(\"DROP TABLE IF EXISTS t\").collect()";
const DEFAULTS: &str = "delta.feature.allowColumnDefaults";

const START_SPARK: &str = r#"settings = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false", "spark.sql.session.timeZone": "UTC"}
settings["spark.sql.extensions"] = "io.delta.sql.DeltaSparkSessionExtension"
settings["spark.sql.catalog.spark_catalog"] = "org.apache.spark.sql.delta.catalog.DeltaCatalog"
builder = SparkSession.builder.master("local[1]").config(map=settings)
jars = os.environ["SPARK_DIST_CLASSPATH"] = os.environ.get("DELTA_JARS", "")  # Without these, Maven's are used.
spark = (builder if jars else configure_spark_with_delta_pip(builder)).getOrCreate()"#;

const START_SAIL: &str = r#"server = SparkConnectServer("127.0.0.1", 0)
server.start()
spark = SparkSession.builder.remote(f"sc://127.0.0.1:{server.listening_address[1]}").getOrCreate()
spark.conf.set("spark.sql.session.timeZone", "UTC")"#;

/// Starts a session for `body`.
pub(super) fn start(package: Package, body: &str) -> String {
    let settings = [
        ("${", "spark.sql.variable.substitute", "false"),
        (" RETAIN ", "spark.databricks.delta.vacuum.retentionWindowIgnore.enabled", "false"),
        ("delta.columnMapping.maxColumnId", "spark.databricks.delta.allowArbitraryProperties.enabled", "true"),
    ];
    let needed = settings.iter().filter(|(mark, ..)| package == Package::Spark && body.contains(mark));
    let start = if package == Package::Spark { START_SPARK } else { START_SAIL };
    needed.fold(start.to_owned(), |start, (_, key, value)| format!("{start}\nspark.conf.set(\"{key}\", \"{value}\")"))
}

pub(super) fn write(package: Package, write: &Write) -> Result<String> {
    let is_sail = package == Package::Sail;
    let save = |rows: &Batch, mode: &str, filter: Option<&Expr>| -> Result<String> {
        let options = &rows.options;
        let replaces_schema = options.schema_mode == Some(deltacheck_model::SchemaMode::Overwrite);
        let partitions = Some(&write.on.partition_by).filter(|names| replaces_schema && !names.is_empty());
        let options = given([
            Some(format!("mode=\"{mode}\"")),
            filter.map(|filter| format!("replaceWhere={}", text(&condition(filter)))),
            options.schema_mode.map(|mode| format!("{mode:?}").to_lowercase() + "Schema=True"),
            partitions.map(|names| format!("partitionBy={}", texts(names))),
            options
                .transaction
                .as_ref()
                .map(|own| format!("txnAppId={}, txnVersion={}", text(&own.app_id), own.version)),
        ]);
        Ok(format!("{}.write.save(path, \"delta\", {options})", frame(rows)?))
    };
    let setting =
        |key: &str, value: &str| format!("spark.conf.set(\"spark.databricks.delta.{key}\", {})\n", text(value));
    Ok(match &write.request {
        _ if write.writer.is_some() => return lacks("PySpark", "a write from an old snapshot"),
        // The catalog would refuse the name before Sail looks at the table.
        Request::Create(definition) if is_sail && !write.is_first => format!("{FORGET}\n{}", create(definition, true)),
        Request::Create(definition) => create(definition, is_sail),
        Request::Replace(definition) if !is_sail => create(definition, false)
            .replacen("CREATE TABLE", "CREATE OR REPLACE TABLE", 1)
            .replacen("DeltaTable.create(", "DeltaTable.createOrReplace(", 1),
        Request::Append(rows) => save(rows, "append", None)?,
        Request::Overwrite(rows) => save(rows, "overwrite", None)?,
        Request::ReplaceWhere { predicate, rows } => save(rows, "overwrite", Some(predicate))?,
        Request::Merge { source, .. } if source.options.transaction.is_some() => {
            return lacks("PySpark", "a MERGE with a transaction");
        }
        Request::Merge { source, on, clauses } => {
            let evolves = if source.options.schema_mode.is_some() { " WITH SCHEMA EVOLUTION" } else { "" };
            let clauses: String = clauses.iter().map(|clause| format!(" {clause}")).collect();
            let merge =
                statement(&format!("MERGE{evolves} INTO t AS t USING source AS s ON {}{clauses}", condition(on)));
            format!("{}.createOrReplaceTempView(\"source\")\n{merge}", frame(source)?)
        }
        Request::Vacuum(options) if options.keep.is_empty() => {
            let leave = options.unchecked.then(|| setting("retentionDurationCheck.enabled", "false"));
            leave.unwrap_or_default() + &statement(&Vacuum { unchecked: false, ..options.clone() }.to_string())
        }
        Request::Restore(_) => {
            let restore =
                |to: &Point| format!("{}({})", to.choose("restoreToVersion", "restoreToTimestamp"), argument(to));
            format!("DeltaTable.forPath(spark, path).{}", joined(&write.points, restore))
        }
        Request::Checkpoint if !is_sail => {
            "spark._jvm.org.apache.spark.sql.delta.DeltaLog.forTable(spark._jsparkSession, path).checkpoint()"
                .to_owned()
        }
        Request::Convert { .. } => {
            let whole = write.request.to_operation().to_string();
            let (before, after) = whole.split_once(" t").unwrap_or_default();
            format!("spark.sql({}).collect()", around_path(&format!("{before} parquet.`"), &format!("`{after}")))
        }
        // It takes no path, and the writes since the CREATE have not reached the catalog.
        Request::Alter(_) if is_sail => format!(
            "{FORGET}\nspark.sql({}).collect()\nspark.sql({}).collect()",
            around_path("CREATE TABLE t USING delta LOCATION '", "'"),
            text(&write.request.to_operation().to_string()),
        ),
        Request::Delete { .. }
        | Request::Update { .. }
        | Request::Optimize { .. }
        | Request::Alter(_)
        | Request::Reorganize(_) => {
            let whole = write.request.to_operation().to_string();
            statement(
                &whole.strip_suffix(" WHERE NULL").map(|start| format!("{start} WHERE {TYPED_NULL}")).unwrap_or(whole),
            )
        }
        other => return lacks("PySpark", &format!("this {}", other.name())),
    })
}

pub(super) fn select(read: &Read) -> Result<String> {
    if read.writer.is_some() {
        return lacks("PySpark", "a read of an old snapshot");
    }
    let at = read.at.as_ref().map(|at| option(at, "versionAsOf", "timestampAsOf"));
    let filter = read.scan.predicate.as_ref().map(|filter| format!(".where({})", text(&condition(filter))));
    let select = |names| format!(".selectExpr({})", joined(names, |name: &String| text(&Spark.identifier(name))));
    let rest = filter.into_iter().chain(read.scan.columns.as_ref().map(select)).collect::<String>();
    Ok(format!("spark.read.load({}){rest}.toArrow()", given([Some("path, \"delta\"".to_owned()), at])))
}

pub(super) fn changes(range: &Range) -> String {
    let from = option(&range.from, "startingVersion", "startingTimestamp");
    let to = range.to.as_ref().map(|to| option(to, "endingVersion", "endingTimestamp"));
    format!("spark.read.load(path, \"delta\", readChangeFeed=True, {}).toArrow()", given([Some(from), to]))
}

pub(super) fn history() -> String {
    statement("DESCRIBE HISTORY t")
}

/// The name of a count in the result of a statement.
pub(super) fn metric(request: &Request, count: Count) -> Result<&'static str> {
    Ok(match (request, count) {
        (_, Count::FilesAdded | Count::FilesRemoved) => return lacks("PySpark", "a count of files"),
        (Request::Merge { .. }, Count::Inserted(_)) => "num_inserted_rows",
        (Request::Merge { .. }, Count::Updated(_)) => "num_updated_rows",
        (Request::Merge { .. }, Count::Deleted(_)) => "num_deleted_rows",
        _ => "num_affected_rows",
    })
}

fn create(definition: &Definition, is_sail: bool) -> String {
    let mut table = definition.clone();
    if table.rules.values().any(|rule| matches!(rule, ColumnRule::Default(_))) {
        table.properties.insert(DEFAULTS.to_owned(), "supported".to_owned());
    }
    if !is_sail && !table.rules.is_empty() {
        return with_builder(&table);
    }
    let columns = Definition { schema: table.schema.clone(), rules: table.rules.clone(), ..Definition::default() };
    let (columns, whole) = (columns.to_string(), table.to_string());
    let rest = whole[columns.len()..].replace("\n ", "");
    match is_sail {
        true => format!(
            "spark.sql({}).collect()",
            around_path(&format!("CREATE TABLE t {columns} USING delta{rest} LOCATION '"), "'")
        ),
        false => statement(&format!("CREATE TABLE t {columns} USING delta{rest}")),
    }
}

/// Delta Spark's SQL does not take every rule of a column.
fn with_builder(table: &Definition) -> String {
    let column = |field: &Field| {
        let (name, own) = (text(&field.name), text(&field.data_type.to_string()));
        let required = if field.nullable { "" } else { ", nullable=False" };
        match table.rules.get(&field.name) {
            None => format!(".addColumn({name}, {own}{required})"),
            Some(ColumnRule::Generated(expr)) => {
                format!(".addColumn({name}, {own}{required}, generatedAlwaysAs={})", text(&expr.to_string()))
            }
            Some(rule) => {
                let mut field = delta_field(field);
                field["metadata"] = rule_metadata(rule, condition);
                format!(".addColumns([StructField.fromJson({})])", json(&field))
            }
        }
    };
    let mut calls: Vec<String> = table.schema.fields.iter().map(column).collect();
    calls.extend((!table.partition_by.is_empty()).then(|| format!(".partitionedBy({})", texts(&table.partition_by))));
    let clusters: Vec<String> = table.cluster_by.iter().map(|name| Spark.identifier(name)).collect();
    calls.extend((!clusters.is_empty()).then(|| format!(".clusterBy({})", texts(&clusters))));
    calls.extend(table.properties.iter().map(|(key, value)| format!(".property({}, {})", text(key), text(value))));
    format!("DeltaTable.create(spark).location(path){}.execute()", calls.concat())
}

fn frame(batch: &Batch) -> Result<String> {
    if batch.rows.iter().flatten().any(|cell| matches!(cell, Value::Variant(_))) {
        return lacks("PySpark", "a VARIANT value");
    }
    let fields = &batch.schema.fields;
    let row = |row: &Row| tuple(row.iter().zip(fields).map(|(cell, field)| value(cell, &field.data_type, Maps::Dicts)));
    Ok(format!("spark.createDataFrame([{}], {})", joined(&batch.rows, row), text(&joined(fields, ToString::to_string))))
}

fn condition(expr: &Expr) -> String {
    let sql = expr.to_string();
    if sql == "NULL" { TYPED_NULL.to_owned() } else { sql }
}

/// Keywords are in capitals, so the first `t` of a statement is its table.
fn statement(sql: &str) -> String {
    let (before, after) = sql.split_once(" t").unwrap_or((sql, ""));
    format!("spark.sql({}).collect()", around_path(&format!("{before} delta.`"), &format!("`{after}")))
}

fn argument(at: &Point) -> String {
    point(at) + at.choose("", ".strftime(\"%Y-%m-%d %H:%M:%S.%f\")")
}

fn option(at: &Point, of_version: &str, of_time: &str) -> String {
    format!("{}={}", at.choose(of_version, of_time), argument(at))
}
