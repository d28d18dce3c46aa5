//! The calls of Delta Spark, through PySpark. Rows go through the DataFrame writer, and the rest is the case's own SQL.

use deltacheck_model::sql::{Dialect, Spark};
use deltacheck_model::{Batch, Definition, Expr, Request, Vacuum};

use crate::Result;
use crate::language::{Api, Point, Read, Spelling, joined, lacks};
use crate::python::{Package, dict, given, text, texts};

const ENGINE: &str = "Delta Spark";

pub(crate) struct PySpark;

impl Package for PySpark {
    const NEEDS: &str = "It needs only delta-spark 4, pandas, pyarrow and Java, and works in a temporary folder.\n\
                         To use your own jars of Delta, put their class path in DELTA_JARS.";
    const HELPERS: &str = include_str!("../helpers/export_pyspark.py");
}

impl Api for PySpark {
    fn write(&self, spell: &Spelling<'_>, _: Option<&str>, request: &Request, _: &Definition) -> Result<String> {
        let save = |rows: &Batch, mode: &str, filter: Option<&Expr>| {
            let options = given([
                Some(format!("\"{mode}\"")),
                filter.map(|filter| format!("replaceWhere={}", text(&condition(filter)))),
                rows.options.schema_mode.map(|mode| format!("{mode:?}").to_lowercase() + "Schema=True"),
                rows.options
                    .transaction
                    .as_ref()
                    .map(|own| format!("txnAppId={}, txnVersion={}", text(&own.app_id), own.version)),
            ]);
            format!("save(path, {}, {options})", spell.batch(rows))
        };
        Ok(match request {
            Request::Create(definition) => {
                let Definition { partition_by, cluster_by, properties, .. } = definition;
                let columns = spell.definition(definition, condition);
                format!("create(path, {columns}, {}, {}, {})", texts(partition_by), texts(cluster_by), dict(properties))
            }
            Request::Append(rows) => save(rows, "append", None),
            Request::Overwrite(rows) => save(rows, "overwrite", None),
            Request::ReplaceWhere { predicate, rows } => save(rows, "overwrite", Some(predicate)),
            Request::Merge { source, on, clauses } => {
                let evolves = if source.options.schema_mode.is_some() { " WITH SCHEMA EVOLUTION" } else { "" };
                let clauses: String = clauses.iter().map(|clause| format!(" {clause}")).collect();
                let statement =
                    format!("MERGE{evolves} INTO {{t}} AS t USING source AS s ON {}{clauses}", condition(on));
                let settings = source.options.transaction.iter().flat_map(|own| {
                    [("write.txnAppId", own.app_id.clone()), ("write.txnVersion", own.version.to_string())]
                });
                format!("sql(path, {}, {}, {})", text(&statement), dict(settings), spell.batch(source))
            }
            Request::Vacuum(options) if options.keep.is_empty() => {
                let statement = on_table(&Vacuum { unchecked: false, ..options.clone() }.to_string());
                let settings = options.unchecked.then_some(("retentionDurationCheck.enabled", "false"));
                format!("sql(path, {statement}, {})", dict(settings))
            }
            Request::Restore(to) => {
                let point = Point::of(to);
                let (method, to) = point.named("restoreToVersion", "restoreToTimestamp");
                format!("DeltaTable.forPath(spark(), path).{method}({})", argument(&point, to))
            }
            Request::Checkpoint => "on_log(path, \"checkpoint\")".to_owned(),
            Request::CleanLog => "on_log(path, \"cleanUpExpiredLogs\")".to_owned(),
            Request::Delete { .. } | Request::Update { .. } | Request::Optimize { .. } | Request::Alter(_) => {
                let statement = request.to_operation().to_string();
                let bare = statement.strip_suffix(" WHERE NULL").map(|start| format!("{start} WHERE {TYPED_NULL}"));
                format!("sql(path, {})", on_table(&bare.unwrap_or(statement)))
            }
            other => return lacks(ENGINE, &format!("this {}", other.name())),
        })
    }

    fn reads(&self, _: &Spelling<'_>, read: &Read<'_>) -> Vec<String> {
        let at = read.at.as_ref().map(|point| option(point, "versionAsOf", "timestampAsOf"));
        let filter = read.scan.predicate.as_ref().map(|filter| format!(".where({})", text(&condition(filter))));
        let select = |names| format!(".selectExpr({})", joined(names, |name: &String| text(&Spark.identifier(name))));
        let rest = filter.into_iter().chain(read.scan.columns.as_ref().map(select)).collect::<String>();
        vec![format!("rows_of(load({}){rest})", given([Some("path".to_owned()), at]))]
    }

    fn changes(&self, from: Point, to: Option<Point>) -> String {
        let from = option(&from, "startingVersion", "startingTimestamp");
        let to = to.map(|to| option(&to, "endingVersion", "endingTimestamp"));
        format!("rows_of(load(path, readChangeFeed=True, {}))", given([Some(from), to]))
    }

    fn is_delta_rs(&self) -> bool {
        false
    }
}

/// Spark takes no NULL without a type where it wants a truth value.
const TYPED_NULL: &str = "CAST(NULL AS BOOLEAN)";

fn condition(expr: &Expr) -> String {
    let sql = expr.to_string();
    if sql == "NULL" { TYPED_NULL.to_owned() } else { sql }
}

/// Keywords are in capitals, so the first `t` of a statement is its table.
fn on_table(statement: &str) -> String {
    text(&statement.replacen(" t", " {t}", 1))
}

fn argument(point: &Point, expression: &str) -> String {
    match point {
        Point::Version(_) => expression.to_owned(),
        Point::Time(_) => format!("{expression}.strftime(\"%Y-%m-%d %H:%M:%S.%f\")"),
    }
}

fn option(point: &Point, of_version: &str, of_time: &str) -> String {
    let (name, expression) = point.named(of_version, of_time);
    format!("{name}={}", argument(point, expression))
}
