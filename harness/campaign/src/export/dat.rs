//! A reader test in the layout of Delta Acceptance Testing: a table, and what each of its versions holds.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use deltacheck_core::{Case, Executor, Known, Runner, Severity};
use deltacheck_log::scratch::Scratch;
use deltacheck_log::{Snapshot, Table};
use serde_json::json;

use super::Export;
use crate::engines::linked;
use crate::error::{Error, Result};

type Written = std::result::Result<(), Box<dyn std::error::Error>>;

pub(super) fn write(case: &Case, path: &Path, export: &Export<'_>) -> Result<()> {
    let out = export.out.clone().unwrap_or_else(|| PathBuf::from(path.file_stem().unwrap_or_default()));
    if out.exists() && !out.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(Error::bad_input(format!("{} exists; give --out a new or an empty folder", out.display())));
    }
    crate::files::require_outside_tables(&out)?;
    // The run holds each version of the files to the model, so their rows are the model's.
    let mut engine = linked::start("reference", None, None, None)?;
    let mut case = case.clone();
    case.steps.iter_mut().filter(|step| step.is_by_co_writer()).for_each(|step| step.actor = Default::default());
    let run = Runner::new(engine.as_mut(), &Known::default()).execute(&case, false)?;
    if let Some((step, cause)) = run.skipped().next() {
        return Err(Error::not_done(format!("the reference writer cannot take step {}: {cause}", step + 1)));
    }
    if let Some(failure) = run.failures.iter().find(|failure| failure.signature.severity == Severity::Violation) {
        return Err(Error::not_done(format!("a bug in deltacheck: on the reference writer, {}", failure.title)));
    }
    let files = engine.scratch().ok_or_else(|| Error::not_done("the reference writer shows no files"))?;
    let table = Table::open(files.clone())?;

    let name = out.file_name().unwrap_or_default().to_string_lossy();
    let write_all = || -> Written {
        copy(files.as_ref(), &out.join("delta"))?;
        expect(&table.latest()?, &out.join("expected/latest"))?;
        // A version that a VACUUM or a cleanup has taken is no test.
        for old in (0..table.latest_version()).filter_map(|version| table.snapshot(version).ok()) {
            if old.rows().is_ok() {
                expect(&old, &out.join(format!("expected/v{}", old.version())))?;
            }
        }
        let info = json!({"name": name, "description": case.to_string()});
        Ok(fs::write(out.join("test_case_info.json"), format!("{info:#}\n"))?)
    };
    write_all().map_err(|error| Error::not_done(format!("cannot write {}: {error}", out.display())))?;
    export.console.note(&format!("Wrote {}", out.display()));
    Ok(())
}

fn copy(files: &dyn Scratch, folder: &Path) -> Written {
    for file in files.walk()? {
        let path = folder.join(&file.name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(&path, files.content(&file)?)?;
        File::open(&path)?.set_modified(UNIX_EPOCH + Duration::from_millis(file.modified.unsigned_abs()))?;
    }
    Ok(())
}

fn expect(snapshot: &Snapshot, folder: &Path) -> Written {
    let summary = snapshot.summary();
    let metadata = json!({
        "version": summary.version,
        "properties": summary.properties,
        "min_reader_version": summary.protocol.min_reader_version,
        "min_writer_version": summary.protocol.min_writer_version,
    });
    fs::create_dir_all(folder.join("table_content"))?;
    fs::write(folder.join("table_version_metadata.json"), format!("{metadata:#}\n"))?;
    snapshot.write_rows(&mut File::create(folder.join("table_content/part-0.parquet"))?)?;
    Ok(())
}
