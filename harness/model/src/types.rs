//! Delta's data types and schemas.

/// The most digits that a decimal can hold.
pub const MAX_PRECISION: u8 = 38;

/// A type of Delta's, by its name in the protocol.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant and field has the name that SQL has for it")]
pub enum DataType {
    Boolean,
    Byte,
    Short,
    Integer,
    Long,
    Float,
    Double,
    Decimal {
        precision: u8,
        scale: u8,
    },
    String,
    Binary,
    Date,
    Timestamp,
    TimestampNtz,
    /// Holds only NULL. Also the type of the literal `NULL`.
    Void,
    Variant,
    Struct(Vec<Field>),
    Array {
        element: Box<DataType>,
        contains_null: bool,
    },
    Map {
        key: Box<DataType>,
        value: Box<DataType>,
        value_contains_null: bool,
    },
}

impl DataType {
    /// The least and greatest value of an integer type.
    pub fn integer_range(&self) -> Option<(i64, i64)> {
        match self {
            Self::Byte => Some((i8::MIN.into(), i8::MAX.into())),
            Self::Short => Some((i16::MIN.into(), i16::MAX.into())),
            Self::Integer => Some((i32::MIN.into(), i32::MAX.into())),
            Self::Long => Some((i64::MIN, i64::MAX)),
            _ => None,
        }
    }

    /// Whether it is an integer of any width.
    pub fn is_integer(&self) -> bool {
        self.integer_range().is_some()
    }

    /// Whether it is FLOAT or DOUBLE.
    pub fn is_floating(&self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// Whether it is a DECIMAL of any size.
    pub fn is_decimal(&self) -> bool {
        matches!(self, Self::Decimal { .. })
    }

    /// Whether it is an integer, a float or a decimal.
    pub fn is_numeric(&self) -> bool {
        self.is_integer() || self.is_floating() || self.is_decimal()
    }

    /// Whether it is a date, or either kind of timestamp.
    pub fn is_temporal(&self) -> bool {
        matches!(self, Self::Date | Self::Timestamp | Self::TimestampNtz)
    }

    /// Whether type widening allows a change from this type to `to`.
    pub fn widens_to(&self, to: &Self) -> bool {
        use DataType::{Byte, Date, Decimal, Double, Float, Integer, Long, Short, TimestampNtz};
        match (self, to) {
            (Byte, Short) | (Byte | Short, Integer) | (Byte | Short | Integer, Long) => true,
            (Byte | Short | Integer | Float, Double) | (Date, TimestampNtz) => true,
            (Byte | Short | Integer, Decimal { precision, scale }) => precision.saturating_sub(*scale) >= 10,
            (Long, Decimal { precision, scale }) => precision.saturating_sub(*scale) >= 20,
            (Decimal { precision: p, scale: s }, Decimal { precision, scale }) => {
                self != to && scale >= s && precision.saturating_sub(*scale) >= p.saturating_sub(*s)
            }
            _ => false,
        }
    }

    /// The same, of the changes that Iceberg has too.
    pub fn widens_in_iceberg_to(&self, to: &Self) -> bool {
        let is_of_a_kind = match (self, to) {
            (Self::Decimal { scale: old, .. }, Self::Decimal { scale: new, .. }) => old == new,
            _ => (self.is_integer() && to.is_integer()) || (self.is_floating() && to.is_floating()),
        };
        is_of_a_kind && self.widens_to(to)
    }

    /// Whether it is neither nested nor VARIANT.
    pub fn is_primitive(&self) -> bool {
        !matches!(self, Self::Variant | Self::Struct(_) | Self::Array { .. } | Self::Map { .. })
    }
}

/// A column, or a field of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its letter case is kept, and ignored in comparing.
    pub name: String,
    /// The type of its values.
    pub data_type: DataType,
    /// It is not NOT NULL.
    pub nullable: bool,
}

impl Field {
    /// One that allows NULL.
    pub fn nullable(name: impl Into<String>, data_type: DataType) -> Self {
        Self { name: name.into(), data_type, nullable: true }
    }
}

/// The columns of a table or of a batch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Schema {
    /// In their order.
    pub fields: Vec<Field>,
}

impl Schema {
    /// The schema of these columns.
    pub fn new(fields: Vec<Field>) -> Self {
        Self { fields }
    }

    /// The place of the column of this name, in any letter case.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| same_name(&field.name, name))
    }

    /// The column of this name, in any letter case.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.index_of(name).map(|index| &self.fields[index])
    }

    /// The names of the columns, in their order.
    pub fn names(&self) -> Vec<String> {
        self.fields.iter().map(|field| field.name.clone()).collect()
    }
}

/// Whether two column names are the same one. Delta ignores letter case.
pub fn same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}
