//! Writes the table that some steps leave, for an export that brings its files with it.

use deltacheck_core::model::{Actor, Step};
use deltacheck_core::{Case, Executor, Known, Runner};
use deltacheck_export::{TableFile, TableFiles};

use crate::engines::{EngineOptions, Lineup};
use crate::error::{Error, Result};

/// Without `options`, the reference writer takes every step.
pub(super) fn written(steps: &[Step], options: Option<&EngineOptions>) -> Result<TableFiles> {
    let mut case = Case { steps: steps.to_vec() };
    let options = match options {
        Some(own) => EngineOptions { readers: Vec::new(), ..own.clone() },
        None => EngineOptions::of("reference"),
    };
    let options = EngineOptions { co_writer: options.co_writer.clone().filter(|_| case.needs_co_writer()), ..options };
    if options.co_writer.is_none() {
        case.steps.iter_mut().filter(|step| step.is_by_co_writer()).for_each(|step| step.actor = Actor::Fresh);
    }
    let folder = tempfile::tempdir().map_err(Error::not_done)?;
    let mut engines = Lineup::of(&options)?.start(Some(folder.path()), None)?;
    let known = Known::default();
    let mut runner = Runner::new(engines.writer.as_mut(), &known);
    if let Some(co_writer) = &mut engines.co_writer {
        runner = runner.with_co_writer(co_writer.as_mut());
    }
    let run = runner.execute(&case, false)?;
    drop(runner);
    if let Some((step, cause)) = run.skipped().next() {
        return Err(Error::not_done(format!("{} cannot take step {}: {cause}", options.engine, step + 1)));
    }
    let table =
        engines.writer.scratch().ok_or_else(|| Error::not_done(format!("{} shows no files", options.engine)))?;
    let read = |file: deltacheck_log::FileInfo| {
        Ok(TableFile { bytes: table.content(&file)?.to_vec(), name: file.name, modified: file.modified })
    };
    let files = table.walk().and_then(|all| all.into_iter().map(read).collect::<std::io::Result<_>>());
    let folder = table.root().trim_start_matches("file://").trim_end_matches('/').to_owned();
    Ok(TableFiles { folder, files: files.map_err(Error::not_done)? })
}
