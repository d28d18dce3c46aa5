//! A table's log as one run of bytes: each file is a line `=== PATH` and its contents.
//!
//! One edit may be marked in it, as `<<<old|||new>>>`. It then stands for two logs, before the edit and after.

use std::ops::Range;

use deltacheck_log::MemoryStorage;

pub(crate) const FILE_MARK: &[u8] = b"\n=== ";
const EDIT_MARKS: [&[u8]; 3] = [b"<<<", b"|||", b">>>"];

/// Where one file lies in an archive.
pub(crate) struct Entry {
    pub path: Range<usize>,
    pub contents: Range<usize>,
}

fn find(bytes: &[u8], mark: &[u8], from: usize) -> Option<usize> {
    Some(from + memchr::memmem::find(&bytes[from..], mark)?)
}

pub(crate) fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(FILE_MARK)
}

/// Takes the log and the deletion vectors. No snapshot needs the data files.
pub(crate) fn pack(files: &MemoryStorage) -> Vec<u8> {
    let wanted = files.paths().into_iter().filter(|path| path.starts_with("_delta_log/") || path.ends_with(".bin"));
    wanted
        .flat_map(|path| [FILE_MARK, path.as_bytes(), b"\n", &files.get(&path).unwrap_or_default()].concat())
        .collect()
}

pub(crate) fn entries(archive: &[u8]) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut mark = find(archive, FILE_MARK, 0);
    while let Some(start) = mark.map(|mark| mark + FILE_MARK.len()) {
        mark = find(archive, FILE_MARK, start);
        let end = mark.unwrap_or(archive.len());
        let line_end = find(&archive[..end], b"\n", start).unwrap_or(end);
        entries.push(Entry { path: start..line_end, contents: end.min(line_end + 1)..end });
    }
    entries
}

pub(crate) fn unpack(archive: &[u8]) -> MemoryStorage {
    let files = MemoryStorage::default();
    for Entry { path, contents } in entries(archive) {
        files.put(&String::from_utf8_lossy(&archive[path]), archive[contents].to_vec(), 0);
    }
    files
}

pub(crate) fn mark_edit(archive: &[u8], old: Range<usize>, new: &[u8]) -> Vec<u8> {
    let [open, middle, close] = EDIT_MARKS;
    [&archive[..old.start], open, &archive[old.clone()], middle, new, close, &archive[old.end..]].concat()
}

pub(crate) struct Edited {
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    /// As `after`, in the strict JSON that a lenient reader takes the new text for.
    pub lenient: Option<Vec<u8>>,
    /// The file that the edit is in, as it was named before.
    pub path: String,
    pub is_renamed: bool,
}

/// `None` if no edit is marked.
pub(crate) fn split_edit(archive: &[u8]) -> Option<Edited> {
    let [open, middle, close] = EDIT_MARKS;
    let start = find(archive, open, 0)?;
    let between = find(archive, middle, start + open.len())?;
    let end = find(archive, close, between + middle.len())?;
    let with = |part: &[u8]| [&archive[..start], part, &archive[end + close.len()..]].concat();
    let (old, new) = (&archive[start + open.len()..between], &archive[between + middle.len()..end]);
    let lenient = strict_spelling(old, new).map(|text| with(text.as_bytes()));
    let (before, after) = (with(old), with(new));
    let entry = entries(&before).into_iter().rfind(|entry| entry.path.start <= start)?;
    let (is_renamed, path) = (start <= entry.path.end, String::from_utf8_lossy(&before[entry.path]).into_owned());
    Some(Edited { before, after, lenient, path, is_renamed })
}

/// A number or a boolean in the place of a string gets quotes, and a control character its escape.
fn strict_spelling(old: &[u8], new: &[u8]) -> Option<String> {
    let text = std::str::from_utf8(new).ok()?;
    if text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok() {
        return old.starts_with(b"\"").then(|| format!("\"{text}\""));
    }
    let escape = |it: char| if it < ' ' { format!("\\u{:04x}", it as u8) } else { it.to_string() };
    Some(text.chars().map(escape).collect()).filter(|escaped| escaped != text)
}
