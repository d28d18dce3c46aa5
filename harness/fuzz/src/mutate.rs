//! One small edit to a valid log, chosen by a fuzzer's bytes.

use std::ops::Range;
use std::sync::OnceLock;

use arbitrary::Unstructured;

use crate::archive::{self, Entry};
use crate::generate;

pub(crate) const DICE: usize = 32;
/// Writing a log takes far longer than reading it, so the edits are made to a fixed set of logs.
const LOGS: usize = 64;

#[rustfmt::skip]
const VALUES: &[&str] = &[
    "null", "0", "-1", "1.5", "2147483648", "9223372036854775807", "9223372036854775808", "18446744073709551615",
    "-9223372036854775808", "1e400", "true", "\"\"", "\"0\"", "\"x\"", "\"%\"", "\"//\"", "\"a:b\"", "\"\\ud800\"", "{}", "[]",
];

type Edit = (Range<usize>, Vec<u8>);

/// The archive of a generated log, with an edit marked in it.
pub(crate) fn log(input: &[u8]) -> Option<Vec<u8>> {
    static GENERATED: [OnceLock<(Vec<u8>, Vec<Entry>)>; LOGS] = [const { OnceLock::new() }; LOGS];
    if archive::is_archive(input) {
        return None;
    }
    let mut dice = Unstructured::new(input);
    let index = dice.choose_index(LOGS).unwrap_or(0);
    let (log, entries) = GENERATED[index].get_or_init(|| {
        let log = generate::log(&generate::dice(index as u64)).unwrap_or_default();
        let entries = archive::entries(&log);
        (log, entries)
    });
    Some(edit(log, entries, dice).map_or_else(|| log.clone(), |(old, new)| archive::mark_edit(log, old, &new)))
}

fn edit(log: &[u8], entries: &[Entry], mut dice: Unstructured<'_>) -> Option<Edit> {
    let Entry { path, contents } = dice.choose(entries).ok()?;
    let (kind, roll): (u8, u16) = dice.arbitrary().ok()?;
    let within = |part: &Range<usize>| part.start + usize::from(roll) % part.len().max(1);
    let at = within(contents);
    // The run of bytes around `at` that none of `ends` interrupts.
    let around = |ends: &[u8]| {
        let start =
            (contents.start..at).rfind(|index| ends.contains(&log[*index])).map_or(contents.start, |end| end + 1);
        start..(at..contents.end).find(|index| ends.contains(&log[*index])).unwrap_or(contents.end)
    };
    let up_to = |length: usize| at..contents.end.min(at + length);
    Some(match kind % 10 {
        0 => (path.start..path.start, b"lost/".to_vec()),
        1 => (within(path)..within(path) + 1, vec![*dice.choose(b"0129+x.").ok()?]),
        2 => (at..contents.end, Vec::new()),
        3 => (around(b"\n"), Vec::new()),
        4 => (around(b"\n").start..around(b"\n").start, [&log[around(b"\n")], b"\n"].concat()),
        5 => (around(b",{}"), Vec::new()),
        6 | 7 => (around(b":,{}[]"), dice.choose(VALUES).ok()?.as_bytes().to_vec()),
        8 => (up_to(1), vec![dice.arbitrary().ok()?]),
        _ => (up_to(dice.choose_index(8).ok()?), dice.take_rest().iter().take(8).copied().collect()),
    })
}
