//! The facts of a race, which are those of its end.

use deltacheck_model::{Race, Turn};

use super::{Facts, Words};

/// Facts of a step that speak of the table or the case, and so of the whole race.
const OF_THE_TABLE: [&str; 6] = ["after:", "property:", "had:", "partitioned", "checkpoint-due", "log-expired"];

/// A call or a fault as a trigger spells it.
pub(super) fn word(words: &str) -> String {
    words.to_lowercase().replace(' ', "-")
}

/// `actors` are the facts of the race's steps, each taken by itself.
pub(super) fn facts(race: &Race, turns: &[Turn], mut actors: Vec<Facts>) -> Facts {
    let mut own = Words::from(["race".to_owned()]);
    own.extend(race.steps.iter().map(|step| format!("racer:{}", step.action.name())));
    for (call, fault) in turns.iter().filter_map(|turn| turn.up_to.zip(turn.fault)) {
        own.extend([format!("fault:{}", word(fault.words())), format!("at:{}", word(call.words()))]);
    }
    let mut columns = vec![Words::new(); actors.iter().map(|actor| actor.columns.len()).max().unwrap_or(0)];
    for (all, words) in actors.iter().flat_map(|actor| actor.columns.iter().enumerate()) {
        columns[all].extend(words.iter().cloned());
    }
    // Any actor may come last, and so meet all that the others wrote.
    for (place, actor) in actors.iter_mut().enumerate() {
        let rivals = race.steps.iter().enumerate().filter(|(other, _)| *other != place);
        actor.step.extend(rivals.flat_map(|(_, step)| ["stale".to_owned(), format!("since:{}", step.action.name())]));
        actor.step.extend(own.iter().cloned());
        for (words, all) in actor.columns.iter_mut().zip(&columns) {
            words.extend(all.iter().filter(|word| word.starts_with("holds:")).cloned());
        }
    }
    let first = actors.first().into_iter().flat_map(|actor| &actor.step);
    own.extend(first.filter(|word| OF_THE_TABLE.iter().any(|start| word.starts_with(start))).cloned());
    Facts { step: own, columns, actors }
}
