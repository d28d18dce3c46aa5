//! An engine as the user names it.

use std::path::PathBuf;

use deltacheck_adapters::{Launch, Manifest};

use super::linked::{self, LINKED};
use super::wheel;
use crate::checkout::{Checkout, build_engine};
use crate::error::{Error, Result};

/// An engine that is there to run.
#[derive(Clone)]
pub struct EngineName {
    /// As it was given.
    pub text: String,
    /// Empty for a command, which has no name until it runs.
    pub name: String,
    /// `None` for an engine that is linked into this program.
    pub launch: Option<Launch>,
    /// What was built for a checkout, or the Python that was found beside this program.
    pub(crate) place: Option<PathBuf>,
}

impl EngineName {
    /// Fails unless the engine is there to run. A checkout is built first.
    pub fn parse(text: &str) -> Result<Self> {
        let with = |name, launch| Self { text: text.to_owned(), name, launch, place: None };
        if let Some(command) = text.strip_prefix("cmd:") {
            if command.trim().is_empty() {
                return Err(Error::bad_input("`cmd:` needs a command after it"));
            }
            return Ok(with(String::new(), Some(Launch::shell(command))));
        }
        let (name, choice) = Self::split(text);
        let built_in = Self::is_linked(text).then(|| linked::require(&name, choice));
        if let Some(Ok(())) = built_in {
            return Ok(with(name, None));
        }
        let place = match Checkout::named(text)? {
            Some(checkout) => Some(build_engine(checkout)?),
            None if choice.is_none() => wheel::python_with(&name),
            None => None,
        };
        if let Some(place) = place {
            return Self::at(text, place);
        }
        built_in.transpose()?;
        let launch = Launch::shipped(Self::manifest(&name)?, choice)?;
        Ok(with(name, Some(launch)))
    }

    /// An engine whose place is known.
    pub(crate) fn at(text: &str, place: PathBuf) -> Result<Self> {
        let (name, choice) = Self::split(text);
        let launch = match choice {
            _ if Self::is_linked(text) => None,
            Some(_) => Some(Launch::built(Self::manifest(&name)?, text, &place)),
            None => Some(Launch::shipped(Self::manifest(&name)?, Some(&place.to_string_lossy()))?),
        };
        Ok(Self { text: text.to_owned(), name, launch, place: Some(place) })
    }

    /// Whether the engine runs in the process of the judge, and not through an adapter.
    pub fn is_linked(text: &str) -> bool {
        LINKED.iter().any(|linked| linked.name == Self::split(text).0)
    }

    /// The name, and what follows its `@`.
    pub fn split(text: &str) -> (String, Option<&str>) {
        let (name, choice) = text.split_once('@').map_or((text, None), |(name, choice)| (name, Some(choice)));
        (name.to_ascii_lowercase(), choice)
    }

    /// That of the adapter with this name.
    pub fn manifest(name: &str) -> Result<Manifest> {
        if let Some(manifest) = Manifest::named(name)? {
            return Ok(manifest);
        }
        let linked = LINKED.iter().map(|linked| linked.name.to_owned());
        let names: Vec<String> = linked.chain(Manifest::all()?.into_iter().map(|manifest| manifest.name)).collect();
        Err(Error::bad_input(format!("there is no engine `{name}`; there are {} and cmd:COMMAND", names.join(", "))))
    }
}
