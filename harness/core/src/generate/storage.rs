//! How the table of a case is stored, for an engine that lets the case choose.

use std::collections::BTreeMap;

use deltacheck_model::{Action, Alter, Definition, Operation, Query, Step};

use super::dice::Dice;
use crate::choices::{Choices, UNREADABLE};

const VECTORS: &str = "delta.enableDeletionVectors";

type Properties = BTreeMap<String, String>;

/// Makes some choices for a new table.
pub(super) fn choose(dice: &mut Dice<'_, '_>, definition: &mut Definition) {
    let count = dice.weighted(&[(2, 0), (3, 1), (3, 2), (3, 4), (1, 8)]);
    definition.properties.extend(choices(dice, count));
    // Few real writers leave deletion vectors, so they get more than their share.
    if dice.percent(20) {
        definition.properties.insert(VECTORS.to_owned(), "true".to_owned());
    }
}

/// The same, for a table that another engine goes on to write. Each feature that it needs shows in Delta's own
/// properties, by which that engine's capabilities are judged.
pub(super) fn choose_for_another(dice: &mut Dice<'_, '_>, definition: &mut Definition) {
    choose(dice, definition);
    let properties = &mut definition.properties;
    properties.retain(|key, value| key != "deltacheck.features" || value == "listed");
    if properties.get("deltacheck.checkpoint").is_some_and(|kind| kind.starts_with("v2")) {
        properties.insert("delta.checkpointPolicy".to_owned(), "v2".to_owned());
    }
    if dice.percent(50) {
        properties.insert(VECTORS.to_owned(), "true".to_owned());
    }
}

/// Changes the choices, so that one table has files of several kinds.
pub(super) fn choose_again(dice: &mut Dice<'_, '_>) -> Vec<Step> {
    dice.percent(3).then(|| setting(choices(dice, 2))).into_iter().collect()
}

/// Now and then a case ends by making a table that every reader must refuse, and reading it.
pub(super) fn spoil_table(dice: &mut Dice<'_, '_>) -> Vec<Step> {
    let found = Choices::ALL.iter().find(|(key, _)| *key == UNREADABLE).filter(|_| dice.percent(5));
    let spoiling = found.map(|(key, values)| setting([((*key).to_owned(), dice.pick(&values[1..]).to_owned())].into()));
    spoiling.into_iter().flat_map(|step| [step, Action::Select(Query::default()).into()]).collect()
}

fn setting(properties: Properties) -> Step {
    Action::Write(Operation::Alter(Alter::SetProperties(properties))).into()
}

fn choices(dice: &mut Dice<'_, '_>, count: usize) -> Properties {
    let all = Choices::ALL.iter().copied().filter(|(key, _)| *key != UNREADABLE).collect();
    dice.several(all, count).into_iter().flat_map(|each| choice(dice, each)).collect()
}

/// A value other than the default, with the properties that give it a chance to show.
fn choice(dice: &mut Dice<'_, '_>, (key, values): (&str, &[&str])) -> Properties {
    let value = dice.pick(&values[1..]);
    let checkpoints = ("delta.checkpointInterval", dice.pick(&["2", "1", "3"]));
    let companions = match (key.trim_start_matches("deltacheck."), value) {
        ("vectors", _) => vec![(VECTORS, "true")],
        ("checkpoint" | "pointer", _) => vec![checkpoints],
        ("sidecars", _) => {
            vec![checkpoints, ("deltacheck.checkpoint", dice.pick(&["v2-json", "v2-parquet", "v2-classic"]))]
        }
        ("statistics", _) if dice.percent(30) => vec![checkpoints, ("delta.checkpoint.writeStatsAsStruct", "true")],
        ("features", "iceberg-v1" | "iceberg-v2") => vec![("delta.columnMapping.mode", "name")],
        _ => Vec::new(),
    };
    companions.into_iter().chain([(key, value)]).map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}
