//! `probe TABLE QUERY` reads with the kernel and its default engine, and writes the rows to stdout as an Arrow stream.
//! The query `checkpoint` writes one instead.

use std::sync::Arc;
use std::{env, io};

use anyhow::{Result, bail};
use delta_kernel::arrow::ipc::writer::StreamWriter;
use delta_kernel::engine::arrow_data::EngineDataArrowExt;
use delta_kernel::expressions::Expression;
use delta_kernel::history_manager::{HistoryCommitType, first_version_after};
use delta_kernel::object_store::local::LocalFileSystem;
use delta_kernel::table_changes::TableChanges;
use delta_kernel::{EngineData, KernelResult, Snapshot};
use delta_kernel_default_engine::DefaultEngineBuilder;
use delta_kernel_default_engine::executor::tokio::TokioMultiThreadExecutor;

fn main() -> Result<()> {
    let [_, table, query] = &env::args().collect::<Vec<_>>()[..] else { bail!("usage: probe TABLE QUERY") };
    let engine = Arc::new(DefaultEngineBuilder::new(Arc::new(LocalFileSystem::new())).build());
    let snapshot = Snapshot::builder_for(table).build(engine.as_ref())?;
    let (scan, x) = (snapshot.clone().scan_builder(), Expression::column(["x"]));
    let scan = match query.as_str() {
        "*" => scan,
        "p" => scan.with_schema(snapshot.schema().project(&["p"])?),
        "x > 1.0" => scan.with_predicate(Arc::new(x.gt(Expression::literal(1.0)))),
        "x IS NULL" => scan.with_predicate(Arc::new(x.is_null())),
        "changes since 1970" => {
            let from = first_version_after(&snapshot, engine.as_ref(), 0, HistoryCommitType::Published)?.version;
            let changes = TableChanges::try_new(snapshot.table_root().clone(), engine.as_ref(), from, None)?;
            return print(changes.into_scan_builder().build()?.execute(engine)?);
        }
        "checkpoint" => {
            // A checkpoint reads while it writes, which takes more than the default executor's one thread.
            let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
            let executor = Arc::new(TokioMultiThreadExecutor::new(runtime.handle().clone()));
            let builder = DefaultEngineBuilder::new(Arc::new(LocalFileSystem::new()));
            snapshot.checkpoint(&builder.with_task_executor(executor).build(), None)?;
            return Ok(());
        }
        _ => bail!("no such query: {query}"),
    };
    print(scan.build()?.execute(engine)?)
}

fn print(data: impl Iterator<Item = KernelResult<Box<dyn EngineData>>>) -> Result<()> {
    let batches: Vec<_> = data.map(EngineDataArrowExt::try_into_record_batch).collect::<KernelResult<_>>()?;
    let Some(first) = batches.first() else { return Ok(()) };
    let mut stream = StreamWriter::try_new(io::stdout(), &first.schema())?;
    batches.iter().try_for_each(|batch| stream.write(batch))?;
    Ok(stream.finish()?)
}
