//! The logic of the fuzz targets, kept apart from libFuzzer so that `cargo test` runs it too.

use bytes::Bytes;

/// Parses a commit file with delta-rs. Whatever it accepts, it must be able to write and read again as the same
/// actions, since a checkpoint or a RESTORE does just that.
///
/// Returns how many actions it read, or `None` if it refused the file.
///
/// # Panics
/// If delta-rs panics, or if the actions do not survive the round trip.
pub fn commit_json(commit: &[u8]) -> Option<usize> {
    let parse = |bytes: Bytes| deltalake::logstore::get_actions(0, &bytes);
    let actions = parse(Bytes::copy_from_slice(commit)).ok()?;
    let lines: Vec<String> =
        actions.iter().map(|action| serde_json::to_string(action).expect("a parsed action can be written")).collect();
    let again = parse(lines.join("\n").into()).expect("delta-rs reads what it wrote");
    // A commit's provenance is free-form JSON, whose numbers need not survive to the last digit.
    let state = |action: &&deltalake::kernel::Action| !matches!(action, deltalake::kernel::Action::CommitInfo(_));
    assert!(actions.iter().filter(state).eq(again.iter().filter(state)), "{actions:?} came back as {again:?}");
    Some(actions.len())
}
