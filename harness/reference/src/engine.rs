//! The reference engine, as the runner sees it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use deltacheck_core::{
    Capability, Commit, Engine, EngineError, EngineInfo, Metrics, Racer, Reading, Rows, Source, Turnstile,
};
use deltacheck_log::scratch::{Scratch, ScratchFolder};
use deltacheck_log::{MemoryStorage, Storage};
use deltacheck_model::{ChangeRange, Request, Scan, VersionRef};
use tempfile::TempDir;

use crate::error::{Error, Result};
use crate::mutants::Mutant;
use crate::seams::Seams;
use crate::store::{Store, beside::Beside, folder::Folder, gated::Gated, memory::Memory, tampered::Tampered};
use crate::table::{Table, Version};

type Reply<T> = std::result::Result<T, EngineError>;

/// The reference writer, as an [`Engine`].
pub struct Reference {
    /// Where each table gets a folder. Without it, they are in `memory`.
    parent: Option<PathBuf>,
    mutant: Option<Mutant>,
    pub(crate) memory: Arc<MemoryStorage>,
    session: Session,
}

/// All that belongs to one case.
struct Session {
    table: Table,
    /// As it is, below what a mutant does to it.
    store: Arc<dyn Store>,
    /// How many actors have raced on it.
    actors: u64,
    scratch: Arc<dyn Scratch>,
    writers: HashMap<String, Rc<Version>>,
    clones: HashMap<String, Table>,
    /// The last version that each streaming reader has seen.
    streams: HashMap<String, u64>,
    /// Deleted with the session.
    folder: Option<TempDir>,
}

impl Session {
    fn new(store: Arc<dyn Store>, scratch: Arc<dyn Scratch>, mutant: Option<Mutant>) -> Self {
        let seams = mutant.map_or(Seams::CLEAN, Mutant::seams);
        let own = if mutant.is_some() { Arc::new(Tampered { inner: store.clone(), seams }) } else { store.clone() };
        let (writers, clones, streams) = Default::default();
        Self { table: Table::new(own, seams), store, actors: 0, scratch, writers, clones, streams, folder: None }
    }

    /// The table that a writer works on, and the version that it starts from.
    fn start(&self, writer: Option<&str>) -> Result<(&Table, Option<Rc<Version>>)> {
        let table = writer.and_then(|name| self.clones.get(name)).unwrap_or(&self.table);
        let held = writer.and_then(|name| self.writers.get(name));
        Ok((table, held.map_or_else(|| table.newest(), |held| Ok(Some(held.clone())))?))
    }

    fn write(&mut self, writer: Option<&str>, request: &Request) -> Result<Metrics> {
        let (table, start) = self.start(writer)?;
        let (seams, mut request) = (table.seams, request.clone());
        if let Some(start) = &start {
            (seams.request)(&mut request, &start.design);
            if (seams.refuses)(&request, start) {
                return Err(Error::invalid("the operation failed"));
            }
        }
        let (mut number, metrics) = table.write(start, &request)?;
        if let Some(held) = writer.and_then(|name| self.writers.get_mut(name)) {
            (seams.held)(held.number(), &mut number);
            if number != held.number() {
                *held = self.table.version(number)?;
            }
        }
        Ok(metrics)
    }

    fn read(&self, mut source: Source<'_>, scan: &Scan) -> Result<Reading> {
        let mut scan = scan.clone();
        (self.table.seams.scan)(&mut source, &mut scan);
        let (table, version) = match source {
            Source::Version(number) => (&self.table, Some(self.table.version(number)?)),
            Source::Time(time) => (&self.table, Some(self.table.travel(&VersionRef::Time(time))?)),
            Source::Writer(name) => self.start(Some(name))?,
            Source::Latest => (
                &self.table,
                Some(self.table.latest().or_else(|error| (self.table.seams.fallback)(&self.table).ok_or(error))?),
            ),
        };
        table.read(&*version.ok_or_else(|| Error::invalid("there is no table"))?, &scan)
    }
}

