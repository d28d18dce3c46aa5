//! The engine that writes, and those that share its tables.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use deltacheck_adapters::Adapter;
use deltacheck_core::{Capability, Engine, EngineInfo, TableFormat};

use super::linked;
use super::name::EngineName;
use super::options::{EngineOptions, Store};
use crate::checkout::WORKER;
use crate::error::{Error, Result};

/// The capabilities that every engine that writes has.
pub const WRITING: [&str; 2] = ["create", "append"];

/// As a co-writer it may come unasked, so it is left out where it cannot take part.
const REFERENCE: &str = "reference";
const WITH_UNIFORM: &str = "spark@4.4.1+uniform";

/// Engines that are there to run.
#[derive(Clone)]
pub struct Lineup {
    pub(crate) options: EngineOptions,
    pub(crate) writer: EngineName,
    pub(crate) co_writer: Option<EngineName>,
    pub(crate) readers: Vec<EngineName>,
}

/// A lineup, running in this process.
pub struct Started {
    /// The engine that writes and reads.
    pub writer: Box<dyn Engine>,
    /// The second engine that writes.
    pub co_writer: Option<Box<dyn Engine>>,
    /// The further ways to read that the adapters have, and last the readers that were named.
    pub readers: Vec<Box<dyn Engine>>,
}

impl Started {
    /// What the writer declares, and what each reader does.
    pub(crate) fn info(&self) -> (EngineInfo, Vec<EngineInfo>) {
        let co_writer = self.co_writer.as_ref().map(|engine| Box::new(engine.info()));
        (EngineInfo { co_writer, ..self.writer.info() }, self.readers.iter().map(|reader| reader.info()).collect())
    }
}

impl Lineup {
    /// Fails unless each engine is there to run, and can use the store.
    pub fn of(options: &EngineOptions) -> Result<Self> {
        Self::with_places(options, None)
    }

    /// For a worker, which gets the [`Lineup::places`] of its supervisor, so that all of a run tests the same code.
    pub(crate) fn with_places(options: &EngineOptions, places: Option<&BTreeMap<String, PathBuf>>) -> Result<Self> {
        let parse = |text: &str| match places.and_then(|places| places.get(text)) {
            // A worker is the very program that was built for a linked engine.
            Some(place) => EngineName::at(text, place.clone()).map(|engine| EngineName { place: None, ..engine }),
            None => EngineName::parse(text),
        };
        let writer = parse(&options.engine)?;
        let co_writer = options.co_writer.as_deref().map(parse).transpose()?;
        let mut lineup = Self { options: options.clone(), writer, co_writer, readers: Vec::new() };
        for reader in &options.readers {
            let reader = parse(reader)?;
            // The writer reads all that it writes, so as a reader it adds nothing.
            if lineup.readers.iter().chain([&lineup.writer]).all(|other| other.text != reader.text) {
                lineup.readers.push(reader);
            }
        }
        if let Some(built) = lineup.built_crate()
            && let Some(other) = lineup.all().find(|other| other.name == built.name && other.text != built.text)
        {
            let cause = "a worker links one delta-rs, so give one of them as the --baseline";
            return Err(Error::bad_input(format!("{} and {} cannot share a table: {cause}", built.text, other.text)));
        }
        if let Store::Remote(url) = &options.store {
            require_no_secret(url)?;
            lineup.co_writer.take_if(|engine| engine.name == REFERENCE);
            if lineup.all().any(|engine| engine.name == REFERENCE) {
                return Err(Error::bad_input("the engine reference takes no URL for --store"));
            }
        }
        Ok(lineup)
    }

    fn all(&self) -> impl Iterator<Item = &EngineName> {
        std::iter::once(&self.writer).chain(&self.co_writer).chain(&self.readers)
    }

    pub(crate) fn places(&self) -> BTreeMap<String, PathBuf> {
        self.all().filter_map(|engine| Some((engine.text.clone(), engine.place.clone()?))).collect()
    }

    /// A delta-rs that is linked into another program than this one.
    fn built_crate(&self) -> Option<&EngineName> {
        self.all().find(|engine| engine.launch.is_none() && engine.place.is_some())
    }

    /// The program that links these engines.
    pub(crate) fn worker_program(&self) -> std::io::Result<PathBuf> {
        let built = self.built_crate().and_then(|engine| engine.place.as_ref());
        built.map_or_else(std::env::current_exe, |home| Ok(home.join("bin").join(WORKER)))
    }

    pub(crate) fn has_adapters(&self) -> bool {
        self.all().any(|engine| engine.launch.is_some())
    }

