//! Writes the cases of `cases/` again with one engine, into `tables/ENGINE/`.
//!
//! Its arguments are the engine, and the names of the cases. With no names, it writes the tables that are there.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use deltacheck_adapters::{Adapter, Launch, Manifest};
use deltacheck_core::{Case, Engine, Executor, Known, Runner, Severity};
use deltacheck_delta_rs::{DeltaRs, Store};
use url::Url;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut args = env::args().skip(1);
    let name = args.next().ok_or("name an engine, and perhaps some cases")?;
    let tables = root.join("tables").join(&name);
    let mut cases: Vec<PathBuf> = args.map(PathBuf::from).collect();
    if cases.is_empty() {
        cases = fs::read_dir(&tables)?.map(|entry| Ok(entry?.file_name().into())).collect::<Result<_>>()?;
    }
    fs::create_dir_all(&tables)?;
    let scratch = tempfile::tempdir_in(root)?;
    let mut engine = start(&name, scratch.path())?;
    for case in cases {
        let written = write(&mut *engine, &root.join("cases").join(&case).with_extension("sql"))?;
        let table = tables.join(case);
        if table.exists() {
            fs::remove_dir_all(&table)?;
        }
        fs::rename(written, &table)?;
        println!("{}", table.display());
    }
    Ok(())
}

fn start(name: &str, folder: &Path) -> Result<Box<dyn Engine>> {
    let Some(manifest) = Manifest::named(name)? else {
        return match name {
            "delta-rs" => Ok(Box::new(DeltaRs::new(Store::Folder(folder.to_owned()))?)),
            _ => Err(format!("there is no engine `{name}`").into()),
        };
    };
    Ok(Box::new(Adapter::start(Launch::shipped(manifest, None)?, folder, Duration::from_secs(60))?))
}

/// Returns the table's folder.
fn write(engine: &mut dyn Engine, path: &Path) -> Result<PathBuf> {
    let case = Case::from_bytes(&fs::read(path)?).map_err(|error| format!("{}, {error}", path.display()))?;
    let run = Runner::new(engine, &Known::default()).execute(&case, false)?;
    if let Some(failure) = run.failures.iter().find(|failure| failure.signature.severity != Severity::Advisory) {
        return Err(format!("{}: {}\n{}", path.display(), failure.title, failure.detail).into());
    }
    let url = Url::parse(engine.files().ok_or("the engine shows no files")?.root())?;
    let table = url.to_file_path().map_err(|()| "the table is in no folder")?;
    forget_location(&table, &url)?;
    Ok(table)
}

/// delta-rs notes the table's URL in the first `commitInfo`, where it would name a folder of this machine.
fn forget_location(table: &Path, url: &Url) -> Result<()> {
    let first = table.join(format!("_delta_log/{:020}.json", 0));
    Ok(fs::write(&first, fs::read_to_string(&first)?.replace(url.as_str().trim_end_matches('/'), "file:///t"))?)
}
