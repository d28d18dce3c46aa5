//! Storage whose files deltacheck may rewrite.

use std::io;

use bytes::Bytes;

use crate::storage::{FileInfo, MemoryStorage, Storage};

/// A table whose files may be rewritten. A user's table is never one.
pub trait Scratch: Storage {
    /// Every file, each named by its path from the table's folder.
    fn walk(&self) -> io::Result<Vec<FileInfo>>;

    /// Makes or replaces a file, with its modification time in milliseconds.
    fn replace(&self, path: &str, bytes: Bytes, modified: i64) -> io::Result<()>;

    /// All the bytes of a file.
    fn content(&self, file: &FileInfo) -> io::Result<Bytes> {
        if file.size == 0 { Ok(Bytes::new()) } else { self.read(&file.name, 0..file.size) }
    }
}

impl Scratch for MemoryStorage {
    fn walk(&self) -> io::Result<Vec<FileInfo>> {
        let paths = self.paths();
        let folders: std::collections::BTreeSet<&str> =
            paths.iter().map(|path| path.rsplit_once('/').map_or("", |(folder, _)| folder)).collect();
        let mut files = Vec::new();
        for folder in folders {
            files.extend(self.list(folder)?.into_iter().map(|file| within(folder, file)));
        }
        Ok(files)
    }

    fn replace(&self, path: &str, bytes: Bytes, modified: i64) -> io::Result<()> {
        self.put(path, bytes, modified);
        Ok(())
    }
}

pub(super) fn within(folder: &str, file: FileInfo) -> FileInfo {
    if folder.is_empty() { file } else { FileInfo { name: format!("{folder}/{}", file.name), ..file } }
}
