//! Writes each case of `cases/` again with the linked delta-rs, into `tables/delta-rs/`.

use std::error::Error;
use std::fs;
use std::path::Path;

use deltacheck_core::{Case, Executor, Known, Runner, Severity};
use deltacheck_delta_rs::{DeltaRs, Store};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let tables = root.join("tables/delta-rs");
    fs::create_dir_all(&tables)?;
    for entry in fs::read_dir(root.join("cases"))? {
        let path = entry?.path();
        let case = Case::from_bytes(&fs::read(&path)?).map_err(|error| format!("{}, {error}", path.display()))?;
        let scratch = tempfile::tempdir_in(&tables)?;
        let mut engine = DeltaRs::new(Store::Folder(scratch.path().to_owned()))?;
        let run = Runner::new(&mut engine, &Known::default()).execute(&case, false)?;
        if let Some(failure) = run.failures.iter().find(|failure| failure.signature.severity != Severity::Advisory) {
            return Err(format!("{}: {}\n{}", path.display(), failure.title, failure.detail).into());
        }

        let written = fs::read_dir(scratch.path())?.next().ok_or("the engine made no folder")??.path();
        forget_location(&written)?;
        let table = tables.join(path.file_stem().ok_or("a case has no name")?);
        if table.exists() {
            fs::remove_dir_all(&table)?;
        }
        fs::rename(written, &table)?;
        println!("{}", table.display());
    }
    Ok(())
}

/// delta-rs notes the table's URL in the first `commitInfo`, where it would name a folder of this machine.
fn forget_location(table: &Path) -> Result<(), Box<dyn Error>> {
    let url = url::Url::from_directory_path(table.canonicalize()?).map_err(|()| "the folder has no URL")?;
    let first = table.join(format!("_delta_log/{:020}.json", 0));
    Ok(fs::write(&first, fs::read_to_string(&first)?.replace(url.as_str().trim_end_matches('/'), "file:///t"))?)
}
