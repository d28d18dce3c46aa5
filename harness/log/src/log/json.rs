//! Reads a file that has one action on each line: a commit, a compaction or a JSON checkpoint.

use super::{ActionFile, Record};
use crate::actions::Action;
use crate::error::{Error, Result};
use crate::limits::JSON_BYTES;
use crate::storage::Store;

const RULE: &str = "action.well-formed";
/// Reading in pieces makes a huge file of rubbish fail on its first piece.
const PIECE_BYTES: u64 = 8 << 20;

pub(crate) fn read(store: &Store, path: &str, size: u64) -> Result<ActionFile> {
    let mut lines = Lines { file: ActionFile::new(path, size), number: 0 };
    let mut unfinished = Vec::new();
    for start in (0..size).step_by(PIECE_BYTES as usize) {
        let piece = store.read(path, start..size.min(start + PIECE_BYTES))?;
        let whole_lines = piece.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1);
        if whole_lines > 0 {
            unfinished.extend_from_slice(&piece[..whole_lines]);
            lines.parse(&unfinished)?;
            unfinished.clear();
        }
        unfinished.extend_from_slice(&piece[whole_lines..]);
        lines.require_object(&unfinished, lines.number + 1)?;
    }
    lines.parse(&unfinished)?;
    Ok(lines.file)
}

/// Reads the bytes of a commit. Unknown actions are left out, and errors name `file`.
pub fn parse_commit(bytes: &[u8], file: &str) -> Result<Vec<Action>> {
    let mut lines = Lines { file: ActionFile::new(file, bytes.len() as u64), number: 0 };
    lines.parse(bytes)?;
    Ok(lines.file.actions.into_iter().map(|(_, action)| action).collect())
}

struct Lines {
    file: ActionFile,
    number: u64,
}

impl Lines {
    fn parse(&mut self, bytes: &[u8]) -> Result<()> {
        let text = std::str::from_utf8(bytes).map_err(|error| {
            let before = bytes[..error.valid_up_to()].iter().filter(|byte| **byte == b'\n').count() as u64;
            Error::invalid(RULE, &self.file.path, "the line is not UTF-8").at_line(self.number + before + 1)
        })?;
        for line in text.split_terminator('\n') {
            self.number += 1;
            if line.trim_ascii_start().is_empty() {
                continue;
            }
            self.require_object(line.as_bytes(), self.number)?;
            let record: Record = serde_json::from_str(line)
                .map_err(|error| Error::json(RULE, &self.file.path, "the action", &error).at_line(self.number))?;
            self.file.push(self.number, record);
        }
        Ok(())
    }

    /// Judges a line by its start and its length alone.
    fn require_object(&self, line: &[u8], number: u64) -> Result<()> {
        if line.trim_ascii_start().first().is_some_and(|first| *first != b'{') {
            return Err(Error::invalid(RULE, &self.file.path, "the line is not a JSON object").at_line(number));
        }
        if line.len() as u64 > JSON_BYTES {
            return Err(Error::not_read(
                &self.file.path,
                format!("line {number} is over the limit of {JSON_BYTES} bytes"),
            ));
        }
        Ok(())
    }
}
