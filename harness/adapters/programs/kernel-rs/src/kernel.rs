//! Hands each request to the kernel, and does the reads.

use std::env;
use std::fs::File;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use delta_kernel::arrow::array::RecordBatch;
use delta_kernel::arrow::ipc::writer::StreamWriter;
use delta_kernel::engine::arrow_data::EngineDataArrowExt;
use delta_kernel::history_manager::{HistoryCommitType, first_version_after, latest_version_as_of};
use delta_kernel::object_store::local::LocalFileSystem;
use delta_kernel::table_changes::TableChanges;
use delta_kernel::{EngineData, KernelError, KernelResult, Snapshot, SnapshotRef};
use delta_kernel_default_engine::executor::tokio::TokioMultiThreadExecutor;
use delta_kernel_default_engine::storage::store_from_url_opts;
use delta_kernel_default_engine::{DefaultEngine, DefaultEngineBuilder};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};
use url::Url;

use crate::filter;

pub struct Kernel {
    pub engine: Arc<DefaultEngine<TokioMultiThreadExecutor>>,
    pub runtime: Runtime,
}

impl Kernel {
    /// A kernel on the store that `table` lies in.
    pub fn new(table: &str) -> Result<Self> {
        let store = match Url::parse(table) {
            Ok(url) => store_from_url_opts(&url, env::vars().map(|(name, value)| (name.to_lowercase(), value)))?,
            Err(_) => Arc::new(LocalFileSystem::new()),
        };
        let runtime = Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let executor = Arc::new(TokioMultiThreadExecutor::new(runtime.handle().clone()));
        let engine = DefaultEngineBuilder::new(store).with_task_executor(executor).build();
        Ok(Self { engine: Arc::new(engine), runtime })
    }

    pub fn answer(&self, request: &Value) -> Result<Value> {
        match text(request, "op")? {
            "begin" | "refresh" => Ok(json!({})),
            "read" => self.read(request),
            "changes" => self.changes(request),
            "create" => self.create(request),
            "append" | "overwrite" => self.write(request),
            "checkpoint" => self.checkpoint(request),
            "add-columns" | "drop-not-null" | "alter-field" => self.alter(request),
            other => bail!(KernelError::Unsupported(format!("the adapter has no `{other}`"))),
        }
    }

    pub fn snapshot(&self, request: &Value) -> Result<SnapshotRef> {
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
}

pub fn text<'a>(object: &'a Value, key: &str) -> Result<&'a str> {
    object[key].as_str().with_context(|| format!("the request has no `{key}`"))
}

fn write_rows(request: &Value, data: impl Iterator<Item = KernelResult<Box<dyn EngineData>>>) -> Result<()> {
    let batches: Vec<RecordBatch> = data.map(EngineDataArrowExt::try_into_record_batch).collect::<KernelResult<_>>()?;
    let file = File::create(text(request, "into")?)?;
    let Some(first) = batches.first() else { return Ok(()) };
    let mut stream = StreamWriter::try_new_buffered(file, &first.schema())?;
    batches.iter().try_for_each(|batch| stream.write(batch))?;
    Ok(stream.finish()?)
}