    /// Whether an engine that is not deltacheck's own shares the process of the judge.
    pub(crate) fn has_foreign_code(&self) -> bool {
        self.all().any(|engine| engine.launch.is_none() && engine.name != REFERENCE)
    }

    /// Only a linked engine on its own can keep its tables in memory.
    pub(crate) fn store(&self) -> Store {
        match &self.options.store {
            Store::Memory if self.has_adapters() || self.all().count() > 1 => Store::Folder,
            given => given.clone(),
        }
    }

    /// The tables go below the URL `prefix`, in `folder`, or else in memory. An adapter needs `folder` in any case.
    pub fn start(&self, folder: Option<&Path>, prefix: Option<&str>) -> Result<Started> {
        if let Some(EngineName { text, .. }) = self.built_crate() {
            return Err(Error::bad_input(format!(
                "this command takes only the delta-rs that is built in, and not {text}"
            )));
        }
        let mut readers: Vec<Box<dyn Engine>> = Vec::new();
        let mut start = |name: &EngineName, needs: &[&str]| -> Result<Box<dyn Engine>> {
            let (Some(launch), Some(folder)) = (&name.launch, folder) else {
                return linked::start(&name.name, EngineName::split(&name.text).1, folder, prefix);
            };
            let launch = launch.clone().on_store(prefix);
            let adapter = Adapter::start(launch, folder, self.options.step_timeout).map_err(Error::not_done)?;
            prefix.into_iter().try_for_each(|url| require_store(&name.text, adapter.stores(), url))?;
            if !needs.iter().all(|need| adapter.capabilities().iter().any(|own| own == *need)) {
                return Err(Error::OnlyReads(name.text.clone()));
            }
            let adapter = adapter.with_memory_limit(self.options.memory_limit);
            readers.extend(adapter.other_read_paths().into_iter().map(|path| Box::new(path) as Box<dyn Engine>));
            Ok(Box::new(adapter))
        };
        let writer = start(&self.writer, &WRITING)?;
        let info = writer.info();
        let co_writer = self.co_writer.as_ref().filter(|it| it.name != REFERENCE || info.format == TableFormat::Delta);
        let co_writer = co_writer.map(|name| start(name, &["append"])).transpose()?;
        let named = self.readers.iter().map(|reader| start(reader, &[])).collect::<Result<Vec<_>>>()?;
        readers.extend(named);
        if let Some(other) = co_writer.as_ref().map(|it| it.info()).filter(|other| !can_share(&info, other)) {
            let (one, other) = (&info.name, other.name);
            return Err(Error::bad_input(format!("{one} and {other} cannot share a table: only Delta's writers can")));
        }
        if let Some(reader) = readers.iter().map(|it| it.info()).find(|reader| !can_read(reader, &info)) {
            return Err(Error::bad_input(match info.format {
                TableFormat::Iceberg => format!("{} writes Iceberg tables, which take no --reader", info.name),
                TableFormat::Delta => format!(
                    "{} reads only tables with UniForm, and {} does not declare `uniform`; {WITH_UNIFORM} does",
                    reader.name,
                    info.label()
                ),
            }));
        }
        Ok(Started { writer, co_writer, readers })
    }
}

/// Whether the one has a way to read the tables of the other.
pub(crate) fn can_read(reader: &EngineInfo, writer: &EngineInfo) -> bool {
    writer.format == TableFormat::Delta
        && (reader.format == TableFormat::Delta || writer.capabilities.contains(&Capability::Uniform))
}

/// Whether both can write to one table.
pub(crate) fn can_share(one: &EngineInfo, other: &EngineInfo) -> bool {
    one.format == TableFormat::Delta && other.format == TableFormat::Delta
}

/// A report repeats the URL. The error does not.
fn require_no_secret(url: &str) -> Result<()> {
    let authority = url.split('/').nth(2).unwrap_or_default();
    // Azure's URLs have `container@account`. A key may hold a `/`, so a colon and a later `@` are enough.
    let has_password = authority.contains(':') && url.split_once(authority).is_some_and(|(_, path)| path.contains('@'))
        || authority.split_once('@').is_some_and(|(user, _)| user.contains(':'));
    if has_password || url.contains(['?', '#']) {
        return Err(Error::bad_input("the URL of --store takes no query or password; put those in the environment"));
    }
    Ok(())
}

fn require_store(engine: &str, stores: &[String], url: &str) -> Result<()> {
    let scheme = url.split(':').next().unwrap_or_default();
    match stores {
        _ if stores.iter().any(|own| own == scheme) => Ok(()),
        [] => Err(Error::bad_input(format!("{engine} takes no URL for --store"))),
        _ => Err(Error::bad_input(format!("{engine} takes no `{scheme}` URL for --store, only {}", stores.join(", ")))),
    }
}
