//! A table in a folder, where other engines can reach it.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use deltacheck_log::FileInfo;
use deltacheck_log::scratch::{Scratch, ScratchFolder};
use tempfile::NamedTempFile;

use super::{Store, reads_through};

pub(crate) struct Folder {
    path: PathBuf,
    files: ScratchFolder,
}

reads_through!(Folder, files);

impl Folder {
    pub fn new(path: &Path) -> io::Result<Self> {
        Ok(Self { path: path.to_owned(), files: ScratchFolder::new(path)? })
    }

    /// The bytes in a hidden file, and the place that it is to be renamed to.
    fn stage(&self, path: &str, bytes: &[u8]) -> io::Result<(NamedTempFile, PathBuf)> {
        let target = self.path.join(path);
        let folder = target.parent().unwrap_or(&self.path);
        fs::create_dir_all(folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        // The file system's own clock can lag the one that tombstones are stamped by.
        file.as_file().set_modified(SystemTime::now())?;
        Ok((file, target))
    }
}

impl Store for Folder {
    fn put(&self, path: &str, bytes: Vec<u8>) -> io::Result<()> {
        let (file, target) = self.stage(path, &bytes)?;
        file.persist(target).map(drop).map_err(|failure| failure.error)
    }

    fn put_if_absent(&self, path: &str, bytes: Vec<u8>) -> io::Result<bool> {
        let (file, target) = self.stage(path, &bytes)?;
        match file.persist_noclobber(target) {
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Ok(false),
            done => done.map(|_| true).map_err(|failure| failure.error),
        }
    }

    fn delete(&self, path: &str) -> io::Result<()> {
        match fs::remove_file(self.path.join(path)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            done => done,
        }
    }

    fn list_all(&self) -> io::Result<Vec<FileInfo>> {
        self.files.walk()
    }
}
