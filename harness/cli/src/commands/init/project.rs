//! Works out from a project's own files which engine it is, or depends on.

use std::path::Path;

use deltacheck_adapters::Manifest;
use deltacheck_campaign::engines::EngineName;
use deltacheck_campaign::inputs;
use toml_edit::{DocumentMut, Item};

use crate::exit::{Error, Result};

/// The engines that a Python project may depend on, the likeliest first, each with its package.
const PACKAGES: [(&str, &str); 3] = [("deltalake", "deltalake"), ("spark", "delta-spark"), ("sail", "pysail")];
const PYTHON_LOCKS: [&str; 3] = ["uv.lock", "poetry.lock", "pdm.lock"];
const REQUIREMENTS: [&str; 2] = ["requirements.txt", "pyproject.toml"];

pub struct Project {
    pub engine: String,
    /// What tells so.
    pub why: String,
    /// The shell commands that make the engine, before a run.
    pub preparation: &'static [&'static str],
}

impl Project {
    fn new(engine: impl ToString, why: impl ToString) -> Self {
        Self { engine: engine.to_string(), why: why.to_string(), preparation: &[] }
    }

    pub fn given(engine: &str) -> Result<Self> {
        if !engine.starts_with("cmd:") && !EngineName::is_linked(engine) {
            EngineName::manifest(&EngineName::split(engine).0)?;
        }
        Ok(Self::new(engine, "you named it"))
    }

    /// That in the current folder.
    pub fn find() -> Result<Self> {
        let is = |file: &str, table: &str, name: &str| -> Result<bool> {
            Ok(toml(file)?.get(table).and_then(|table| table.get("name")?.as_str()) == Some(name))
        };
        if is("pyproject.toml", "project", "deltalake")? {
            let preparation = &["python3 -m venv .venv", ".venv/bin/pip install . pyarrow pandas polars"];
            return Ok(Self { preparation, ..Self::new("deltalake@.venv", "this is the Python package") });
        }
        for (engine, package, folder) in
            [("delta-rs", "deltalake-core", "crates/core"), ("kernel-rs", "delta_kernel", "kernel")]
        {
            if is("Cargo.toml", "package", package)? || is(&format!("{folder}/Cargo.toml"), "package", package)? {
                return Ok(Self::new(format!("{engine}@."), format!("this is the source of `{package}`")));
            }
        }
        for (engine, package) in PACKAGES {
            if let Some((file, version)) = python_dependency(package)? {
                let version = version.map_or_else(|| EngineName::manifest(engine).map(|it| it.default_version), Ok)?;
                return Ok(Self::new(format!("{engine}@{version}"), format!("{file} names `{package}`")));
            }
        }
        if let Some(version) = locked("Cargo.lock", "deltalake-core")? {
            return Ok(Self::new(format!("delta-rs@{version}"), "Cargo.lock names `deltalake-core`"));
        }
        Err(Error::bad_input("no file in this folder names an engine that deltacheck knows; give one with --engine"))
    }

    /// Whether it is a release of an engine that has an adapter.
    pub fn needs_install(&self) -> bool {
        let (name, choice) = EngineName::split(&self.engine);
        let is_release = |choice: &str| !choice.contains('/') && !choice.starts_with('.');
        Manifest::named(&name).is_ok_and(|manifest| manifest.is_some()) && choice.is_none_or(is_release)
    }
}

/// The file that names the package, and the version that it pins.
fn python_dependency(package: &str) -> Result<Option<(&'static str, Option<String>)>> {
    for file in PYTHON_LOCKS {
        if let Some(version) = locked(file, package)? {
            return Ok(Some((file, Some(version))));
        }
    }
    for file in REQUIREMENTS {
        let text = text(file)?.to_ascii_lowercase();
        let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default());
        let mut requirements =
            lines.flat_map(|line| line.split(['"', '\''])).map(|it| it.replace(' ', "").replace('_', "-"));
        let pin = |requirement: String| {
            let rest = requirement.strip_prefix(package)?;
            let rest = rest.strip_prefix('[').map_or(Some(rest), |extras| Some(extras.split_once(']')?.1))?;
            let version = rest.strip_prefix("==").and_then(|rest| rest.split([';', ',', '\\']).next());
            let version = version.filter(|version| !version.contains('*')).map(str::to_owned);
            (rest.is_empty() || rest.starts_with(['=', '<', '>', '~', '!', ';', '@'])).then_some(version)
        };
        if let Some(version) = requirements.find_map(pin) {
            return Ok(Some((file, version)));
        }
    }
    Ok(None)
}

/// The lock files of cargo and of Python's tools have this much in common.
fn locked(file: &str, package: &str) -> Result<Option<String>> {
    let lock = toml(file)?;
    let mut packages = lock.get("package").and_then(Item::as_array_of_tables).into_iter().flatten();
    let entry = packages.find(|entry| entry.get("name").and_then(Item::as_str) == Some(package));
    Ok(entry.and_then(|entry| Some(entry.get("version")?.as_str()?.to_owned())))
}

/// A file that is not there is empty.
fn text(file: &str) -> Result<String> {
    if Path::new(file).is_file() { inputs::text(Path::new(file)) } else { Ok(String::new()) }
}

fn toml(file: &str) -> Result<DocumentMut> {
    text(file)?.parse().map_err(|error| Error::bad_input(format!("{file}: {error}")))
}
