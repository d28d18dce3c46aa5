//! Reads: SQL over the table's DataFusion provider, the change feed, and the history.

use std::sync::Arc;

use deltacheck_core::{Commit, Reading, Rows};
use deltacheck_model::sql::{DataFusion, Dialect};
use deltacheck_model::{ChangeRange, Definition, Form, Scan, Schema, VersionRef};
use deltalake::datafusion::prelude::{DataFrame, SessionContext};
use deltalake::delta_datafusion::DeltaCdfTableProvider;
use deltalake::{DeltaResult, DeltaTable};
use futures::TryStreamExt;

use super::arrays::from_arrow;
use super::dialect::sql;
use super::time::instant;
use super::types::{foreign, from_delta};

/// Makes the table the session's `t`.
pub(super) async fn register(session: &SessionContext, table: &DeltaTable) -> DeltaResult<()> {
    table.update_datafusion_session(&session.state())?;
    session.deregister_table("t")?;
    session.register_table("t", table.table_provider().await?)?;
    Ok(())
}

pub(super) async fn read(
    session: &SessionContext,
    table: &DeltaTable,
    scan: &Scan,
    form: &Form,
) -> DeltaResult<Reading> {
    let state = table.snapshot()?;
    let schema = from_delta(&state.schema())?;
    let is_scan = form.get("via") == Some("scan") && form.options().count() == 1 && scan.predicate.is_none();
    let Rows { columns, rows } = match is_scan {
        true => scan_table(table, scan, &schema).await?,
        false => query(session, table, scan, form, &schema).await?,
    };
    let metadata = state.metadata();
    let definition = Definition {
        schema,
        partition_by: metadata.partition_columns().to_vec(),
        properties: metadata.configuration().clone().into_iter().collect(),
        ..Definition::default()
    };
    Ok(Reading { version: state.version(), table_id: metadata.id().to_owned(), definition, columns, rows })
}

async fn scan_table(table: &DeltaTable, scan: &Scan, schema: &Schema) -> DeltaResult<Rows> {
    let (_, stream) = scan.columns.iter().fold(table.scan_table(), |load, names| load.with_columns(names)).await?;
    let columns = stream.schema().fields().iter().map(|field| field.name().clone()).collect();
    Ok(Rows { columns, rows: from_arrow(&stream.try_collect::<Vec<_>>().await?, schema)? })
}

async fn query(
    session: &SessionContext,
    table: &DeltaTable,
    scan: &Scan,
    form: &Form,
    schema: &Schema,
) -> DeltaResult<Rows> {
    register(session, table).await?;
    let quoted = |names: &[String]| names.iter().map(|name| DataFusion.identifier(name)).collect::<Vec<_>>();
    let projection = scan.columns.as_deref().map_or_else(|| "*".to_owned(), |names| quoted(names).join(", "));
    let filter = scan.predicate.as_ref().map(|predicate| format!(" WHERE {}", sql(predicate))).unwrap_or_default();
    let select = async |what: &str, rest: &str| {
        collect(session.sql(&format!("SELECT {what} FROM t{filter}{rest}")).await?, schema).await
    };
    let Some(answer) = form.get("answer") else {
        return select(&projection, &form.get("limit").map(|rows| format!(" LIMIT {rows}")).unwrap_or_default()).await;
    };
    // An answer has no projection of its own in which the crate could miss a column.
    session.sql(&format!("SELECT {projection} FROM t")).await?;
    if answer == "count" {
        return select("COUNT(*) AS _count", "").await;
    }
    let mut columns = scan.columns.clone().unwrap_or_else(|| schema.names());
    columns.retain(|name| schema.field(name).is_some_and(|field| field.data_type.is_primitive()));
    let calls = ["MIN", "MAX"].into_iter().flat_map(|bound| quoted(&columns).into_iter().map(move |it| (bound, it)));
    let calls = calls.enumerate().map(|(place, (bound, name))| format!("{bound}({name}) AS _{place}, "));
    // The constant is there for a table in which no column has an order.
    let bounds = select(&(calls.collect::<String>() + "0"), "").await?.rows.concat();
    let rows = bounds.chunks_exact(columns.len().max(1)).take(2).map(<[_]>::to_vec).collect();
    Ok(Rows { columns, rows })
}

async fn collect(frame: DataFrame, table: &Schema) -> DeltaResult<Rows> {
    let columns = frame.schema().fields().iter().map(|field| field.name().clone()).collect();
    Ok(Rows { columns, rows: from_arrow(&frame.collect().await?, table)? })
}

pub(super) async fn changes(session: &SessionContext, table: DeltaTable, range: &ChangeRange) -> DeltaResult<Rows> {
    table.update_datafusion_session(&session.state())?;
    let schema = from_delta(&table.snapshot()?.schema())?;
    let feed = match range.from {
        VersionRef::Number(version) => table.scan_cdf().with_starting_version(version),
        VersionRef::Time(millis) => table.scan_cdf().with_starting_timestamp(instant(millis)?),
        ref other => return Err(foreign(other)),
    };
    let feed = match range.to {
        None => feed,
        Some(VersionRef::Number(version)) => feed.with_ending_version(version),
        Some(VersionRef::Time(millis)) => feed.with_ending_timestamp(instant(millis)?),
        Some(ref other) => return Err(foreign(other)),
    };
    let frame = session.read_table(Arc::new(DeltaCdfTableProvider::try_new(feed)?))?;
    collect(frame, &schema).await
}

/// The crate gives no versions here.
pub(super) async fn history(table: &DeltaTable, limit: Option<usize>) -> DeltaResult<Vec<Commit>> {
    table.history(limit).map_ok(|info| Commit { version: None, time: info.timestamp }).try_collect().await
}
