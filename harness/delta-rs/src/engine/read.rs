//! Reads, as SQL over the table's DataFusion provider.

use deltacheck_core::Reading;
use deltacheck_model::sql::Dialect;
use deltacheck_model::{Definition, Scan};
use deltalake::datafusion::prelude::SessionContext;
use deltalake::{DeltaResult, DeltaTable};

use super::arrays::from_arrow;
use super::dialect::{DataFusion, sql};
use super::types::from_delta;

pub(super) async fn read(session: &SessionContext, table: &DeltaTable, scan: &Scan) -> DeltaResult<Reading> {
    table.update_datafusion_session(&session.state())?;
    session.deregister_table("t")?;
    session.register_table("t", table.table_provider().await?)?;
    let quoted =
        |names: &Vec<String>| names.iter().map(|name| DataFusion.identifier(name)).collect::<Vec<_>>().join(", ");
    let projection = scan.columns.as_ref().map_or_else(|| "*".to_owned(), quoted);
    let filter = scan.predicate.as_ref().map(|predicate| format!(" WHERE {}", sql(predicate))).unwrap_or_default();
    let frame = session.sql(&format!("SELECT {projection} FROM t{filter}")).await?;
    let columns = frame.schema().fields().iter().map(|field| field.name().clone()).collect();
    let rows = from_arrow(&frame.collect().await?)?;

    let state = table.snapshot()?;
    let metadata = state.metadata();
    let definition = Definition {
        schema: from_delta(&state.schema())?,
        partition_by: metadata.partition_columns().to_vec(),
        properties: metadata.configuration().clone().into_iter().collect(),
    };
    Ok(Reading { version: state.version(), table_id: metadata.id().to_owned(), definition, columns, rows })
}
