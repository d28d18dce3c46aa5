//! The engines of a run: what their names mean, and how each is started.

pub mod linked;
mod name;

use std::path::Path;
use std::time::Duration;

use deltacheck_adapters::Adapter;
use deltacheck_core::Engine;

pub use deltacheck_adapters::shipped_known_findings as shipped_known;
pub use linked::LINKED;
pub use name::EngineName;

use crate::args::{EngineArgs, StoreKind};
use crate::exit::{Error, Result};

/// The engine that writes, and those that share its tables.
#[derive(Clone)]
pub struct Lineup {
    pub writer: EngineName,
    pub co_writer: Option<EngineName>,
    pub readers: Vec<EngineName>,
}

/// A lineup, running in this process.
pub struct Started {
    pub writer: Box<dyn Engine>,
    pub co_writer: Option<Box<dyn Engine>>,
    pub readers: Vec<Box<dyn Engine>>,
}

impl Lineup {
    pub fn of(args: &EngineArgs) -> Result<Self> {
        let lineup = Self::parse(&args.engine, args.co_writer.as_deref(), &args.readers)?;
        if matches!(args.store, StoreKind::Remote(_)) && (lineup.writer.name != "delta-rs" || lineup.all().count() > 1)
        {
            return Err(Error::bad_input("--store takes a URL only for the engine delta-rs, with no other beside it"));
        }
        Ok(lineup)
    }

    pub fn parse(writer: &str, co_writer: Option<&str>, readers: &[String]) -> Result<Self> {
        let (writer, co_writer) = (EngineName::parse(writer)?, co_writer.map(EngineName::parse).transpose()?);
        let mut lineup = Self { writer, co_writer, readers: Vec::new() };
        for reader in readers {
            let reader = EngineName::parse(reader)?;
            // The writer reads all that it writes, so as a reader it adds nothing.
            if lineup.readers.iter().chain([&lineup.writer]).all(|other| other.text != reader.text) {
                lineup.readers.push(reader);
            }
        }
        Ok(lineup)
    }

    fn all(&self) -> impl Iterator<Item = &EngineName> {
        std::iter::once(&self.writer).chain(&self.co_writer).chain(&self.readers)
    }

    pub fn has_adapters(&self) -> bool {
        self.all().any(|engine| engine.launch.is_some())
    }

    /// Only a linked engine on its own can keep its tables in memory.
    pub fn store(&self, asked: &StoreKind) -> StoreKind {
        if self.has_adapters() || self.all().count() > 1 { StoreKind::Folder } else { asked.clone() }
    }

    /// The tables go in `folder`, below `prefix`, or else in memory. An adapter's call may take as long as `limit`.
    pub fn start(&self, folder: Option<&Path>, prefix: Option<&str>, limit: Duration) -> Result<Started> {
        let mut readers: Vec<Box<dyn Engine>> = Vec::new();
        let mut start = |name: &EngineName, needs: &[&str]| -> Result<Box<dyn Engine>> {
            let (Some(launch), Some(folder)) = (&name.launch, folder) else {
                return linked::start(&name.name, EngineName::split(&name.text).1, folder, prefix);
            };
            let adapter = Adapter::start(launch.clone(), folder, limit).map_err(Error::not_done)?;
            if let Some(lacking) = needs.iter().find(|need| !adapter.capabilities().iter().any(|own| own == *need)) {
                let cause = format!("`{}` does not declare `{lacking}`; give it as a --reader", name.text);
                return Err(Error::bad_input(cause));
            }
            readers.extend(adapter.other_read_paths().into_iter().map(|path| Box::new(path) as Box<dyn Engine>));
            Ok(Box::new(adapter))
        };
        let writer = start(&self.writer, &["create", "append"])?;
        let co_writer = self.co_writer.as_ref().map(|name| start(name, &["append"])).transpose()?;
        let named = self.readers.iter().map(|reader| start(reader, &[])).collect::<Result<Vec<_>>>()?;
        readers.extend(named);
        Ok(Started { writer, co_writer, readers })
    }
}
