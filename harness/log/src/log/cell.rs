//! Lets serde read one cell of an Arrow array, so that checkpoints and commits share one set of action types.

use arrow_array::cast::AsArray;
use arrow_array::types::{Int8Type, Int16Type, Int32Type, Int64Type};
use arrow_array::{Array, StructArray};
use arrow_schema::DataType;
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};

#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub array: &'a dyn Array,
    pub row: usize,
}

impl Cell<'_> {
    pub fn is_null(self) -> bool {
        self.array.is_null(self.row) || self.array.data_type().is_null()
    }
}

/// The fields of a struct that are not null. JSON leaves the others out, and so do we.
pub(super) fn fields(array: &StructArray, row: usize) -> impl Iterator<Item = (&str, Cell<'_>)> {
    let cells = array.columns().iter().map(move |column| Cell { array: column.as_ref(), row });
    array.fields().iter().map(|field| field.name().as_str()).zip(cells).filter(|(_, cell)| !cell.is_null())
}

impl<'de> Deserializer<'de> for Cell<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let Self { array, row } = self;
        if self.is_null() {
            return visitor.visit_unit();
        }
        let span = |offsets: &[i32]| offsets[row] as usize..offsets[row + 1] as usize;
        match array.data_type() {
            DataType::Boolean => visitor.visit_bool(array.as_boolean().value(row)),
            DataType::Int8 => visitor.visit_i8(array.as_primitive::<Int8Type>().value(row)),
            DataType::Int16 => visitor.visit_i16(array.as_primitive::<Int16Type>().value(row)),
            DataType::Int32 => visitor.visit_i32(array.as_primitive::<Int32Type>().value(row)),
            DataType::Int64 => visitor.visit_i64(array.as_primitive::<Int64Type>().value(row)),
            DataType::Utf8 => visitor.visit_str(array.as_string::<i32>().value(row)),
            DataType::Binary => {
                visitor.visit_str(str::from_utf8(array.as_binary::<i32>().value(row)).map_err(Error::custom)?)
            }
            DataType::Struct(_) => visitor.visit_map(MapDeserializer::new(fields(array.as_struct(), row))),
            DataType::List(_) => {
                let list = array.as_list::<i32>();
                let cells = span(list.value_offsets()).map(|row| Cell { array: list.values().as_ref(), row });
                visitor.visit_seq(SeqDeserializer::new(cells))
            }
            DataType::Map(..) => {
                let map = array.as_map();
                let entry =
                    |row| (Cell { array: map.keys().as_ref(), row }, Cell { array: map.values().as_ref(), row });
                visitor.visit_map(MapDeserializer::new(span(map.value_offsets()).map(entry)))
            }
            other => Err(Error::custom(format!("no field of an action has the type {other}"))),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier
    }
}

impl IntoDeserializer<'_, Error> for Cell<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
