//! What one case is allowed to use. Each switches much off, so that what is left happens often, and together.

use std::collections::BTreeSet;

use deltacheck_model::Vocabulary;

use super::dice::Dice;
use super::generator::Generator;
use super::profile::Profile;
use crate::capability::Capability::{self, *};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Append,
    Overwrite,
    ReplaceWhere,
    Delete,
    Update,
    Merge,
    /// The MERGE that updates what matches a key, and inserts the rest.
    Upsert,
    Optimize,
    Vacuum,
    Checkpoint,
    Select,
    Alter,
    /// Switches table features on.
    Upgrade,
    Constrain,
    Restore,
    CleanLog,
    AdvanceClock,
    Changes,
    History,
    Stream,
    Clone,
    RequireFeature,
    /// CREATE OR REPLACE of the table.
    Replace,
    /// Purges deleted rows, or clusters the table anew.
    Reorganize,
}

impl Kind {
    pub fn may_have_a_writer(self) -> bool {
        !matches!(
            self,
            Self::AdvanceClock | Self::Changes | Self::History | Self::Stream | Self::Clone | Self::RequireFeature
        )
    }
}

/// Each kind with its weight in most cases, in those about schemas, about history, and of many rows.
const WEIGHTS: [(Kind, [u16; 4]); 21] = [
    (Kind::Append, [12, 20, 16, 12]),
    (Kind::Overwrite, [8, 12, 16, 4]),
    (Kind::ReplaceWhere, [16, 6, 4, 8]),
    (Kind::Delete, [20, 8, 16, 12]),
    (Kind::Update, [20, 12, 10, 12]),
    (Kind::Merge, [28, 24, 8, 48]),
    (Kind::Optimize, [12, 8, 10, 12]),
    (Kind::Vacuum, [8, 2, 24, 0]),
    (Kind::Checkpoint, [12, 10, 16, 2]),
    (Kind::Select, [32, 14, 10, 12]),
    (Kind::Alter, [8, 40, 6, 0]),
    (Kind::Restore, [4, 8, 20, 2]),
    (Kind::CleanLog, [0, 0, 12, 0]),
    (Kind::AdvanceClock, [0, 0, 28, 0]),
    (Kind::Changes, [3, 3, 12, 2]),
    (Kind::History, [1, 1, 4, 0]),
    (Kind::Stream, [2, 0, 6, 0]),
    (Kind::Clone, [2, 1, 3, 0]),
    (Kind::RequireFeature, [1, 0, 0, 0]),
    (Kind::Replace, [2, 5, 4, 0]),
    (Kind::Reorganize, [3, 4, 2, 1]),
];

/// What a table may have or a write may ask for, each with its chance in percent in a case that leans towards it.
const FEATURES: [(Capability, u8); 22] = [
    (NestedTypes, 60),
    (Variant, 12),
    (AnyName, 40),
    (SchemaEvolution, 55),
    (MergeSchemaEvolution, 55),
    (SchemaReplacement, 40),
    (Transactions, 25),
    (ColumnMapping, 35),
    (TypeWidening, 30),
    (CheckConstraints, 40),
    (Invariants, 12),
    (GeneratedColumns, 25),
    (DefaultColumns, 20),
    (IdentityColumns, 20),
    (DeletionVectors, 35),
    (RowTracking, 20),
    (Clustering, 20),
    (InCommitTimestamps, 20),
    (V2Checkpoints, 20),
    (Convert, 12),
    (TimestampTravel, 50),
    (VacuumKeep, 50),
];

/// The protocol's names for those of the features that a reader must know.
const READER_FEATURES: [(Capability, &str); 5] = [
    (ColumnMapping, "columnMapping"),
    (TypeWidening, "typeWidening"),
    (DeletionVectors, "deletionVectors"),
    (V2Checkpoints, "v2Checkpoint"),
    (Variant, "variantType"),
];

/// The share of cases, in percent, that may have a feature which a reader refuses.
const REFUSABLE: u8 = 12;

/// Each `u8` is a chance in percent.
pub(super) struct Swarm {
    /// The generator's, or the one that [`Profile::Default`] has drawn of those that take more than one engine or actor.
    pub profile: Profile,
    /// What its steps are about.
    pub theme: Profile,
    pub kinds: Vec<(u16, Kind)>,
    declared: BTreeSet<Capability>,
    /// Those of the engine's capabilities that this case may use.
    allowed: BTreeSet<Capability>,
    /// Table features that this case does without, for the sake of its readers.
    shunned: BTreeSet<String>,
    /// After the first inserts.
    pub length: usize,
    pub edge_values: u8,
    pub nulls: u8,
    pub other_types: u8,
    pub computed: u8,
    /// That a function is called on an operand.
    pub calls: u8,
    pub compound: u8,
    pub invalid: u8,
    pub odd_names: u8,
    /// That a new row is an earlier one with one value changed.
    pub twins: u8,
    pub old_snapshots: bool,
    /// The table starts with few features, and gets more once it has rows.
    pub upgrades: bool,
    /// More columns than have statistics.
    pub wide: bool,
    /// Common types, tame values and everyday statements, so that no shallow bug ends the case short of a deep one.
    pub plain: bool,
    /// More rows, and values such as people store.
    pub everyday: bool,
}

