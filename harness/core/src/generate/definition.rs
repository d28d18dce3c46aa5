//! The table of a case: its columns, partitioning and properties.

use std::collections::BTreeMap;

use deltacheck_model::{DataType, Definition, Field, Schema, same_name};

use super::dice::Dice;
use super::swarm::Swarm;

const PLAIN_NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];
/// Mixed case, SQL's keywords, and the names of the log's own fields.
const ODD_NAMES: [&str; 12] =
    ["A", "Key", "myValue", "ID", "order", "select", "date", "path", "size", "numRecords", "_x", "größe"];

/// Each with the values that it may take.
const PROPERTIES: [(&str, &[&str]); 12] = [
    ("delta.enableChangeDataFeed", &["true"]),
    ("delta.checkpointInterval", &["1", "2", "3"]),
    ("delta.deletedFileRetentionDuration", &["interval 0 hours", "interval 2 days", "interval 2 weeks"]),
    ("delta.isolationLevel", &["WriteSerializable", "Serializable"]),
    ("delta.appendOnly", &["true", "false"]),
    ("delta.dataSkippingNumIndexedCols", &["0", "1", "2", "-1"]),
    ("delta.checkpoint.writeStatsAsStruct", &["true", "false"]),
    ("delta.checkpoint.writeStatsAsJson", &["false"]),
    ("delta.targetFileSize", &["1", "2000"]),
    ("delta.randomizeFilePrefixes", &["true"]),
    ("delta.enableDeletionVectors", &["true"]),
    ("delta.setTransactionRetentionDuration", &["interval 1 days"]),
];

pub(super) fn data_type(dice: &mut Dice<'_, '_>) -> DataType {
    let precision = dice.pick(&[10, 1, 5, 9, 18, 19, 20, 38, 38]);
    let decimal = DataType::Decimal { precision, scale: dice.pick(&[2, 0, 6, 18, precision]).min(precision) };
    dice.weighted(&[
        (4, DataType::Integer),
        (3, DataType::Long),
        (1, DataType::Short),
        (1, DataType::Byte),
        (6, DataType::String),
        (3, DataType::Double),
        (2, DataType::Float),
        (4, decimal),
        (2, DataType::Boolean),
        (2, DataType::Binary),
        (2, DataType::Date),
        (2, DataType::Timestamp),
        (2, DataType::TimestampNtz),
    ])
}

pub(super) fn definition(dice: &mut Dice<'_, '_>, swarm: &Swarm) -> Definition {
    let mut fields: Vec<Field> = Vec::new();
    let not_null = dice.pick(&[0, 0, 40]);
    for plain in &PLAIN_NAMES[..dice.weighted(&[(2, 1), (5, 2), (4, 3), (2, 4), (1, 5)])] {
        let odd = dice.percent(swarm.odd_names).then(|| dice.pick(&ODD_NAMES));
        let is_free = |name: &&str| fields.iter().all(|field| !same_name(&field.name, name));
        let name = odd.filter(is_free).unwrap_or(plain).to_owned();
        // Columns of one type can be compared with each other.
        let repeated = dice.pick_some(&fields).filter(|_| dice.percent(20));
        let data_type = repeated.map_or_else(|| data_type(dice), |field| field.data_type);
        fields.push(Field { name, data_type, nullable: !dice.percent(not_null) });
    }
    let schema = Schema::new(fields);
    let partitions = dice.weighted(&[(4, 0), (4, 1), (2, 2)]).min(schema.fields.len() - 1);
    let partition_by = dice.several(schema.names(), partitions);

    let mut properties = BTreeMap::new();
    let count = dice.weighted(&[(5, 0), (3, 1), (2, 2), (1, 4)]);
    for (key, values) in dice.several(PROPERTIES.to_vec(), count) {
        properties.insert(key.to_owned(), dice.pick(values).to_owned());
    }
    if dice.percent(5) {
        properties.insert("owner".to_owned(), dice.pick(&["data team", "", "é \"x\""]).to_owned());
    }
    Definition { schema, partition_by, properties }
}
