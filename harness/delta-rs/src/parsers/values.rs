//! Values that a log holds as text: partition values, and the bounds in statistics.

use std::sync::Arc;

use delta_kernel::JsonHandler;
use delta_kernel::engine::arrow_data::ArrowEngineData;
use delta_kernel::expressions::Scalar;
use delta_kernel::schema::{DataType as KernelType, StructField, StructType};
use deltacheck_log::{ColumnType, MemoryStorage};
use deltacheck_model::{DataType, Decimal, Value};
use deltacheck_parsers::{Bounds, Parsed, refusal};
use deltalake::arrow::array::{ArrayRef, RecordBatch, StringArray};
use deltalake::kernel::scalars::ScalarExt;

use super::sandbox::json_handler;

fn kernel_type(data_type: &DataType) -> Parsed<KernelType> {
    serde_json::from_value(ColumnType::from(data_type).to_json()).map_err(refusal)
}

/// A struct stands for its first field.
fn value(scalar: &Scalar) -> Value {
    match scalar {
        Scalar::Boolean(flag) => Value::Boolean(*flag),
        Scalar::Byte(number) => Value::Int((*number).into()),
        Scalar::Short(number) => Value::Int((*number).into()),
        Scalar::Integer(number) => Value::Int((*number).into()),
        Scalar::Long(number) => Value::Int(*number),
        Scalar::Float(number) => Value::Float(*number),
        Scalar::Double(number) => Value::Double(*number),
        Scalar::Decimal(number) => Value::Decimal(Decimal::new(number.bits(), number.scale())),
        Scalar::String(text) => Value::String(text.clone()),
        Scalar::Binary(bytes) => Value::Binary(bytes.clone()),
        Scalar::Date(days) => Value::Date(*days),
        Scalar::Timestamp(micros) => Value::Timestamp(*micros),
        Scalar::TimestampNtz(micros) => Value::TimestampNtz(*micros),
        Scalar::Struct(fields) => fields.values().first().map_or(Value::Null, value),
        _ => Value::Null,
    }
}

pub fn partition_value(text: &str, data_type: &DataType) -> Parsed<(Value, String)> {
    let KernelType::Primitive(primitive) = kernel_type(data_type)? else { return Err("the type has parts".to_owned()) };
    let scalar = primitive.parse_scalar(text).map_err(refusal)?;
    Ok((value(&scalar), scalar.serialize()))
}

pub fn bounds(statistics: &str, data_type: &DataType) -> Parsed<Bounds> {
    let column = |kind| StructType::try_new([StructField::nullable("c", kind)]).map_err(refusal);
    let schema = StructType::try_new([
        StructField::nullable("numRecords", KernelType::LONG),
        StructField::nullable("minValues", column(kernel_type(data_type)?)?),
        StructField::nullable("maxValues", column(kernel_type(data_type)?)?),
        StructField::nullable("nullCount", column(KernelType::LONG)?),
        StructField::nullable("tightBounds", KernelType::BOOLEAN),
    ]);
    let text: ArrayRef = Arc::new(StringArray::from(vec![statistics]));
    let text = ArrowEngineData::new(RecordBatch::try_from_iter([("stats", text)]).map_err(refusal)?);
    let parser = json_handler(&MemoryStorage::default())?;
    let parsed = parser.parse_json(Box::new(text), Arc::new(schema.map_err(refusal)?));
    let parsed = parsed.and_then(ArrowEngineData::try_from_engine_data).map_err(refusal)?;
    let field = |index| Scalar::from_array(parsed.record_batch().column(index), 0).as_ref().map_or(Value::Null, value);
    Ok(Bounds { rows: field(0), least: field(1), greatest: field(2) })
}
