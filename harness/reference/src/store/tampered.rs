//! The store of a mutant, which may change a file on its way.

use std::io;
use std::sync::Arc;

use deltacheck_log::FileInfo;

use super::{Store, reads_through};
use crate::seams::Seams;

pub(crate) struct Tampered {
    pub inner: Arc<dyn Store>,
    pub seams: Seams,
}

reads_through!(Tampered, inner);

impl Tampered {
    fn changed(&self, path: &str, mut bytes: Vec<u8>) -> (String, Vec<u8>) {
        let mut path = path.to_owned();
        (self.seams.put)(&mut path, &mut bytes);
        (path, bytes)
    }
}

impl Store for Tampered {
    fn put(&self, path: &str, bytes: Vec<u8>) -> io::Result<()> {
        let (path, bytes) = self.changed(path, bytes);
        (self.seams.store)(&*self.inner, &path, bytes)
    }

    fn put_if_absent(&self, path: &str, bytes: Vec<u8>) -> io::Result<bool> {
        let (path, bytes) = self.changed(path, bytes);
        (self.seams.create)(&*self.inner, &path, bytes)
    }

    fn delete(&self, path: &str) -> io::Result<()> {
        self.inner.delete(path)
    }

    fn list_all(&self) -> io::Result<Vec<FileInfo>> {
        self.inner.list_all()
    }
}
