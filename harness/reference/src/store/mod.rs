//! Every storage call of the reference engine goes through [`Store`].

pub(crate) mod beside;
pub(crate) mod folder;
pub(crate) mod gated;
pub(crate) mod memory;
pub(crate) mod tampered;

use std::io;

use deltacheck_log::{FileInfo, Storage};

/// Write access to one table, on top of the reads of [`Storage`]. A reader sees all of a file or none of it.
pub(crate) trait Store: Storage {
    fn put(&self, path: &str, bytes: Vec<u8>) -> io::Result<()>;

    /// False, with nothing written, if there is such a file. Of two writers, one at most gets true.
    fn put_if_absent(&self, path: &str, bytes: Vec<u8>) -> io::Result<bool>;

    /// A file that is not there is no error.
    fn delete(&self, path: &str) -> io::Result<()>;

    /// Every file at any depth, each named by its path.
    fn list_all(&self) -> io::Result<Vec<FileInfo>>;
}

/// Implements [`Storage`] by a field that does.
macro_rules! reads_through {
    ($store:ty, $field:ident) => {
        impl deltacheck_log::Storage for $store {
            fn root(&self) -> &str {
                self.$field.root()
            }

            fn list(&self, folder: &str) -> std::io::Result<Vec<deltacheck_log::FileInfo>> {
                self.$field.list(folder)
            }

            fn size(&self, path: &str) -> std::io::Result<u64> {
                self.$field.size(path)
            }

            fn read(&self, path: &str, range: std::ops::Range<u64>) -> std::io::Result<bytes::Bytes> {
                self.$field.read(path, range)
            }
        }
    };
}
pub(crate) use reads_through;
