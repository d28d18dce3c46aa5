//! Whose parsers are fuzzed, and where our sources and the corpus are.

use std::path::{Path, PathBuf};

use deltacheck_fuzz::Release;

use super::options::FuzzOptions;
use crate::checkout::Checkout;
use crate::engines::EngineName;
use crate::error::{Error, Result};

/// A project of the user's may have a folder `fuzz` too.
const SIGN_OF_OURS: &str = "dictionaries/log.dict";

pub struct Subject {
    pub release: Release,
    /// What stands in for that release.
    pub checkout: Option<Checkout>,
    /// The folder `fuzz` of a clone of deltacheck. Without it, the command unpacks the sources that it carries.
    pub source: Option<PathBuf>,
}

impl Subject {
    pub fn of(options: &FuzzOptions) -> Result<Self> {
        let (name, choice) = EngineName::split(&options.engine);
        let unknown = || {
            let choices = "delta-rs, delta-rs@PATH, delta-rs@VERSION, kernel-rs and kernel-rs@PATH";
            Error::bad_input(format!("`{}` cannot be fuzzed; there are {choices}", options.engine))
        };
        // That is the engine of `whole_case`, which runs beside the default parsers.
        let release = if options.engine == "reference" { Some(Release::DELTA_RS) } else { Release::of(&name) };
        let release = release.ok_or_else(unknown)?;
        let is_other = choice.is_some_and(|choice| choice != release.version);
        let checkout = is_other.then(|| Checkout::named(&options.engine)?.ok_or_else(unknown)).transpose()?;
        let is_ours = |folder: &Path| folder.join(SIGN_OF_OURS).is_file();
        let source = match &options.source {
            Some(_) if is_other => {
                return Err(Error::bad_input("--source tests what its own manifests name, so --engine takes no `@`"));
            }
            Some(folder) if !is_ours(folder) => {
                let cause = "--source takes the folder `fuzz` of a clone of deltacheck";
                return Err(Error::bad_input(format!("{}: {cause}", folder.display())));
            }
            Some(folder) => Some(folder.clone()),
            None => Some(PathBuf::from("fuzz")).filter(|folder| !is_other && is_ours(folder)),
        };
        Ok(Self { release, checkout, source })
    }

    /// As a report names it.
    pub fn label(&self) -> String {
        format!("{}@{}", self.release.engine, self.checkout.as_ref().map_or(self.release.version, |it| &it.version))
    }

    pub fn is_default(&self) -> bool {
        self.release == Release::DELTA_RS && self.checkout.is_none()
    }

    /// Whether this program has the parsers itself, and so replays an input without a build.
    pub fn is_linked(&self) -> bool {
        cfg!(feature = "fuzz") && self.is_default()
    }

    pub fn corpus(&self, options: &FuzzOptions) -> Result<PathBuf> {
        let given = options.corpus.clone().or_else(|| self.source.as_ref().map(|source| source.join("corpus")));
        given.map_or_else(|| Ok(deltacheck_adapters::cache_folder()?.join("corpus")), Ok)
    }
}
