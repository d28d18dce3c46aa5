//! Each request as calls to the kernel.

use std::collections::HashMap;
use std::fs::File;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use delta_kernel::arrow::array::{RecordBatch, UInt64Array};
use delta_kernel::arrow::compute::{concat_batches, take_record_batch};
use delta_kernel::arrow::ipc::reader::StreamReader;
use delta_kernel::arrow::ipc::writer::StreamWriter;
use delta_kernel::committer::FileSystemCommitter;
use delta_kernel::engine::arrow_conversion::scalar::extract_primitive_scalar;
use delta_kernel::engine::arrow_data::{ArrowEngineData, EngineDataArrowExt};
use delta_kernel::expressions::Scalar;
use delta_kernel::history_manager::{HistoryCommitType, first_version_after, latest_version_as_of};
use delta_kernel::object_store::local::LocalFileSystem;
use delta_kernel::table_changes::TableChanges;
use delta_kernel::transaction::UpdateTableOperation;
use delta_kernel::{EngineData, KernelError, KernelResult, Snapshot, SnapshotRef};
use delta_kernel_default_engine::executor::tokio::TokioMultiThreadExecutor;
use delta_kernel_default_engine::{DefaultEngine, DefaultEngineBuilder};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use crate::filter;

pub struct Kernel {
    engine: Arc<DefaultEngine<TokioMultiThreadExecutor>>,
    runtime: Runtime,
}

type Partition = HashMap<String, Scalar>;

impl Kernel {
    pub fn new() -> Result<Self> {
        let runtime = Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let executor = Arc::new(TokioMultiThreadExecutor::new(runtime.handle().clone()));
        let engine = DefaultEngineBuilder::new(Arc::new(LocalFileSystem::new())).with_task_executor(executor).build();
        Ok(Self { engine: Arc::new(engine), runtime })
    }

    pub fn answer(&self, request: &Value) -> Result<Value> {
        match text(request, "op")? {
            "hello" => Ok(json!({
                "protocol": 1,
                "name": "kernel-rs",
                "version": version()?,
                "capabilities": [
                    "filtered-read", "time-travel", "timestamp-travel", "change-feed", "mapped-maintenance",
                    "append", "timestamp-ntz", "nested-types", "column-mapping", "change-data", "deletion-vectors",
                    "in-commit-timestamps", "v2-checkpoints",
                ],
                // The default engine compares as Arrow does.
                "float_order": { "nan_unordered": false, "signed_zeros": true },
                "losses": ["unmatched-rows"],
            })),
            "begin" | "refresh" => Ok(json!({})),
            "read" => self.read(request),
            "changes" => self.changes(request),
            "append" => self.append(request),
            other => bail!(KernelError::Unsupported(format!("the adapter has no `{other}`"))),
        }
    }

    fn snapshot(&self, request: &Value) -> Result<SnapshotRef> {
        let (engine, table) = (self.engine.as_ref(), text(request, "table")?);
        let latest = || Snapshot::builder_for(table).build(engine);
        let version = match request["time"].as_i64() {
            Some(time) => {
                Some(latest_version_as_of(&*latest()?, engine, time, HistoryCommitType::Recreatable)?.version)
            }
            None => request["version"].as_u64(),
        };
        Ok(version.map_or_else(latest, |version| Snapshot::builder_for(table).at_version(version).build(engine))?)
    }

    fn read(&self, request: &Value) -> Result<Value> {
        let snapshot = self.snapshot(request)?;
        let columns: Option<Vec<String>> = serde_json::from_value(request["columns"].clone())?;
        let schema = columns.map(|names| snapshot.schema().project(&names)).transpose()?;
        let predicate = request["filter"].get("tree").map(|tree| Arc::new(filter::predicate(tree)));
        let scan = snapshot.clone().scan_builder().with_schema_opt(schema).with_predicate(predicate).build()?;
        write_rows(request, scan.execute(self.engine.clone())?)?;
        let metadata = snapshot.table_configuration().metadata();
        Ok(json!({
            "version": snapshot.version(),
            "table_id": metadata.id(),
            "schema": snapshot.schema().as_ref(),
            "partition_by": metadata.partition_columns(),
            "properties": metadata.configuration(),
        }))
    }

    fn changes(&self, request: &Value) -> Result<Value> {
        let (engine, latest, kind) = (self.engine.as_ref(), self.snapshot(request)?, HistoryCommitType::Published);
        let from = request["from_time"].as_i64().map(|time| first_version_after(&latest, engine, time, kind));
        let from = from.transpose()?.map(|commit| commit.version).or(request["from"].as_u64());
        let to = request["to_time"].as_i64().map(|time| latest_version_as_of(&latest, engine, time, kind));
        let to = to.transpose()?.map(|commit| commit.version).or(request["to"].as_u64());
        let changes = TableChanges::try_new(latest.table_root().clone(), engine, from.context("no `from`")?, to)?;
        write_rows(request, changes.into_scan_builder().build()?.execute(self.engine.clone())?)?;
        Ok(json!({}))
    }

    fn append(&self, request: &Value) -> Result<Value> {
        let (engine, snapshot) = (self.engine.as_ref(), self.snapshot(request)?);
        let builder = snapshot.clone().update_table(UpdateTableOperation::Write, "deltacheck", true);
        let mut transaction = builder.build(engine, Box::new(FileSystemCommitter::new()))?;
        let (state, partition_by) = (transaction.write_state()?, transaction.logical_partition_columns().to_vec());
        let rows = read_rows(request)?;
        // The kernel leaves it to its caller to split rows by partition, and to put columns in the table's order.
        let schema = snapshot.schema();
        let stored = schema.fields().filter(|field| !partition_by.contains(field.name()));
        let places: Vec<usize> = stored.map(|field| rows.schema().index_of(field.name())).collect::<Result<_, _>>()?;
        for (partition, members) in partitions(&rows, &partition_by)? {
            let context = state.write_context_builder();
            let context = if partition.is_empty() { context } else { context.with_partition_values(partition) };
            let data = ArrowEngineData::new(take_record_batch(&rows.project(&places)?, &UInt64Array::from(members))?);
            transaction.add_files(self.runtime.block_on(engine.write_parquet(&data, &context.build()?))?);
        }
        if !transaction.commit(engine)?.is_committed() {
            bail!(KernelError::FileAlreadyExists(format!("version {}", snapshot.version() + 1)));
        }
        Ok(json!({}))
    }
}

/// The crate does not tell its own version.
fn version() -> Result<&'static str> {
    let (_, entry) = include_str!("../Cargo.lock").split_once("name = \"delta_kernel\"\n").context("no kernel")?;
    entry.split('"').nth(1).context("no version in Cargo.lock")
}

fn text<'a>(object: &'a Value, key: &str) -> Result<&'a str> {
    object[key].as_str().with_context(|| format!("the request has no `{key}`"))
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

fn write_rows(request: &Value, data: impl Iterator<Item = KernelResult<Box<dyn EngineData>>>) -> Result<()> {
    let batches: Vec<RecordBatch> = data.map(EngineDataArrowExt::try_into_record_batch).collect::<KernelResult<_>>()?;
    let file = File::create(text(request, "into")?)?;
    let Some(first) = batches.first() else { return Ok(()) };
    let mut stream = StreamWriter::try_new_buffered(file, &first.schema())?;
    batches.iter().try_for_each(|batch| stream.write(batch))?;
    Ok(stream.finish()?)
}
