//! Where data files go, and how the log spells that.

use deltacheck_core::choices::Paths;
use deltacheck_log::actions::StringMap;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Transaction;

pub(super) const NULL_FOLDER: &str = "__HIVE_DEFAULT_PARTITION__";
/// Well within what file systems allow for one name.
const LONGEST_FOLDER: usize = 200;
/// Needless escapes are left to the choice `escaped`, so that a case which depends on them says so.
#[rustfmt::skip]
const IN_A_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'=').remove(b'+').remove(b'&')
    .remove(b'!').remove(b'$').remove(b'(').remove(b')').remove(b',').remove(b';').remove(b'@');
const IN_A_FOLDER: &AsciiSet = &CONTROLS
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'\'')
    .add(b'*')
    .add(b'/')
    .add(b':')
    .add(b'=')
    .add(b'?')
    .add(b'\\')
    .add(b'{')
    .add(b'[')
    .add(b']')
    .add(b'^');

impl Transaction<'_> {
    /// A new file's path below `top`, and its URI.
    pub(super) fn place_file(&self, top: &str, partition: &StringMap) -> (String, String) {
        let (id, choice) = (self.table.fresh_id().to_string(), self.design.choices.paths);
        let path = match choice {
            Paths::Flat => format!("{top}{id}"),
            Paths::Odd => format!("{top}é +&/100% %20 #{id}.parquet"),
            _ if self.design.is_set("delta.randomizeFilePrefixes") => format!("{top}{}/part-{id}.parquet", &id[..2]),
            _ => {
                let names = self.design.partitions().map(|(_, column)| column.physical_name());
                let folders: String = names.map(|name| folder(name, partition.get(name))).collect();
                format!("{top}{folders}part-{id}.parquet")
            }
        };
        let spelled = match choice {
            Paths::Escaped => {
                path.bytes().map(|it| if it == b'/' { "/".to_owned() } else { format!("%{it:02x}") }).collect()
            }
            Paths::Absolute => format!("{}{}", self.table.store.root(), uri(&path)),
            _ => uri(&path),
        };
        (path, spelled)
    }
}

pub(super) fn uri(path: &str) -> String {
    utf8_percent_encode(path, IN_A_URI).to_string()
}

/// As Hive names it. Readers take the value from the log, so a long one can be cut.
fn folder(column: &str, value: Option<&str>) -> String {
    let value = value.filter(|text| !text.is_empty()).unwrap_or(NULL_FOLDER);
    let name = format!("{}={}", utf8_percent_encode(column, IN_A_FOLDER), utf8_percent_encode(value, IN_A_FOLDER));
    let end = name.len().min(LONGEST_FOLDER);
    let end = name[..end].rfind('%').filter(|escape| escape + 3 > end).unwrap_or(end);
    format!("{}/", &name[..end])
}
