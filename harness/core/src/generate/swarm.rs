//! What one case is allowed to use. Each switches much off, so that what is left happens often, and together.

use super::Profile;
use super::dice::Dice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Append,
    Overwrite,
    ReplaceWhere,
    Delete,
    Update,
    Merge,
    Optimize,
    Vacuum,
    Checkpoint,
    Select,
}

const USUAL_WEIGHTS: [(u16, Kind); 10] = [
    (3, Kind::Append),
    (2, Kind::Overwrite),
    (4, Kind::ReplaceWhere),
    (5, Kind::Delete),
    (5, Kind::Update),
    (7, Kind::Merge),
    (3, Kind::Optimize),
    (2, Kind::Vacuum),
    (3, Kind::Checkpoint),
    (8, Kind::Select),
];

/// Each `u8` is a chance in percent.
pub(super) struct Swarm {
    pub kinds: Vec<(u16, Kind)>,
    /// After the first inserts.
    pub length: usize,
    pub edge_values: u8,
    pub nulls: u8,
    pub other_types: u8,
    pub computed: u8,
    pub compound: u8,
    pub invalid: u8,
    pub odd_names: u8,
    pub old_snapshots: bool,
}

impl Swarm {
    pub fn new(dice: &mut Dice<'_, '_>, profile: Profile) -> Self {
        let mut kinds: Vec<_> =
            USUAL_WEIGHTS.iter().map(|(weight, kind)| (weight * dice.pick(&[1, 0, 0, 1, 3]), *kind)).collect();
        if kinds.iter().all(|(weight, _)| *weight == 0) {
            kinds = USUAL_WEIGHTS.to_vec();
        }
        let (least, most) = dice.weighted(&[(65, (1, 4)), (30, (4, 9)), (5, (10, 30))]);
        let swarm = Self {
            kinds,
            length: dice.between(least, most),
            edge_values: dice.pick(&[0, 40, 70, 95]),
            nulls: dice.pick(&[0, 15, 15, 45]),
            other_types: dice.pick(&[0, 0, 20, 60]),
            computed: dice.pick(&[0, 0, 20, 50]),
            compound: dice.pick(&[0, 25, 50]),
            invalid: dice.pick(&[0, 0, 0, 10, 30]),
            odd_names: dice.pick(&[0, 0, 0, 60]),
            old_snapshots: match profile {
                Profile::Default | Profile::Expressions => dice.percent(25),
                Profile::Serial => false,
                Profile::Writers => true,
            },
        };
        if profile != Profile::Expressions {
            return swarm;
        }
        let has_predicate =
            |kind: &Kind| matches!(kind, Kind::ReplaceWhere | Kind::Delete | Kind::Update | Kind::Merge | Kind::Select);
        Self {
            kinds: USUAL_WEIGHTS.into_iter().filter(|(_, kind)| has_predicate(kind)).collect(),
            length: swarm.length + 4,
            other_types: dice.pick(&[20, 60]),
            computed: dice.pick(&[20, 50]),
            compound: 50,
            ..swarm
        }
    }
}
