//! Types, names and the columns that are made of them.

use deltacheck_model::{DataType, Field, same_name};

use super::dice::Dice;
use super::swarm::Swarm;
use crate::capability::Capability;

/// Mixed case, SQL's keywords, the names of the log's own fields, and marks that quote or that make a path.
#[rustfmt::skip]
const ODD_NAMES: [&str; 20] = [
    "A", "Key", "myValue", "ID", "order", "select", "date", "path", "size", "numRecords", "_x", "größe", "a.b", "a`b",
    "a-b", "a\"b", "a/b", "50%", "1st", "element",
];
/// Parquet's first writers took none of these.
const SPECIAL_NAMES: [&str; 6] = ["a b", "first name", "a,b", "x=y", "f(x)", "{a}"];

pub(super) fn primitive(dice: &mut Dice<'_, '_>) -> DataType {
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

/// Makes the columns and fields of one table.
pub(super) struct Columns<'a, 'dice, 'bytes> {
    pub dice: &'a mut Dice<'dice, 'bytes>,
    pub swarm: &'a Swarm,
    pub is_mapped: bool,
}

impl Columns<'_, '_, '_> {
    /// One that none of `taken` has.
    pub fn name(&mut self, taken: &[Field]) -> String {
        let is_free = |name: &str| taken.iter().all(|field| !same_name(&field.name, name));
        let is_special = (self.is_mapped || self.swarm.allows(Capability::AnyName)) && self.dice.percent(35);
        let odd = self.dice.pick(if is_special { &SPECIAL_NAMES[..] } else { &ODD_NAMES });
        if self.dice.percent(self.swarm.odd_names) && is_free(odd) {
            return odd.to_owned();
        }
        let mut plain = ('a'..='h').map(String::from).chain((9..).map(|number| format!("c{number}")));
        plain.find(|name| is_free(name)).unwrap_or_default()
    }

    /// A nullable one, to stand beside `others`. `depth` is how many levels of parts it may have.
    pub fn field(&mut self, others: &[Field], depth: u8) -> Field {
        // Columns of one type can be compared with each other, and mistaken for each other.
        let repeated = self.dice.pick_some(others).filter(|_| self.dice.percent(if depth == 2 { 25 } else { 45 }));
        let data_type = repeated.map_or_else(|| self.data_type(depth), |field| field.data_type.loosened());
        Field::nullable(self.name(others), data_type)
    }

    pub fn data_type(&mut self, depth: u8) -> DataType {
        if self.swarm.allows(Capability::Variant) && self.dice.percent(25) {
            return DataType::Variant;
        }
        if depth == 0 || !self.swarm.allows(Capability::NestedTypes) || !self.dice.percent(50) {
            let common = self.dice.pick(&[DataType::Integer, DataType::Long, DataType::String]);
            return if self.swarm.plain { common } else { primitive(self.dice) };
        }
        match self.dice.below(7) {
            0..=2 => self.structure(depth - 1),
            3..=5 if self.dice.percent(60) => DataType::array(self.structure(depth - 1)),
            3..=5 => DataType::array(self.data_type(depth - 1)),
            _ => {
                let key = self.dice.pick(&[DataType::String, DataType::String, DataType::Integer, DataType::Date]);
                DataType::map(key, self.data_type(depth - 1))
            }
        }
    }

    pub fn structure(&mut self, depth: u8) -> DataType {
        let mut fields = Vec::new();
        for _ in 0..self.dice.weighted(&[(2, 1), (5, 2), (2, 3)]) {
            fields.push(self.field(&fields, depth));
        }
        DataType::Struct(fields)
    }

    /// Adds a field to one of the structs in `data_type`. Returns whether it has any.
    pub fn grow(&mut self, data_type: &mut DataType) -> bool {
        match data_type {
            DataType::Struct(fields) => {
                let place = self.dice.below(fields.len());
                if !(self.dice.percent(40) && self.grow(&mut fields[place].data_type)) {
                    fields.push(self.field(fields, 1));
                }
                true
            }
            DataType::Array { element: inner, .. } | DataType::Map { value: inner, .. } => self.grow(inner),
            _ => false,
        }
    }
}

/// The same type, with the fields of each struct in any order.
pub(super) fn shuffled(dice: &mut Dice<'_, '_>, data_type: &DataType) -> DataType {
    match data_type {
        DataType::Struct(fields) => {
            let fields: Vec<Field> =
                fields.iter().map(|field| Field::nullable(&field.name, shuffled(dice, &field.data_type))).collect();
            DataType::Struct(dice.several(fields, usize::MAX))
        }
        DataType::Array { element, .. } => DataType::array(shuffled(dice, element)),
        DataType::Map { key, value, .. } => DataType::map((**key).clone(), shuffled(dice, value)),
        leaf => leaf.clone(),
    }
}
