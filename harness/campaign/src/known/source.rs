//! Loads the known findings of a run.

use std::path::{Path, PathBuf};

use deltacheck_adapters::{Manifest, shipped_known_findings};
use deltacheck_core::Known;

use crate::engines::{Lineup, Store};
use crate::error::{Error, Result};
use crate::inputs;

/// How deep files may include each other. It also ends a circle.
const MOST_DEPTH: usize = 4;

/// Where the known findings of a run come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KnownSource {
    /// Those that ship with deltacheck for the named engines.
    Shipped,
    /// There are none, so every finding is new.
    None,
    /// The user's own file. An entry in it that no longer shows fails the run.
    File(PathBuf),
}

impl KnownSource {
    pub(crate) fn is_a_file(&self) -> bool {
        matches!(self, Self::File(_))
    }

    /// Those that ship for the engine of this name, on any store.
    pub fn shipped(engine: &str) -> Result<Known> {
        shipped(engine)
    }

    /// Those that apply to the store of these engines.
    pub(crate) fn load(&self, lineup: Option<&Lineup>) -> Result<Known> {
        let mut known = match (self, lineup) {
            (Self::File(path), _) if !path.exists() => {
                let cause = "there is no such file; `deltacheck accept` makes it";
                return Err(Error::bad_input(format!("cannot read {}: {cause}", path.display())));
            }
            (Self::File(path), _) => parse(&inputs::text(path)?, path, 0)?,
            (Self::Shipped, Some(lineup)) => shipped_for_all(lineup)?,
            (Self::Shipped | Self::None, _) => Known::default(),
        };
        let mut keep = |store| known.findings.retain(|entry| entry.store.as_deref().is_none_or(|only| only == store));
        match lineup.map(Lineup::store) {
            Some(Store::Memory) => keep("memory"),
            Some(Store::Folder) => keep("folder"),
            // A user's store may be like either kind, so the case of such an entry alone decides.
            _ => known.findings.iter_mut().for_each(|entry| entry.included |= entry.store.is_some()),
        }
        Ok(known)
    }
}

fn shipped_for_all(engines: &Lineup) -> Result<Known> {
    let mut known = shipped(&engines.writer.name)?;
    if let Some(co_writer) = &engines.co_writer {
        known.add_of_co_writer(&co_writer.name, shipped(&co_writer.name)?);
        if let Some(package) = Manifest::named(&co_writer.name)?.and_then(|manifest| manifest.writes_through) {
            known.add_handed_on(&co_writer.name, shipped(&package)?);
        }
    }
    for reader in &engines.readers {
        known.add_of_reader(&reader.name, shipped(&reader.name)?);
    }
    Ok(known)
}

fn shipped(engine: &str) -> Result<Known> {
    shipped_known_findings(engine).map_or_else(|| Ok(Known::default()), |text| parse(&text, Path::new(engine), 0))
}

pub(super) fn parse(text: &str, path: &Path, depth: usize) -> Result<Known> {
    let known = Known::parse_with(text, |name| included(name, path, depth + 1).map_err(|error| error.to_string()));
    known.map_err(|error| Error::bad_input(format!("{}: {error}", path.display())))
}

fn included(name: &str, by: &Path, depth: usize) -> Result<Known> {
    if depth > MOST_DEPTH {
        return Err(Error::bad_input(format!("files include each other in a circle, or over {MOST_DEPTH} deep")));
    }
    let lower = name.to_ascii_lowercase();
    if lower.ends_with(".toml") {
        let path = by.parent().unwrap_or(by).join(name);
        return parse(&inputs::text(&path)?, &path, depth);
    }
    let unknown = || Error::bad_input("it is neither a .toml file nor an engine with known findings");
    parse(&shipped_known_findings(&lower).ok_or_else(unknown)?, Path::new(name), depth)
}
