//! That the files which the log names are there, with the size that it gives.

use super::{Added, Findings, Rule, Version};
use crate::data::{StoredFile, deletion_vector};
use crate::error::Error;
use crate::log::listing::Listing;

pub(super) struct DataFiles;

const EXISTS: &str = "file.live-exists";

impl Rule for DataFiles {
    fn added(&mut self, file: &Added<'_>, out: &mut Findings) {
        let is_inside = !file.path.starts_with('/') && !file.path.contains("://");
        let mut folders = file.path.split('/').rev().skip(1);
        // A partition column's name may start with an underscore, and a change file may double as a data file.
        if is_inside
            && let Some(hidden) =
                folders.find(|name| name.starts_with('_') && !name.contains('=') && *name != "_change_data")
        {
            out.breach("file.not-hidden", format!("it lies in the hidden folder `{hidden}`"));
        }
    }

    fn stored(&mut self, file: &Added<'_>, stored: &StoredFile, out: &mut Findings) {
        check_size(file.add.size, stored.size, out);
    }

    fn latest(&mut self, version: &Version<'_>, _: &Listing, out: &mut Findings) {
        if version.definition.supports("catalogManaged") {
            let reason = "the catalog may hold newer commits, so we cannot tell which files are live";
            return out.about("_delta_log").not_checked(EXISTS, reason);
        }
        let store = &version.data.store;
        for (path, live) in version.state.sorted_files() {
            let out = out.in_file(&live.file).line(live.line).about(path);
            let size = store.size(path);
            version.data.confirm(path, size.as_ref().ok().copied());
            match size {
                Ok(size) => check_size(live.action.size, size, out),
                Err(Error::Missing { .. }) => out.breach(EXISTS, "the file is live, and does not exist"),
                failed => drop(out.need(EXISTS, failed)),
            }
            let vector = live.action.deletion_vector.as_deref();
            match vector
                .and_then(|vector| deletion_vector::file_of(store, vector, path).ok()?)
                .map(|file| store.size(&file))
            {
                Some(Err(Error::Missing { file })) => {
                    out.breach(EXISTS, format!("its deletion vector, {file}, does not exist"))
                }
                Some(size) => drop(out.need(EXISTS, size)),
                None => {}
            }
        }
    }
}

pub(super) fn check_size(stated: Option<i64>, actual: u64, out: &mut Findings) {
    if let Some(stated) = stated.filter(|stated| u64::try_from(*stated) != Ok(actual)) {
        out.breach("file.size", format!("`size` is {stated}, and the file has {actual} bytes"));
    }
}