impl Reference {
    /// Keeps each table in memory.
    pub fn in_memory() -> Self {
        let memory = Arc::<MemoryStorage>::default();
        let session = Session::new(Arc::new(Memory::new(memory.clone())), memory.clone(), None);
        Self { parent: None, mutant: None, memory, session }
    }

    /// Each table gets a folder in `parent`, which goes when the next begins.
    pub fn in_folder(parent: PathBuf) -> Self {
        Self { parent: Some(parent), ..Self::in_memory() }
    }

    /// Plants one bug in it.
    pub fn with_mutant(self, mutant: Mutant) -> Self {
        Self { mutant: Some(mutant), ..self }
    }

    fn enter(&mut self, folder: &Path) -> Result<()> {
        self.session = Session::new(Arc::new(Folder::new(folder)?), Arc::new(ScratchFolder::new(folder)?), self.mutant);
        Ok(())
    }
}

impl Engine for Reference {
    fn info(&self) -> EngineInfo {
        let mut info =
            EngineInfo::able_to_do_all("reference", self.mutant.map_or(env!("CARGO_PKG_VERSION"), |it| it.name));
        info.capabilities.extend([Capability::StorageChoices, Capability::Races]);
        info.capabilities.extend(Capability::OF_SPARK);
        info
    }

    fn begin(&mut self) -> Reply<()> {
        if let Some(parent) = &self.parent {
            let folder = tempfile::Builder::new().prefix("t").tempdir_in(parent).map_err(Error::from)?;
            self.enter(folder.path())?;
            self.session.folder = Some(folder);
        } else {
            self.memory = Arc::default();
            self.session = Session::new(Arc::new(Memory::new(self.memory.clone())), self.memory.clone(), self.mutant);
        }
        Ok(())
    }

    fn attach(&mut self, folder: &Path) -> Reply<()> {
        Ok(self.enter(folder)?)
    }

    fn open(&mut self, writer: &str) -> Reply<()> {
        self.session.writers.insert(writer.to_owned(), self.session.table.latest()?);
        Ok(())
    }

    fn write(&mut self, writer: Option<&str>, request: &Request) -> Reply<Metrics> {
        let mut reply = self.session.write(writer, request).map_err(EngineError::from);
        (self.session.table.seams.reply)(request, &mut reply);
        reply
    }

    fn read(&mut self, source: Source<'_>, scan: &Scan) -> Reply<Reading> {
        Ok(self.session.read(source, scan)?)
    }

    fn files(&self) -> Option<Arc<dyn Storage>> {
        Some(self.session.scratch.clone())
    }

    fn scratch(&self) -> Option<Arc<dyn Scratch>> {
        Some(self.session.scratch.clone())
    }

    fn refresh(&mut self) -> Reply<()> {
        self.session.table.forget();
        Ok(())
    }

    fn changes(&mut self, range: &ChangeRange) -> Reply<Rows> {
        Ok(self.session.table.changes(range)?)
    }

    fn history(&mut self) -> Reply<Vec<Commit>> {
        Ok(self.session.table.history()?)
    }

    fn stream(&mut self, reader: &str) -> Reply<Rows> {
        let (seen, rows) = self.session.table.stream(self.session.streams.get(reader).copied())?;
        self.session.streams.insert(reader.to_owned(), seen);
        Ok(rows)
    }

    fn clone_table(&mut self, name: &str, deep: bool) -> Reply<()> {
        let source = &self.session.table;
        let clone = Table::new(Arc::new(Beside::new(source.store.clone())), source.seams);
        clone.clone_from_table(source, deep)?;
        self.session.clones.insert(name.to_owned(), clone);
        Ok(())
    }

    fn racer(&mut self, turnstile: Turnstile) -> Reply<Racer> {
        self.session.actors += 1;
        let store = Arc::new(Gated { inner: self.session.store.clone(), turnstile });
        let (scratch, mutant, number) = (self.session.scratch.clone(), self.mutant, self.session.actors);
        Ok(Box::new(move || {
            let session = Session::new(store, scratch, mutant);
            session.table.name_apart(number);
            Ok(Box::new(Self { parent: None, mutant, memory: Arc::default(), session }))
        }))
    }
}
