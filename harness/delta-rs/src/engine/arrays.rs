//! Rows as arrays of the Arrow that delta-rs uses, and back.

use std::sync::Arc;

use deltacheck_model::{Batch, DataType, Decimal, Row, Value};
use deltalake::DeltaResult;
use deltalake::arrow::array::RecordBatch;
use deltalake::arrow::datatypes::{DataType as Arrow, Field, Schema};
use deltalake::datafusion::common::ScalarValue as Scalar;
use deltalake::kernel::engine::arrow_conversion::TryFromKernel;

use super::types::{foreign, to_delta};

pub(super) fn to_arrow(batch: &Batch) -> DeltaResult<RecordBatch> {
    let (mut fields, mut arrays) = (Vec::new(), Vec::new());
    for (place, field) in batch.schema.fields.iter().enumerate() {
        let arrow = Arrow::try_from_kernel(to_delta(field)?.data_type())?;
        let scalars = batch.rows.iter().map(|row| scalar(&row[place], &field.data_type, &arrow));
        let scalars = scalars.collect::<DeltaResult<Vec<_>>>()?;
        arrays.push(if scalars.is_empty() {
            deltalake::arrow::array::new_empty_array(&arrow)
        } else {
            Scalar::iter_to_array(scalars)?
        });
        fields.push(Field::new(&field.name, arrow, field.nullable));
    }
    Ok(RecordBatch::try_new(Arc::new(Schema::new(fields)), arrays)?)
}

fn scalar(value: &Value, data_type: &DataType, arrow: &Arrow) -> DeltaResult<Scalar> {
    Ok(match (value, data_type) {
        (Value::Null, _) => Scalar::try_new_null(arrow)?,
        (Value::Boolean(truth), _) => Scalar::from(*truth),
        (Value::Int(number), _) => Scalar::from(*number).cast_to(arrow)?,
        (Value::Float(number), _) => Scalar::from(*number),
        (Value::Double(number), _) => Scalar::from(*number),
        (Value::Decimal(number), DataType::Decimal { precision, scale }) => {
            Scalar::Decimal128(Some(number.unscaled), *precision, scale.cast_signed())
        }
        (Value::String(text), _) => Scalar::from(text.as_str()),
        (Value::Binary(bytes), _) => Scalar::Binary(Some(bytes.clone())),
        (Value::Date(days), _) => Scalar::Date32(Some(*days)),
        (Value::Timestamp(micros), _) => Scalar::TimestampMicrosecond(Some(*micros), Some("UTC".into())),
        (Value::TimestampNtz(micros), _) => Scalar::TimestampMicrosecond(Some(*micros), None),
        _ => return Err(foreign(value)),
    })
}

pub(super) fn from_arrow(batches: &[RecordBatch]) -> DeltaResult<Vec<Row>> {
    let row = |batch: &RecordBatch, index: usize| {
        batch.columns().iter().map(|array| value(Scalar::try_from_array(array, index)?)).collect()
    };
    batches.iter().flat_map(|batch| (0..batch.num_rows()).map(move |index| row(batch, index))).collect()
}

fn value(scalar: Scalar) -> DeltaResult<Value> {
    Ok(match scalar {
        Scalar::Dictionary(_, inner) => return value(*inner),
        null if null.is_null() => Value::Null,
        Scalar::Boolean(Some(truth)) => Value::Boolean(truth),
        Scalar::Int8(Some(number)) => Value::Int(number.into()),
        Scalar::Int16(Some(number)) => Value::Int(number.into()),
        Scalar::Int32(Some(number)) => Value::Int(number.into()),
        Scalar::Int64(Some(number)) => Value::Int(number),
        Scalar::Float32(Some(number)) => Value::Float(number),
        Scalar::Float64(Some(number)) => Value::Double(number),
        Scalar::Decimal128(Some(unscaled), _, scale @ 0..) => {
            Value::Decimal(Decimal::new(unscaled, scale.cast_unsigned()))
        }
        Scalar::Utf8(Some(text)) | Scalar::LargeUtf8(Some(text)) | Scalar::Utf8View(Some(text)) => Value::String(text),
        Scalar::Binary(Some(bytes)) | Scalar::LargeBinary(Some(bytes)) | Scalar::BinaryView(Some(bytes)) => {
            Value::Binary(bytes)
        }
        Scalar::Date32(Some(days)) => Value::Date(days),
        Scalar::TimestampMicrosecond(Some(micros), Some(_)) => Value::Timestamp(micros),
        Scalar::TimestampMicrosecond(Some(micros), None) => Value::TimestampNtz(micros),
        other => return Err(foreign(other)),
    })
}
