//! A new prefix in a user's object store: the only thing there that deltacheck writes to or deletes.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::sync::Arc;

use crate::storage::{ObjectStorage, Storage};

/// All that lies under it is deleted when it is dropped.
pub struct ScratchPrefix(Arc<ObjectStorage>);

impl ScratchPrefix {
    /// Picks a random name below `url`, and asks the store that nothing has it. Credentials come from the environment.
    pub fn below(url: &str) -> io::Result<Self> {
        // The name would land in the query, and leave the prefix as the user's own.
        if url.contains(['?', '#']) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "a store's URL takes no query or fragment"));
        }
        let url = format!("{}/deltacheck-{:016x}/", url.trim_end_matches('/'), RandomState::new().hash_one(()));
        let storage = ObjectStorage::from_environment(&url)?;
        if !storage.everything()?.is_empty() {
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, format!("{url} is in use")));
        }
        Ok(Self(Arc::new(storage)))
    }

    /// The URL of the prefix.
    pub fn url(&self) -> &str {
        self.0.root()
    }

    /// What lies under it, to read.
    pub fn files(&self) -> Arc<dyn Storage> {
        self.0.clone()
    }

    /// As dropping it does, but with the error.
    pub fn clear(&self) -> io::Result<()> {
        self.0.delete_everything()
    }
}

impl Drop for ScratchPrefix {
    fn drop(&mut self) {
        drop(self.clear());
    }
}
