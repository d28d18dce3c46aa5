//! The engines that are linked into this program.

use std::path::Path;

use deltacheck_core::Engine;
use deltacheck_reference::{Mutant, Reference};

use crate::error::{Error, Result};

/// An engine that needs no install.
pub struct Linked {
    /// As `--engine` takes it.
    pub name: &'static str,
    /// What it is, in a few words.
    pub about: &'static str,
}

/// All of them, whether or not this build has them.
pub const LINKED: [Linked; 2] = [
    Linked { name: "delta-rs", about: "The deltalake crate" },
    Linked { name: "reference", about: "deltacheck's own writer" },
];

/// The engine of a command that names none.
pub const DEFAULT_ENGINE: &str = if cfg!(feature = "delta-rs") { "delta-rs" } else { "deltalake" };

/// Starts an engine in this process, with its tables in `folder` or else in memory. Only delta-rs takes the URL
/// of a `prefix`.
#[cfg_attr(not(feature = "delta-rs"), expect(unused_variables))]
pub fn start(
    name: &str,
    version: Option<&str>,
    folder: Option<&Path>,
    prefix: Option<&str>,
) -> Result<Box<dyn Engine>> {
    match name {
        // A mutant's name stands in the place of the version.
        "reference" => {
            let clean = folder.map_or_else(Reference::in_memory, |folder| Reference::in_folder(folder.to_owned()));
            Ok(Box::new(version.and_then(Mutant::named).into_iter().fold(clean, Reference::with_mutant)))
        }
        #[cfg(feature = "delta-rs")]
        "delta-rs" => {
            use deltacheck_delta_rs::{DeltaRs, Store};
            let store = folder.map_or(Store::Memory, |folder| Store::Folder(folder.to_owned()));
            let store = prefix.map_or(store, |url| Store::Remote(url.to_owned()));
            Ok(Box::new(DeltaRs::new(store).map_err(Error::not_done)?))
        }
        _ => Err(Error::not_done(format!(
            "this deltacheck was built without its `{name}` feature; give {name}@VERSION or {name}@PATH, and it builds one"
        ))),
    }
}

/// Fails unless this build has the engine, at the version asked for.
pub(super) fn require(name: &str, version: Option<&str>) -> Result<()> {
    let own = start(name, version, None, None)?.info().version;
    match version {
        Some(wanted) if wanted != own => {
            Err(Error::not_done(format!("this deltacheck has {name} {own}, not {wanted}")))
        }
        _ => Ok(()),
    }
}
