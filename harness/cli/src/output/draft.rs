//! Writes a file so that a reader sees the old one or the new one, never a part.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

pub struct Draft<'a> {
    path: &'a Path,
    temporary: NamedTempFile,
}

impl<'a> Draft<'a> {
    pub fn of(path: &'a Path) -> io::Result<Self> {
        // The last step is a rename, which would put a plain file in the place of a device or a pipe.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(Self {
            path,
            temporary: tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?,
        })
    }

    pub fn file(&mut self) -> &mut File {
        self.temporary.as_file_mut()
    }

    pub fn finish(self) -> io::Result<()> {
        self.temporary.persist(self.path)?;
        Ok(())
    }
}
