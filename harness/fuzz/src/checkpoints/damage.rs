//! One edit to a footer or to the header of a page, which leaves it well-formed Thrift.

use super::Dice;
use super::thrift::{BYTE, FALSE, I32, I64, TRUE, Value};

/// Edits `value`, or more often something inside it.
pub fn edit(value: &mut Value, dice: &mut Dice) {
    let is_for_a_part = !dice.one_in(4);
    match value {
        Value::Number(code @ (TRUE | FALSE), number) => {
            *code ^= TRUE ^ FALSE;
            *number = (*code).into();
        }
        Value::Number(_, number) => *number = dice.number_like(*number),
        Value::Fixed(_, bytes) => dice.among(bytes).into_iter().for_each(|byte| *byte = !*byte),
        Value::Bytes(bytes) => *bytes = dice.bytes_like(bytes),
        Value::List(_, items) if is_for_a_part => dice.among(items).into_iter().for_each(|item| edit(item, dice)),
        Value::List(_, items) => shuffle(items, dice),
        Value::Struct(fields) if is_for_a_part && !fields.is_empty() => {
            dice.among(fields).into_iter().for_each(|(_, value)| edit(value, dice));
        }
        Value::Struct(fields) if dice.one_in(3) => shuffle(fields, dice),
        // No struct of Parquet has a higher id, so this brings in the fields that no seed has.
        Value::Struct(_) => set(value, 1 + dice.below(19) as i16, any(dice, 2)),
    }
}

/// Drops, repeats or moves one of the items.
pub fn shuffle<T: Clone>(items: &mut Vec<T>, dice: &mut Dice) {
    let (one, other) = (dice.below(items.len()), dice.below(items.len()));
    match dice.below(3) {
        _ if items.is_empty() => {}
        0 => drop(items.remove(one)),
        1 => items.insert(other, items[one].clone()),
        _ => items.swap(one, other),
    }
}

/// Gives an element of the schema another type, of those that Parquet has.
pub fn retype(element: &mut Value, dice: &mut Dice) {
    const PHYSICAL: i16 = 1;
    const LENGTH: i16 = 2;
    const REPETITION: i16 = 3;
    const CONVERTED: i16 = 6;
    const SCALE: i16 = 7;
    const PRECISION: i16 = 8;
    const LOGICAL: i16 = 10;
    let code = |dice: &mut Dice, end| Value::Number(I32, dice.below(end) as i64);
    let choice =
        |dice: &mut Dice, most, parts| Value::Struct(vec![(1 + dice.below(most) as i16, Value::Struct(parts))]);
    match dice.below(5) {
        0 => [(PHYSICAL, 8), (LENGTH, 20)].into_iter().for_each(|(id, end)| set(element, id, code(dice, end))),
        1 => set(element, REPETITION, code(dice, 3)),
        2 => [CONVERTED, SCALE, PRECISION].into_iter().for_each(|id| set(element, id, code(dice, 22))),
        _ => {
            let flag = Value::Number(dice.pick(&[TRUE, FALSE]), 0);
            // Those of a decimal, of a time or a timestamp, of an integer, and of the types that have none.
            let (id, parts) = match dice.below(6) {
                0 => (5, vec![(1, code(dice, 12)), (2, code(dice, 40))]),
                1 => (dice.pick(&[7, 8]), vec![(1, flag), (2, choice(dice, 3, Vec::new()))]),
                2 => (10, vec![(1, Value::Number(BYTE, 8 << dice.below(4))), (2, flag)]),
                _ => (1 + dice.below(19) as i16, Vec::new()),
            };
            set(element, LOGICAL, Value::Struct(vec![(id, Value::Struct(parts))]));
            // The two must agree where both are there.
            if let Value::Struct(fields) = element {
                fields.retain(|(id, _)| *id != CONVERTED);
            }
        }
    }
}

fn set(parent: &mut Value, id: i16, value: Value) {
    if let Value::Struct(fields) = parent {
        fields.retain(|(own, _)| *own != id);
        fields.insert(fields.partition_point(|(own, _)| *own < id), (id, value));
    }
}

fn any(dice: &mut Dice, depth: usize) -> Value {
    match dice.below(if depth == 0 { 6 } else { 9 }) {
        0 => Value::Number(dice.pick(&[TRUE, FALSE]), 1),
        1..4 => Value::Number(dice.pick(&[I32, I32, I64, I64, BYTE, 4]), dice.number_like(0)),
        4 => Value::Bytes(vec![dice.below(256) as u8; dice.pick(&[0, 1, 4, 8, 12])]),
        5 => Value::Fixed(7, vec![0; 8]),
        6 => {
            let item = any(dice, depth - 1);
            Value::List(item.code(), vec![item; dice.below(3)])
        }
        _ => Value::Struct((1..=dice.below(4) as i16).map(|id| (id, any(dice, depth - 1))).collect()),
    }
}
