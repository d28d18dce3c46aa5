//! The model's types as delta-rs names them, and back.

use deltacheck_model::{DataType, Field, Schema};
use deltalake::kernel::{DataType as Delta, PrimitiveType, StructField, StructType};
use deltalake::{DeltaResult, DeltaTableError};

fn plain_types() -> [(DataType, Delta); 12] {
    [
        (DataType::Boolean, Delta::BOOLEAN),
        (DataType::Byte, Delta::BYTE),
        (DataType::Short, Delta::SHORT),
        (DataType::Integer, Delta::INTEGER),
        (DataType::Long, Delta::LONG),
        (DataType::Float, Delta::FLOAT),
        (DataType::Double, Delta::DOUBLE),
        (DataType::String, Delta::STRING),
        (DataType::Binary, Delta::BINARY),
        (DataType::Date, Delta::DATE),
        (DataType::Timestamp, Delta::TIMESTAMP),
        (DataType::TimestampNtz, Delta::TIMESTAMP_NTZ),
    ]
}

pub(super) fn foreign(what: impl std::fmt::Debug) -> DeltaTableError {
    DeltaTableError::Generic(format!("the adapter has no mapping for {what:?}"))
}

pub(super) fn to_delta(field: &Field) -> DeltaResult<StructField> {
    let data_type = match &field.data_type {
        DataType::Decimal { precision, scale } => Delta::decimal(*precision, *scale)?,
        ours => plain_types().into_iter().find(|pair| pair.0 == *ours).ok_or_else(|| foreign(ours))?.1,
    };
    Ok(StructField::new(&field.name, data_type, field.nullable))
}

pub(super) fn from_delta(schema: &StructType) -> DeltaResult<Schema> {
    let field = |field: &StructField| {
        let data_type = match field.data_type() {
            Delta::Primitive(PrimitiveType::Decimal(size)) => {
                DataType::Decimal { precision: size.precision(), scale: size.scale() }
            }
            theirs => plain_types().into_iter().find(|pair| pair.1 == *theirs).ok_or_else(|| foreign(theirs))?.0,
        };
        Ok(Field { name: field.name().clone(), data_type, nullable: field.is_nullable() })
    };
    schema.fields().map(field).collect::<DeltaResult<_>>().map(Schema::new)
}
