//! The store of one actor in a race.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use deltacheck_core::{Turnstile, Verb};
use deltacheck_log::{FileInfo, Storage};

use super::Store;

pub(crate) struct Gated {
    pub inner: Arc<dyn Store>,
    pub turnstile: Turnstile,
}

impl Gated {
    fn pass<T>(&self, verb: Verb, path: &str, call: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        self.turnstile.pass(verb, path, call).map_err(io::Error::other)?
    }
}

impl Storage for Gated {
    fn root(&self) -> &str {
        self.inner.root()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<FileInfo>> {
        self.pass(Verb::List, folder, || self.inner.list(folder))
    }

    fn size(&self, path: &str) -> io::Result<u64> {
        self.pass(Verb::Read, path, || self.inner.size(path))
    }

    fn read(&self, path: &str, range: Range<u64>) -> io::Result<Bytes> {
        self.pass(Verb::Read, path, || self.inner.read(path, range))
    }
}

impl Store for Gated {
    fn put(&self, path: &str, bytes: Vec<u8>) -> io::Result<()> {
        self.pass(Verb::Write, path, || self.inner.put(path, bytes))
    }

    fn put_if_absent(&self, path: &str, bytes: Vec<u8>) -> io::Result<bool> {
        let taken = io::ErrorKind::AlreadyExists;
        match self.pass(Verb::Write, path, || self.inner.put_if_absent(path, bytes)?.then_some(()).ok_or(taken.into()))
        {
            Err(error) if error.kind() == taken => Ok(false),
            done => done.map(|()| true),
        }
    }

    fn delete(&self, path: &str) -> io::Result<()> {
        self.pass(Verb::Delete, path, || self.inner.delete(path))
    }

    fn list_all(&self) -> io::Result<Vec<FileInfo>> {
        self.pass(Verb::List, "", || self.inner.list_all())
    }
}
