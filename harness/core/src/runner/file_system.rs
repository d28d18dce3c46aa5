//! Tells the faults of a file system from those of an engine.
//!
//! Where letter case is ignored, as it is on a Mac, the partitions `p=a` and `p=A` share one folder. A listing then
//! gives a live file under a path that the log does not have, so that VACUUM deletes it, and CONVERT takes the wrong
//! value. No engine promises more there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use deltacheck_log::Snapshot;
use deltacheck_model::{Catalog, Table, Value};

use super::session::Session;
use crate::checks::sink::Stop;

/// How macOS words `EILSEQ`, with which it refuses a name that holds a code point that Unicode has not assigned.
const REFUSED_NAME: &str = "Illegal byte sequence";

impl Session<'_> {
    /// Why the file system may be the cause of what went wrong in this step, whose failures follow the `earlier` ones.
    pub fn fault_of_file_system(&self, stop: Option<&Stop>, earlier: usize) -> Option<String> {
        let last = match stop {
            Some(Stop::Failed(failure)) => Some(&failure.detail),
            Some(Stop::Environment(cause)) => Some(cause),
            _ => None,
        };
        let details: Vec<_> = self.sink.failures[earlier..].iter().map(|failure| &failure.detail).chain(last).collect();
        let files = self.files.as_ref().filter(|_| !details.is_empty())?;
        let folder = files.folder()?;
        if details.iter().any(|detail| detail.contains(REFUSED_NAME)) {
            return Some("the file system refuses a character in a name".to_owned());
        }
        let mut names = folder.read_dir().ok()?.flatten().map(|entry| entry.file_name().to_ascii_uppercase());
        if !names.any(|name| is_spelled_otherwise(&folder.join(name))) {
            return None;
        }
        let name =
            partition_with_twin(&self.model.catalog).or_else(|| merged_folder(&folder, files.latest.as_ref()?))?;
        Some(format!("the file system ignores letter case, and takes {name:?} for another folder"))
    }
}

/// Whether `path` leads somewhere, though its folder holds nothing of just that name.
fn is_spelled_otherwise(path: &Path) -> bool {
    let mut entries = path.parent().and_then(|parent| parent.read_dir().ok()).into_iter().flatten().flatten();
    path.exists() && !entries.any(|entry| path.ends_with(entry.file_name()) && !entry.path().is_symlink())
}

/// A partition that differs only in letter case from another that its table has or had.
fn partition_with_twin(catalog: &Catalog) -> Option<String> {
    let tables = catalog.names().map(|name| Some(name.as_str())).chain([None]);
    tables.map(|table| catalog.history(table)).find_map(|history| {
        let versions = (0..history.latest().unwrap_or(0)).map(|version| history.table(version));
        let names: BTreeSet<String> = versions.chain(history.current()).flat_map(partitions).collect();
        let mut seen = BTreeMap::new();
        names.into_iter().find_map(|name| seen.insert(name.to_lowercase(), name))
    })
}

fn partitions(table: &Table) -> impl Iterator<Item = String> {
    let fields = table.definition.schema.fields.iter().enumerate();
    fields.filter(|(_, field)| table.definition.partition_by.contains(&field.name)).flat_map(|(place, field)| {
        table.rows.iter().map(move |row| match &row[place] {
            Value::String(text) => format!("{}={text}", field.name),
            Value::Binary(bytes) => format!("{}={}", field.name, String::from_utf8_lossy(bytes)),
            _ => format!("{}=", field.name),
        })
    })
}

/// A folder that the log spells in another way than the file system does. The model knows nothing of a random prefix,
/// or of a folder that a refused write left behind.
fn merged_folder(table: &Path, snapshot: &Snapshot) -> Option<String> {
    let vectors = snapshot.files().filter_map(|(_, add)| snapshot.vector_file(add.deletion_vector.as_ref()?).ok()?);
    let data = snapshot.files().map(|(path, _)| path).chain(snapshot.tombstones().map(|(path, _)| path));
    let files: Vec<String> = data.map(str::to_owned).chain(vectors).collect();
    let is_inside = |path: &&Path| path.components().all(|part| matches!(part, Component::Normal(_)));
    let folders: BTreeSet<&Path> =
        files.iter().map(Path::new).filter(is_inside).flat_map(|file| file.ancestors().skip(1)).collect();
    let mut below = folders.into_iter().filter(|folder| folder.file_name().is_some());
    below.find(|folder| is_spelled_otherwise(&table.join(folder))).map(|folder| folder.display().to_string())
}