impl Swarm {
    pub fn new(dice: &mut Dice<'_, '_>, generator: &Generator) -> Self {
        let (profile, declared) = (profile(dice, generator), &generator.engine.capabilities);
        let theme = match profile {
            Profile::Default => dice.weighted(&[
                (380, Profile::Serial),
                (130, Profile::Writers),
                (60, Profile::Expressions),
                (240, Profile::Schemas),
                (165, Profile::History),
                (24, Profile::Large),
                (1, Profile::Long),
            ]),
            Profile::Mixed => dice.pick(&[Profile::Serial, Profile::History]),
            Profile::Races | Profile::Faults => {
                dice.weighted(&[(5, Profile::Serial), (3, Profile::History), (2, Profile::Schemas)])
            }
            chosen => chosen,
        };
        let lean = match theme {
            Profile::Schemas => 100,
            Profile::Expressions => 0,
            Profile::History | Profile::Long => dice.pick(&[20, 60]),
            _ => dice.pick(&[0, 0, 30, 70]),
        };
        let mut allowed = declared.clone();
        for (feature, chance) in FEATURES {
            let is_theme = theme == Profile::History && matches!(feature, TimestampTravel | VacuumKeep | Transactions);
            if !(dice.percent(chance) && (is_theme || dice.percent(lean))) {
                allowed.remove(&feature);
            }
        }
        let shunned = if dice.percent(REFUSABLE) { BTreeSet::new() } else { generator.refused.clone() };
        for (feature, _) in READER_FEATURES.iter().filter(|(_, name)| shunned.contains(*name)) {
            allowed.remove(feature);
        }
        let (least, most) = match theme {
            Profile::Long => (120, 320),
            Profile::Large => (2, 3),
            Profile::History => dice.weighted(&[(5, (4, 9)), (4, (9, 16)), (1, (16, 30))]),
            Profile::Expressions => (5, 10),
            _ => dice.weighted(&[(65, (1, 4)), (30, (4, 9)), (5, (10, 30))]),
        };
        let swarm = Self {
            profile,
            theme,
            kinds: kinds(dice, theme, declared),
            declared: declared.clone(),
            allowed,
            shunned,
            length: dice.between(least, most),
            edge_values: dice.pick(&[0, 40, 70, 95]),
            nulls: dice.pick(&[0, 15, 15, 45]),
            other_types: dice.pick(&[0, 0, 20, 60]),
            computed: dice.pick(&[0, 0, 20, 50]),
            calls: dice.pick(&[0, 0, 15, 45]),
            compound: dice.pick(&[0, 25, 50]),
            invalid: dice.pick(&[0, 0, 0, 10, 30]),
            odd_names: dice.pick(&[0, 0, 0, 60]),
            twins: dice.pick(&[0, 0, 15, 60]),
            upgrades: lean > 0 && declared.contains(&SetProperties) && dice.percent(15),
            old_snapshots: theme == Profile::Writers
                || (profile == Profile::Default && theme != Profile::Serial && dice.percent(15)),
            wide: dice.percent(if theme == Profile::Schemas { 8 } else { 1 }),
            plain: dice.percent(match (profile, theme) {
                (_, Profile::Large | Profile::Long) => 70,
                (Profile::Mixed, _) | (_, Profile::History) => 50,
                (_, Profile::Schemas | Profile::Writers) => 30,
                _ => 0,
            }),
            everyday: false,
        };
        match theme {
            _ if swarm.plain => Self {
                edge_values: 0,
                nulls: dice.pick(&[0, 0, 15]),
                other_types: 0,
                computed: 0,
                calls: 0,
                compound: 0,
                invalid: 0,
                odd_names: 0,
                twins: 0,
                old_snapshots: theme == Profile::Writers,
                wide: swarm.wide && theme != Profile::Large,
                ..swarm
            },
            Profile::Expressions => {
                Self { other_types: dice.pick(&[20, 60]), computed: dice.pick(&[20, 50]), compound: 50, ..swarm }
            }
            Profile::Schemas => Self { odd_names: dice.pick(&[0, 0, 60]), computed: dice.pick(&[0, 20]), ..swarm },
            Profile::History | Profile::Long => {
                Self { other_types: 0, computed: 0, invalid: dice.pick(&[0, 5]), ..swarm }
            }
            Profile::Large => Self { invalid: 0, wide: false, ..swarm },
            _ => swarm,
        }
    }

