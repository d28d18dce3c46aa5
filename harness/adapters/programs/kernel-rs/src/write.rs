//! The writes, each as one transaction of the kernel.

use std::collections::HashMap;
use std::fs::File;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use delta_kernel::KernelError;
use delta_kernel::arrow::array::{RecordBatch, UInt64Array};
use delta_kernel::arrow::compute::{concat_batches, take_record_batch};
use delta_kernel::arrow::ipc::reader::StreamReader;
use delta_kernel::committer::FileSystemCommitter;
use delta_kernel::engine::arrow_conversion::scalar::extract_primitive_scalar;
use delta_kernel::engine::arrow_data::ArrowEngineData;
use delta_kernel::expressions::{ColumnName, Scalar};
use delta_kernel::schema::{StructField, StructType};
use delta_kernel::transaction::create_table::create_table;
use delta_kernel::transaction::data_layout::DataLayout;
use delta_kernel::transaction::{CommitResult, Transaction, UpdateTableOperation};
use serde_json::{Value, from_value, json};

use crate::kernel::{Kernel, text};

const CALLER: &str = "deltacheck";

type Partition = HashMap<String, Scalar>;

impl Kernel {
    pub fn create(&self, request: &Value) -> Result<Value> {
        let engine = self.engine.as_ref();
        let partition_by: Vec<String> = from_value(request["partition_by"].clone())?;
        let cluster_by: Vec<String> = from_value(request["cluster_by"].clone())?;
        let layout = match (partition_by.is_empty(), cluster_by.is_empty()) {
            (true, true) => DataLayout::None,
            (false, true) => DataLayout::partitioned(partition_by),
            (true, false) => DataLayout::clustered(cluster_by),
            (false, false) => bail!(KernelError::unsupported("a layout has either partitions or clusters")),
        };
        let schema = Arc::new(StructType::try_new(fields(request)?)?);
        let transaction = create_table(text(request, "table")?, schema, CALLER, true)
            .with_table_properties(from_value::<HashMap<String, String>>(request["properties"].clone())?)
            .with_data_layout(layout)
            .build(engine, Box::new(FileSystemCommitter::new()))?;
        reply(transaction.commit(engine)?)
    }

    /// An append, or an overwrite.
    pub fn write(&self, request: &Value) -> Result<Value> {
        let (engine, snapshot) = (self.engine.as_ref(), self.snapshot(request)?);
        let is_append = request["op"] == "append";
        let mut builder = snapshot.clone().update_table(UpdateTableOperation::Write, CALLER, true);
        if let Some(version) = request["transaction"]["version"].as_i64() {
            // The kernel leaves it to its caller to skip a write that is repeated.
            let app_id = text(&request["transaction"], "app_id")?;
            if snapshot.get_app_id_version(app_id, engine)? >= Some(version) {
                return Ok(json!({}));
            }
            builder = builder.with_transaction_id(app_id, version);
        }
        let rows = read_rows(request)?;
        // A blind append must add a file.
        let builder = if is_append && rows.num_rows() > 0 { builder.with_blind_append() } else { builder };
        let mut transaction = builder.build(engine, Box::new(FileSystemCommitter::new()))?;
        if !is_append {
            // No row is copied, so there is no row id to keep.
            transaction.ack_row_tracking_preservation();
            for files in snapshot.clone().scan_builder().build()?.scan_metadata(engine)? {
                transaction.remove_files(files?.scan_files);
            }
        }
        self.add_rows(&mut transaction, &snapshot.schema(), &rows)?;
        reply(transaction.commit(engine)?)
    }

    pub fn alter(&self, request: &Value) -> Result<Value> {
        let (engine, change) = (self.engine.as_ref(), request.get("change").unwrap_or(request));
        let parent: Vec<String> = from_value::<Option<_>>(request["parent"].clone())?.unwrap_or_default();
        let mut builder = self.snapshot(request)?.update_table(UpdateTableOperation::AlterTable, CALLER, false);
        if change["op"] == "drop-not-null" {
            let path = parent.iter().map(String::as_str).chain([text(change, "column")?]);
            builder = builder.set_nullable(ColumnName::new(path));
        } else {
            for field in fields(change)? {
                builder = match parent.is_empty() {
                    true => builder.add_column(field),
                    false => builder.add_column_at(ColumnName::new(&parent), field),
                };
            }
        }
        reply(builder.build(engine, Box::new(FileSystemCommitter::new()))?.commit(engine)?)
    }

    pub fn checkpoint(&self, request: &Value) -> Result<Value> {
        self.snapshot(request)?.checkpoint(self.engine.as_ref(), None)?;
        Ok(json!({}))
    }

    /// The kernel leaves it to its caller to split rows by partition, and to put columns in the table's order.
    fn add_rows(&self, transaction: &mut Transaction, schema: &StructType, rows: &RecordBatch) -> Result<()> {
        let (state, partition_by) = (transaction.write_state()?, transaction.logical_partition_columns().to_vec());
        let stored = schema.fields().filter(|field| !partition_by.contains(field.name()));
        let places: Vec<usize> = stored.map(|field| rows.schema().index_of(field.name())).collect::<Result<_, _>>()?;
        for (partition, members) in partitions(rows, &partition_by)? {
            let context = state.write_context_builder();
            let context = if partition.is_empty() { context } else { context.with_partition_values(partition) };
            let data = ArrowEngineData::new(take_record_batch(&rows.project(&places)?, &UInt64Array::from(members))?);
            transaction.add_files(self.runtime.block_on(self.engine.write_parquet(&data, &context.build()?))?);
        }
        Ok(())
    }
}

fn reply<State>(result: CommitResult<State>) -> Result<Value> {
    match result {
        CommitResult::Committed(_) => Ok(json!({})),
        CommitResult::Conflicted(lost) => {
            bail!(KernelError::FileAlreadyExists(format!("version {}", lost.conflict_version())))
        }
        CommitResult::Retryable(failed) => bail!(failed.error),
    }
}

fn fields(request: &Value) -> Result<Vec<StructField>> {
    let field = |own: &Value| {
        from_value(json!({ "name": own["name"], "type": own["type"], "nullable": own["nullable"], "metadata": {} }))
    };
    Ok(request["columns"].as_array().context("no `columns`")?.iter().map(field).collect::<Result<_, _>>()?)
}

/// The numbers of the rows in each partition.
fn partitions(rows: &RecordBatch, names: &[String]) -> Result<Vec<(Partition, Vec<u64>)>> {
    let mut groups: HashMap<String, (Partition, Vec<u64>)> = HashMap::new();
    for row in 0..rows.num_rows() {
        let value = |name: &String| Ok(extract_primitive_scalar(rows.column(rows.schema().index_of(name)?), row)?);
        let values: Vec<Scalar> = names.iter().map(value).collect::<Result<_>>()?;
        // As text, NaN equals itself and the two zeros differ.
        let group = groups.entry(format!("{values:?}"));
        group.or_insert_with(|| (names.iter().cloned().zip(values).collect(), Vec::new())).1.push(row as u64);
    }
    Ok(groups.into_values().collect())
}

fn read_rows(request: &Value) -> Result<RecordBatch> {
    let stream = StreamReader::try_new(File::open(text(&request["rows"], "path")?)?, None)?;
    Ok(concat_batches(&stream.schema(), &stream.collect::<Result<Vec<_>, _>>()?)?)
}
