//! The engines that are linked into this program.

use std::path::Path;

use deltacheck_core::Engine;

use crate::exit::{Error, Result};

pub struct Linked {
    pub name: &'static str,
    pub about: &'static str,
}

pub const LINKED: [Linked; 1] = [Linked { name: "delta-rs", about: "The deltalake crate" }];

/// Starts an engine in this process, with its tables in `folder` or else in memory.
#[cfg_attr(not(feature = "delta-rs"), expect(unused_variables))]
pub fn start(name: &str, folder: Option<&Path>) -> Result<Box<dyn Engine>> {
    match name {
        #[cfg(feature = "delta-rs")]
        "delta-rs" => {
            use deltacheck_delta_rs::{DeltaRs, Store};
            let store = folder.map_or(Store::Memory, |folder| Store::Folder(folder.to_owned()));
            Ok(Box::new(DeltaRs::new(store).map_err(Error::not_done)?))
        }
        _ => Err(Error::not_done(format!("this deltacheck was built without its `{name}` feature"))),
    }
}

/// Fails unless this build has the engine, at the version asked for.
pub fn require(name: &str, version: Option<&str>) -> Result<()> {
    let own = start(name, None)?.info().version;
    match version {
        Some(wanted) if wanted != own => {
            Err(Error::not_done(format!("this deltacheck has {name} {own}, not {wanted}")))
        }
        _ => Ok(()),
    }
}
