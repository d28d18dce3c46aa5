//! A table in memory.

use std::io;
use std::sync::{Arc, Mutex};

use deltacheck_log::scratch::Scratch;
use deltacheck_log::{FileInfo, MemoryStorage, now};

use super::{Store, reads_through};

pub(crate) struct Memory {
    files: Arc<MemoryStorage>,
    /// Held from the look at a path to the write.
    creating: Mutex<()>,
}

reads_through!(Memory, files);

impl Memory {
    pub fn new(files: Arc<MemoryStorage>) -> Self {
        Self { files, creating: Mutex::default() }
    }
}

impl Store for Memory {
    fn put(&self, path: &str, bytes: Vec<u8>) -> io::Result<()> {
        self.files.put(path, bytes, now());
        Ok(())
    }

    fn put_if_absent(&self, path: &str, bytes: Vec<u8>) -> io::Result<bool> {
        let _turn = self.creating.lock();
        if self.files.get(path).is_some() { Ok(false) } else { self.put(path, bytes).map(|()| true) }
    }

    fn delete(&self, path: &str) -> io::Result<()> {
        self.files.delete(path);
        Ok(())
    }

    fn list_all(&self) -> io::Result<Vec<FileInfo>> {
        self.files.walk()
    }
}
