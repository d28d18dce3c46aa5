//! Action reconciliation: what is left of a run of actions.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::actions::{Action, Add, DomainMetadata, Metadata, Protocol, Remove, Txn, vector_id};
use crate::definition::Definition;
use crate::error::{Error, Result};
use crate::log::ActionFile;
use crate::log::checkpoint::Checkpoint;
use crate::storage::Root;

/// An action, and where it stands in the log.
#[derive(Debug)]
pub(crate) struct Placed<T> {
    pub action: Arc<T>,
    pub file: Arc<str>,
    pub line: u64,
}

impl<T> Clone for Placed<T> {
    fn clone(&self) -> Self {
        Self { action: self.action.clone(), file: self.file.clone(), line: self.line }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub protocol: Option<Placed<Protocol>>,
    pub metadata: Option<Placed<Metadata>>,
    /// By resolved path. A data file is live with one deletion vector at most.
    pub files: HashMap<String, Placed<Add>>,
    /// By resolved path and the id of the deletion vector.
    pub tombstones: BTreeMap<(String, String), Arc<Remove>>,
    pub transactions: BTreeMap<String, Arc<Txn>>,
    /// Removed ones too.
    pub domains: BTreeMap<String, Arc<DomainMetadata>>,
}

impl State {
    pub fn of_checkpoint(checkpoint: &Checkpoint, root: &Root) -> Self {
        let mut state = Self::default();
        checkpoint.files().for_each(|file| state.apply(file, root));
        state
    }

    pub fn apply(&mut self, file: &ActionFile, root: &Root) {
        self.files.reserve(file.actions.len());
        for (line, action) in &file.actions {
            macro_rules! placed {
                ($action:expr) => {
                    Placed { action: $action.clone(), file: file.path.clone(), line: *line }
                };
            }
            match action {
                Action::Add(add) => {
                    let key = (root.resolve(&add.path).into_owned(), vector_id(&add.deletion_vector));
                    self.tombstones.remove(&key);
                    self.files.insert(key.0, placed!(add));
                }
                Action::Remove(remove) => {
                    let key = (root.resolve(&remove.path).into_owned(), vector_id(&remove.deletion_vector));
                    if self.live(&key.0, &key.1).is_some() {
                        self.files.remove(&key.0);
                    }
                    self.tombstones.insert(key, remove.clone());
                }
                Action::Protocol(protocol) => self.protocol = Some(placed!(protocol)),
                Action::Metadata(metadata) => self.metadata = Some(placed!(metadata)),
                Action::Txn(txn) => drop(self.transactions.insert(txn.app_id.clone(), txn.clone())),
                Action::DomainMetadata(domain) => drop(self.domains.insert(domain.domain.clone(), domain.clone())),
                Action::Cdc(_) | Action::CommitInfo(_) | Action::Sidecar(_) | Action::CheckpointMetadata(_) => {}
            }
        }
    }

    /// The logical file with this resolved path and this deletion vector.
    pub fn live(&self, path: &str, vector: &str) -> Option<&Arc<Add>> {
        self.files.get(path).map(|live| &live.action).filter(|add| vector_id(&add.deletion_vector) == vector)
    }

    pub fn sorted_files(&self) -> Vec<(&str, &Placed<Add>)> {
        let mut files: Vec<_> = self.files.iter().map(|(path, add)| (path.as_str(), add)).collect();
        files.sort_unstable_by_key(|(path, _)| *path);
        files
    }

    pub fn live_domains(&self) -> impl Iterator<Item = &Arc<DomainMetadata>> {
        self.domains.values().filter(|domain| domain.removed != Some(true))
    }

    /// The configuration of a live domain, if it is JSON.
    pub fn domain_json(&self, name: &str) -> Option<serde_json::Value> {
        let domain = self.domains.get(name).filter(|domain| domain.removed != Some(true))?;
        serde_json::from_str(domain.configuration.as_deref()?).ok()
    }

    /// `first_file` is where the replay began, and so where a protocol and metadata should have been.
    pub fn definition(&self, first_file: &str) -> Result<Arc<Definition>> {
        let lacks =
            |name| Error::invalid("log.protocol-and-metadata", first_file, format!("the table has no `{name}` action"));
        let protocol = self.protocol.as_ref().ok_or_else(|| lacks("protocol"))?;
        protocol.action.require_readable()?;
        let metadata = self.metadata.as_ref().ok_or_else(|| lacks("metaData"))?;
        let definition = Definition::new(protocol.action.clone(), metadata.action.clone(), &metadata.file);
        definition.map(Arc::new).map_err(|error| error.at_line(metadata.line))
    }
}
