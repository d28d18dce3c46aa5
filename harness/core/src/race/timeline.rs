//! Draws the calls of a race, with a lane for each actor and time running down.

use deltacheck_model::Call;

use super::Event;

pub(crate) fn timeline(actors: &[&str], events: &[Event]) -> String {
    let mut cells: Vec<(usize, String)> = Vec::new();
    for (place, event) in events.iter().enumerate() {
        // Of an actor's reads and side files, only the first of each turn is shown.
        let begins_turn = place == 0 || events[place - 1].actor != event.actor;
        let is_minor = matches!(
            event.call,
            Call::ListLog | Call::ReadPointer | Call::ReadCheckpoint | Call::ReadCommit | Call::WriteSideFile
        );
        if !is_minor || begins_turn || event.fault.is_some() {
            cells.push((event.actor, words(event)));
        }
    }
    cells.dedup();
    let width = |lane: usize| {
        let own = cells.iter().filter(|(actor, _)| *actor == lane).map(|(_, text)| text.len());
        own.fold(actors[lane].chars().count(), usize::max) + 3
    };
    let heads: String = actors.iter().enumerate().map(|(lane, name)| format!("{name:0$}", width(lane))).collect();
    let lines = cells.iter().map(|(lane, text)| format!("{:1$}{text}", "", (0..*lane).map(width).sum()));
    std::iter::once(heads.trim_end().to_owned()).chain(lines).collect::<Vec<_>>().join("\n")
}

fn words(event: &Event) -> String {
    let call = match (event.call, event.version) {
        (Call::WriteCommit, Some(version)) => format!("writing version {version}"),
        (call, _) => call.words().to_lowercase(),
    };
    match event.fault {
        Some(fault) => format!("{call} {}", fault.words().to_lowercase()),
        None if event.call == Call::WriteCommit && !event.is_done => format!("{call}, which is taken"),
        None => call,
    }
}
