//! Everyday cases: each runs every common statement on a common table, and the tables take turns at the features.

use deltacheck_model::{DataType, Definition, Field, Schema};

use super::definition::add_rules;
use super::dice::Dice;
use super::generator::Generator;
use super::plot::expiry;
use super::profile::Profile;
use super::properties::{CHANGE_FEED, feature_properties, some_properties};
use super::swarm::{Kind, Swarm};
use super::types::{Columns, primitive};
use crate::capability::Capability::{self, *};

/// What sets one table apart from the plainest.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Focus {
    Nothing,
    Feature(Capability),
    NotNull,
    Properties,
    Names,
    /// The co-writer begins it.
    Foreign,
    Large,
    Wide,
}

/// The commonest come first.
const FOCI: [Focus; 22] = [
    Focus::Nothing,
    Focus::Feature(ChangeData),
    Focus::NotNull,
    Focus::Feature(NestedTypes),
    Focus::Feature(OldSnapshots),
    Focus::Feature(CheckConstraints),
    Focus::Feature(DeletionVectors),
    Focus::Feature(ColumnMapping),
    Focus::Feature(GeneratedColumns),
    Focus::Feature(Clock),
    Focus::Foreign,
    Focus::Properties,
    Focus::Names,
    Focus::Large,
    Focus::Feature(Clustering),
    Focus::Feature(TypeWidening),
    Focus::Feature(DefaultColumns),
    Focus::Feature(IdentityColumns),
    Focus::Feature(RowTracking),
    Focus::Feature(InCommitTimestamps),
    Focus::Feature(V2Checkpoints),
    Focus::Wide,
];

#[rustfmt::skip]
const STATEMENTS: [Kind; 16] = [
    Kind::Upsert, Kind::Merge, Kind::Merge, Kind::Merge, Kind::Update, Kind::Update, Kind::Delete, Kind::Delete,
    Kind::ReplaceWhere, Kind::Overwrite, Kind::Optimize, Kind::Checkpoint, Kind::Restore, Kind::Vacuum, Kind::Alter,
    Kind::Select,
];
/// Each costs as much as a whole case of few rows.
const STATEMENTS_ON_MANY_ROWS: [Kind; 4] = [Kind::Update, Kind::Delete, Kind::Optimize, Kind::Merge];
/// One more than have statistics.
const WIDE: usize = 33;

/// The outline of one everyday case.
pub(super) struct Everyday {
    foci: [Focus; 2],
    is_partitioned: bool,
    /// How often the cases before it have been through all the foci.
    round: usize,
}

impl Everyday {
    /// The first two rounds take each focus alone, with partitions and without. Each later one pairs it with another.
    pub fn numbered(number: usize, generator: &Generator) -> Self {
        let engine = &generator.engine;
        let is_possible = |focus: &Focus| match focus {
            Focus::Feature(feature) => engine.capabilities.contains(feature),
            Focus::Foreign => engine.co_writer.is_some() && engine.capabilities.contains(&ForeignFiles),
            _ => true,
        };
        let foci: Vec<Focus> = FOCI.into_iter().filter(is_possible).collect();
        let (round, place) = (number / foci.len(), number % foci.len());
        let is_cheap = |focus: &Focus| !matches!(focus, Focus::Large | Focus::Wide);
        let second = Some(foci[(place + round.saturating_sub(1)) % foci.len()]).filter(is_cheap);
        let foci = [foci[place], second.filter(|_| foci[place] != Focus::Large).unwrap_or(Focus::Nothing)];
        Self { foci, is_partitioned: (round + place).is_multiple_of(2), round }
    }

    fn has(&self, focus: Focus) -> bool {
        self.foci.contains(&focus)
    }

    pub fn swarm(&self, dice: &mut Dice<'_, '_>, generator: &Generator) -> Swarm {
        let own = self.foci.iter().filter_map(|it| if let Focus::Feature(own) = it { Some(*own) } else { None });
        let mut features: Vec<Capability> = own.chain([VacuumKeep]).collect();
        let options = [
            (SchemaEvolution, 60),
            (MergeSchemaEvolution, 60),
            (SchemaReplacement, 40),
            (Transactions, 25),
            (TimestampTravel, 30),
        ];
        features.extend(options.into_iter().filter(|(_, chance)| dice.percent(*chance)).map(|(option, _)| option));
        let has_writers = self.has(Focus::Feature(OldSnapshots));
        let theme = match () {
            () if self.has(Focus::Large) => Profile::Large,
            () if self.has(Focus::Feature(Clock)) => Profile::History,
            () => Profile::Serial,
        };
        let mut swarm = Swarm::new(dice, generator).tame(&features);
        swarm.profile = if self.has(Focus::Foreign) { Profile::Mixed } else { Profile::Default };
        (swarm.theme, swarm.old_snapshots) = (theme, has_writers);
        swarm.odd_names = if self.has(Focus::Names) { 70 } else { 0 };
        swarm.edge_values = if self.round < 2 { 0 } else { dice.pick(&[0, 15, 40]) };
        swarm
    }