    /// The same for an everyday case, which has just these `features`, as far as the engine and its readers do.
    pub fn tame(self, features: &[Capability]) -> Self {
        let is_optional = |own: &Capability| FEATURES.iter().any(|(feature, _)| feature == own);
        let is_shunned = |own: &Capability| READER_FEATURES.iter().any(|(it, name)| it == own && self.shuns(name));
        let is_wanted = |own: &Capability| !is_shunned(own) && (features.contains(own) || !is_optional(own));
        Self {
            allowed: self.declared.iter().copied().filter(is_wanted).collect(),
            kinds: vec![(1, Kind::Append)],
            edge_values: 0,
            nulls: 12,
            other_types: 0,
            computed: 8,
            calls: 10,
            compound: 15,
            invalid: 5,
            twins: 0,
            upgrades: false,
            wide: false,
            plain: false,
            everyday: true,
            ..self
        }
    }

    pub fn allows(&self, capability: Capability) -> bool {
        self.allowed.contains(&capability)
    }

    /// Whether the engine has it, even if this case leaves it off.
    pub fn declares(&self, capability: Capability) -> bool {
        self.declared.contains(&capability)
    }

    pub fn vocabulary(&self) -> Vocabulary {
        match (self.allows(SparkFunctions), self.allows(CommonFunctions)) {
            (true, _) => Vocabulary::Spark,
            (false, true) => Vocabulary::CommonFunctions,
            (false, false) => Vocabulary::Operators,
        }
    }

    pub fn shuns(&self, feature: &str) -> bool {
        self.shunned.contains(feature)
    }
}

fn profile(dice: &mut Dice<'_, '_>, generator: &Generator) -> Profile {
    if generator.profile != Profile::Default {
        return generator.profile;
    }
    let engine = &generator.engine;
    let mixes = engine.co_writer.is_some() && engine.capabilities.contains(&ForeignFiles);
    let races = engine.capabilities.contains(&Races);
    let shares = [(mixes, 10, Profile::Mixed), (races, 2, Profile::Races), (races, 1, Profile::Faults)];
    let shares = shares.map(|(is_possible, share, profile)| (if is_possible { share } else { 0 }, profile));
    let rest = 100 - shares.iter().map(|(share, _)| share).sum::<u16>();
    dice.weighted(&[&[(rest, Profile::Default)], &shares[..]].concat())
}

fn kinds(dice: &mut Dice<'_, '_>, theme: Profile, declared: &BTreeSet<Capability>) -> Vec<(u16, Kind)> {
    let column = match theme {
        Profile::Schemas => 1,
        Profile::History | Profile::Long => 2,
        Profile::Large => 3,
        _ => 0,
    };
    let is_possible = |kind: Kind| {
        let any_of: &[Capability] = match kind {
            Kind::Append | Kind::Select => return theme != Profile::Expressions || kind == Kind::Select,
            Kind::ReplaceWhere => &[ReplaceWhere],
            Kind::Delete => &[Delete],
            Kind::Update => &[Update],
            Kind::Merge | Kind::Upsert => &[Merge, Upsert],
            _ if theme == Profile::Expressions => &[],
            Kind::Overwrite => &[Overwrite],
            Kind::Optimize => &[Optimize],
            Kind::Vacuum => &[VacuumFull, VacuumLite],
            Kind::Checkpoint => &[Checkpoint],
            Kind::Alter => &[AddColumns, SetProperties, CheckConstraints],
            Kind::Upgrade => &[SetProperties],
            Kind::Constrain => &[CheckConstraints],
            Kind::Restore => &[Restore],
            Kind::CleanLog => &[CleanLog],
            Kind::AdvanceClock => &[Clock],
            Kind::Changes => &[ChangeFeed],
            Kind::History => &[History],
            Kind::Stream => &[Stream],
            Kind::Clone => &[ShallowClone, DeepClone],
            Kind::RequireFeature => &[ForeignFiles],
            Kind::Replace => &[ReplaceTable],
            Kind::Reorganize => &[Purge, Recluster],
        };
        any_of.iter().any(|capability| declared.contains(capability))
    };
    let usual: Vec<(u16, Kind)> =
        WEIGHTS.iter().filter(|(kind, _)| is_possible(*kind)).map(|(kind, weights)| (weights[column], *kind)).collect();
    let factors: &[u16] = match theme {
        Profile::Expressions | Profile::Long | Profile::Large => &[1],
        Profile::History => &[1, 1, 0, 1, 3],
        _ => &[1, 0, 0, 1, 3],
    };
    let mut kinds: Vec<(u16, Kind)> = usual.iter().map(|(weight, kind)| (weight * dice.pick(factors), *kind)).collect();
    if theme == Profile::Long {
        kinds[0].0 *= 8;
    }
    if kinds.iter().map(|(weight, _)| weight).sum::<u16>() < 8 { usual } else { kinds }
}
