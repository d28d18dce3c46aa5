//! The engines that this build can run.

use std::path::PathBuf;

use deltacheck_core::Engine;

use crate::args::EngineArgs;
use crate::exit::{Error, Result};

const LINKED: &str = "delta-rs";
/// Names that a script may rightly give, though this build has no adapter for them.
const WITHOUT_ADAPTER: [&str; 10] =
    ["reference", "deltalake", "spark", "sail", "polars", "daft", "chdb", "duckdb", "kernel-rs", "kernel-java"];

/// An engine as the user named it.
#[derive(Clone)]
pub struct EngineName {
    pub name: String,
    pub version: Option<String>,
}

impl EngineName {
    fn parse(text: &str) -> Result<Self> {
        let (name, version) = text.split_once('@').map_or((text, None), |(name, version)| (name, Some(version)));
        let name = name.to_ascii_lowercase();
        if WITHOUT_ADAPTER.contains(&name.as_str()) || name.starts_with("cmd:") {
            return Err(Error::not_done(format!("this deltacheck has no adapter for `{text}`; it runs {LINKED}")));
        }
        if name != LINKED {
            return Err(Error::bad_input(format!("there is no engine `{text}`; this deltacheck runs {LINKED}")));
        }
        if !cfg!(feature = "delta-rs") {
            return Err(Error::not_done(format!("this deltacheck was built without its `{LINKED}` feature")));
        }
        Ok(Self { name, version: version.map(str::to_owned) })
    }

    /// The engine that writes. It reads all that it writes, so as a reader it adds nothing.
    pub fn chosen(args: &EngineArgs) -> Result<Self> {
        args.readers.iter().try_for_each(|reader| Self::parse(reader).map(drop))?;
        Self::parse(&args.engine)
    }

    pub fn shipped_known_findings(&self) -> &'static str {
        include_str!("../known/delta-rs.toml")
    }
}

/// Starts an engine in this process, with its tables in `folder` or else in memory.
#[cfg_attr(not(feature = "delta-rs"), expect(unused_variables))]
pub fn start(name: &str, folder: Option<PathBuf>) -> Result<Box<dyn Engine>> {
    match name {
        #[cfg(feature = "delta-rs")]
        LINKED => {
            use deltacheck_delta_rs::{DeltaRs, Store};
            Ok(Box::new(DeltaRs::new(folder.map_or(Store::Memory, Store::Folder)).map_err(Error::not_done)?))
        }
        _ => Err(Error::not_done(format!("this deltacheck cannot start `{name}`"))),
    }
}