    pub fn definition(&self, dice: &mut Dice<'_, '_>, swarm: &Swarm) -> Definition {
        let mut table = Definition { properties: feature_properties(dice, swarm, 100), ..Definition::default() };
        if self.has(Focus::Feature(ChangeData)) {
            table.properties.insert(CHANGE_FEED.to_owned(), "true".to_owned());
        }
        table.schema = self.schema(Columns { dice, swarm, is_mapped: table.is_mapped() });
        let fields = &table.schema.fields;
        if swarm.allows(Clustering) {
            table.cluster_by = vec![dice.pick(&fields[..2]).name];
        } else if self.is_partitioned {
            let count = if fields.len() > 3 && dice.percent(25) { 2 } else { 1 };
            let keys = fields[1..].iter().filter(|field| field.data_type.is_primitive()).take(count);
            table.partition_by = keys.map(|field| field.name.clone()).collect();
        }
        if self.has(Focus::Properties) {
            table.properties.extend(some_properties(dice, swarm, &table, 3));
        }
        add_rules(dice, swarm, &mut table);
        table
    }

    /// A key, a column that suits a partition, and a few others.
    fn schema(&self, mut columns: Columns<'_, '_, '_>) -> Schema {
        use DataType::{Boolean, Date, Double, Integer, Long, String, Timestamp};
        let dice = &mut *columns.dice;
        let key = if self.has(Focus::Large) { Long } else { dice.pick(&[Long, Long, Integer, String]) };
        let mut types = vec![key, dice.pick(&[String, String, String, Date, Integer])];
        let money = DataType::Decimal { precision: 10, scale: 2 };
        let common = [String, String, Integer, Long, Double, money, Boolean, Date, Timestamp];
        for _ in 0..if self.has(Focus::Large) { 1 } else { dice.between(1, 3) } {
            types.push(if dice.percent(20) { primitive(dice) } else { dice.pick(&common) });
        }
        if columns.swarm.allows(NestedTypes) {
            let (inner, leaf) = (columns.structure(1), columns.dice.pick(&[String, Long]));
            types.push(columns.structure(1));
            let lists = [DataType::array(inner), DataType::array(leaf.clone()), DataType::map(String, leaf)];
            types.push(columns.dice.pick(&lists));
        }
        if self.has(Focus::Wide) {
            types.resize(WIDE, Integer);
        }
        let mut fields: Vec<Field> = Vec::new();
        for data_type in types {
            let is_required = self.has(Focus::NotNull) && (fields.is_empty() || columns.dice.percent(40));
            fields.push(Field { nullable: !is_required, ..Field::nullable(columns.name(&fields), data_type) });
        }
        Schema::new(fields)
    }

    /// The steps after the first inserts.
    pub fn plot(&self, dice: &mut Dice<'_, '_>, swarm: &Swarm) -> Vec<Kind> {
        if self.has(Focus::Large) {
            return [vec![Kind::Upsert], dice.several(STATEMENTS_ON_MANY_ROWS.to_vec(), 1)].concat();
        }
        let mut kinds = STATEMENTS.to_vec();
        kinds.extend(self.has(Focus::Feature(ChangeData)).then_some([Kind::Changes; 2]).into_iter().flatten());
        kinds.extend(swarm.old_snapshots.then_some([Kind::Upsert; 2]).into_iter().flatten());
        kinds.extend(dice.percent(30).then_some(Kind::History));
        kinds.extend(dice.percent(15).then_some(Kind::Replace));
        kinds.extend((swarm.allows(DeletionVectors) || swarm.allows(Clustering)).then_some(Kind::Reorganize));
        let mut kinds = dice.several(kinds, usize::MAX);
        if swarm.theme == Profile::History {
            kinds.splice(3..3, expiry(dice));
        }
        if swarm.allows(CheckConstraints) {
            kinds.insert(0, Kind::Constrain);
        }
        kinds
    }
}
