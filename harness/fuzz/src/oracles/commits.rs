//! Commits. Each of an engine's parsers must agree with ours.

use deltacheck_log::actions::{Action, DeletionVector, StringMap};
use deltacheck_log::build::json_lines;
use deltacheck_log::formats::parse_commit;
use deltacheck_parsers::Parsers;

use super::state::{describe_metadata, describe_protocol, filled};
use super::{FILE, decoded};
use crate::trial::{Trial, failure};

/// The actions that make up a table's state.
const KINDS: [&str; 7] = ["add", "remove", "cdc", "metaData", "protocol", "txn", "domainMetadata"];

/// Each action's kind, with those of its fields that every parser keeps.
type Outline = Vec<(&'static str, String)>;

pub(crate) fn commit_json<P: Parsers>(trial: &mut Trial, commit: &[u8]) {
    compare::<P>(trial, commit, false);
}

/// With `is_valid`, neither parser may refuse the commit.
pub(super) fn compare<P: Parsers>(trial: &mut Trial, commit: &[u8], is_valid: bool) {
    let ours = trial.ours("parse_commit", || parse_commit(commit, FILE).ok()).flatten();
    let by_serde = trial.theirs("get_actions", || P::commit_by_serde(commit)).flatten();
    let Some(ours) = ours else { return };
    let expected = outline(&ours);
    let again = trial.ours("parse_commit", || parse_commit(json_lines(&ours).as_bytes(), FILE).ok());
    if again.is_some_and(|again| again.map(|again| outline(&again)).as_ref() != Some(&expected)) {
        trial.fail_ours(failure("commit", "round-trip", "", "deltacheck does not read back a commit that it writes"));
    }
    // The kernel's parser is slow to set up, and slower with each kind. Text that is no commit gets to it in
    // `mutated_log`.
    let is_named = |kind: &&str| expected.iter().any(|(own, _)| own == kind);
    let kinds: Vec<&str> = KINDS.into_iter().filter(is_named).collect();
    let by_kernel =
        trial.theirs("read_json_files", || (!kinds.is_empty()).then(|| P::commit_by_kernel(commit, &kinds)));
    for (parser, answer) in [("get_actions", by_serde), ("read_json_files", by_kernel.flatten())] {
        match answer.map(|answer| answer.map(|lines| parse_commit(&lines, FILE).map(|actions| outline(&actions)))) {
            Some(Ok(Ok(found))) if found != expected => {
                let differs = |index: &usize| expected.get(*index) != found.get(*index);
                let index = (0..expected.len()).find(differs).unwrap_or(expected.len());
                let (ours, theirs) = (expected.get(index), found.get(index));
                let kind = ours.or(theirs).map_or("", |(kind, _)| kind);
                let title = format!("`{parser}` misreads the action `{kind}`");
                trial.fail(failure("commit", kind, parser, title).detail(trial.both(ours, theirs)));
            }
            Some(Err(message)) if is_valid => {
                let title = format!("`{parser}` refuses a valid commit");
                trial.fail(failure("commit", "refused", parser, title).error(&message));
            }
            _ => {}
        }
    }
}

fn outline(actions: &[Action]) -> Outline {
    let file = |path: &str, values: &Option<StringMap>, size: Option<i64>, vector: &Option<Box<DeletionVector>>| {
        format!("{:?} {:?} {size:?} {vector:?}", decoded(path), values.as_ref().map(filled).unwrap_or_default())
    };
    let fields = |action: &Action| match action {
        Action::Add(add) => {
            let file = file(&add.path, &add.partition_values, add.size, &add.deletion_vector);
            Some(format!("{file} {:?} {:?} {:?}", add.data_change, add.base_row_id, add.stats))
        }
        Action::Remove(it) => Some(file(&it.path, &it.partition_values, it.size, &it.deletion_vector)),
        Action::Cdc(cdc) => Some(file(&cdc.path, &cdc.partition_values, cdc.size, &None)),
        Action::Metadata(metadata) => Some(describe_metadata(metadata)),
        Action::Protocol(protocol) => Some(describe_protocol(protocol)),
        Action::Txn(txn) => Some(format!("{txn:?}")),
        Action::DomainMetadata(domain) => Some(format!("{domain:?}")),
        _ => None,
    };
    actions.iter().filter_map(|action| Some((action.name(), fields(action)?))).collect()
}
