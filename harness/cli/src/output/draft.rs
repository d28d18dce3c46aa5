//! Writes a file so that a reader sees the old one or the new one, never a part.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::exit::{Error, Result};

pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    // A link stays a link, and the file behind it changes.
    let write = || replace(&path.canonicalize().unwrap_or_else(|_| path.to_owned()), contents);
    let written = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| write());
    written.map_err(|error| Error::not_done(format!("cannot write {}: {error}", path.display())))
}

pub(super) fn replace(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let mut draft = Draft::of(path)?;
    draft.file().write_all(contents.as_ref())?;
    draft.finish()
}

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
