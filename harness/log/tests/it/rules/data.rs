//! Data files, partitions, deletion vectors and the change feed.

use deltacheck_log::actions::{Add, Cdc, DeletionVector, Protocol};
use deltacheck_log::{ChangeKind, Column};
use deltacheck_model::{DataType, Field, Row, Value};

use super::{Case, pick};
use crate::tables::*;

/// A table whose one file was written with other columns than the schema's.
pub fn stored_as(features: &[&str], schema: &[Column], stored: &[Column], row: Row) -> TableBuilder {
    let table = with_columns(features, schema);
    let add = table.raw_file("a.parquet", parquet_bytes(stored, &[row]));
    then(table, [add.into()])
}

fn typed(schema: DataType, stored: DataType) -> TableBuilder {
    stored_as(&[], &[Column::new("c", &schema)], &[Column::new("c", &stored)], vec![Value::Null])
}

fn required(name: &str) -> Column {
    Column { nullable: false, ..long(name) }
}

/// Partitioned by `p`, which the file also holds, as 5.
fn partitioned(values: &[(&str, &str)]) -> TableBuilder {
    let columns = [long("k"), long("p")];
    let table = TableBuilder::create(Protocol::legacy(1, 2), metadata(&columns, &["p"], &[]));
    let add = table.raw_file("a.parquet", parquet_bytes(&columns, &[vec![Value::Int(1), Value::Int(5)]]));
    then(table, [Add { partition_values: Some(values.iter().copied().collect()), ..add }.into()])
}

/// A file of two rows that is added with one deleted.
fn deleting(mut table: TableBuilder, row: u64, storage: VectorStorage, edit: impl FnOnce(&mut Add)) -> TableBuilder {
    let mut add = table.delete_rows(&table.data_file("a.parquet", &ints(&[1, 2])), &[row], storage);
    edit(&mut add);
    then(table, [add.into()])
}

fn with_vector(storage: VectorStorage, edit: impl FnOnce(&mut DeletionVector)) -> TableBuilder {
    deleting(with_vectors(), 0, storage, |add| edit(add.deletion_vector.as_mut().unwrap()))
}

fn damaging_vector_file(damage: impl FnOnce(&TableBuilder, &str)) -> TableBuilder {
    let table = with_vector(VectorStorage::Relative, |_| {});
    damage(&table, table.storage().paths().iter().find(|path| path.ends_with(".bin")).unwrap());
    table
}

/// Updates 2 to 3 in the rows 1 and 2.
fn updating(feed: impl FnOnce(&TableBuilder) -> Cdc) -> TableBuilder {
    let mut table = featured(&["changeDataFeed"], &[("delta.enableChangeDataFeed", "true")]);
    let old = append(&mut table, "a.parquet", &ints(&[1, 2]));
    let actions = [old.removal(0).into(), table.data_file("b.parquet", &ints(&[1, 3])).into(), feed(&table).into()];
    then(table, actions)
}

fn feed(table: &TableBuilder, path: &str, second: (ChangeKind, i64)) -> Cdc {
    table
        .change_file(path, &[(ChangeKind::UpdatePreimage, vec![Value::Int(2)]), (second.0, vec![Value::Int(second.1)])])
}

const FEED: &str = "_change_data/c.parquet";
const AFTER: (ChangeKind, i64) = (ChangeKind::UpdatePostimage, 3);

pub const CASES: &[Case] = &[
    ("data.readable", |broken| {
        let table = plain();
        let add = table
            .raw_file("a.parquet", pick(broken, b"PAR1 not really PAR1".to_vec(), parquet_bytes(&[long("k")], &[])));
        then(table, [add.into()])
    }),
    ("data.column-types", |broken| typed(DataType::Long, pick(broken, DataType::Integer, DataType::Long))),
    ("data.column-types", |broken| {
        typed(array_of(DataType::Long, true), pick(broken, DataType::Long, array_of(DataType::Long, true)))
    }),
    ("data.column-types", |broken| {
        let decimal = |precision| array_of(DataType::Decimal { precision, scale: 2 }, true);
        typed(decimal(10), decimal(pick(broken, 11, 10)))
    }),
    ("data.timestamp-adjustment", |broken| {
        typed(DataType::Timestamp, pick(broken, DataType::TimestampNtz, DataType::Timestamp))
    }),
    ("data.usual-encodings", |broken| typed(DataType::String, pick(broken, DataType::Binary, DataType::String))),
    ("data.usual-encodings", |broken| typed(DataType::Integer, pick(broken, DataType::Short, DataType::Integer))),
    ("data.not-null", |broken| {
        holding(with_columns(&[], &[required("k")]), &[vec![pick(broken, Value::Null, Value::Int(1))]])
    }),
    ("data.not-null", |broken| {
        then(
            holding(plain(), &ints(&[1])),
            [metadata(&[long("k"), pick(broken, required("j"), long("j"))], &[], &[]).into()],
        )
    }),
    ("data.not-null", |broken| {
        let column = Column::new(
            "s",
            &DataType::Struct(vec![Field { name: "a".into(), data_type: DataType::Long, nullable: false }]),
        );
        holding(with_columns(&[], &[column]), &[vec![pick(broken, Value::Struct(vec![Value::Null]), Value::Null)]])
    }),
    ("data.not-null-in-collections", |broken| {
        holding(
            with_columns(&[], &[Column::new("a", &array_of(DataType::Long, !broken))]),
            &[vec![Value::Array(vec![Value::Null])]],
        )
    }),
    ("partition.columns", |broken| {
        TableBuilder::create(Protocol::legacy(1, 2), metadata(&[long("k"), long("p")], &[pick(broken, "q", "p")], &[]))
    }),
    ("partition.columns", |broken| {
        let columns = [long("k"), Column::new("p", &pick(broken, DataType::Variant, DataType::Date))];
        TableBuilder::create(Protocol::with_features(&["variantType"]), metadata(&columns, &["p"], &[]))
    }),
    ("partition.values-present", |broken| partitioned(pick(broken, &[], &[("p", "5")]))),
    ("partition.value-format", |broken| partitioned(&[("p", pick(broken, "five", "5"))])),
    ("partition.no-other-values", |broken| partitioned(pick(broken, &[("p", "5"), ("q", "1")], &[("p", "5")]))),
    ("partition.matches-data", |broken| partitioned(&[("p", pick(broken, "6", "5"))])),
    ("dv.feature", |broken| deleting(pick(broken, plain(), with_vectors()), 0, VectorStorage::Inline, |_| {})),
    ("dv.enabled", |broken| {
        deleting(pick(broken, featured(&["deletionVectors"], &[]), with_vectors()), 0, VectorStorage::Inline, |_| {})
    }),
    ("dv.descriptor", |broken| with_vector(VectorStorage::Inline, |vector| vector.offset = broken.then_some(1))),
    ("dv.descriptor", |broken| with_vector(VectorStorage::Inline, |vector| vector.size_in_bytes += pick(broken, 4, 0))),
    ("dv.descriptor", |broken| {
        with_vector(VectorStorage::Relative, |vector| vector.storage_type += pick(broken, "x", ""))
    }),
    ("dv.cardinality", |broken| with_vector(VectorStorage::Absolute, |vector| vector.cardinality += i64::from(broken))),
    ("dv.rows-exist", |broken| deleting(with_vectors(), pick(broken, 2, 1), VectorStorage::Inline, |_| {})),
    ("dv.num-records", |broken| {
        deleting(with_vectors(), 0, VectorStorage::Inline, |add| drop(add.stats.take_if(|_| broken)))
    }),
    ("dv.format", |broken| {
        damaging_vector_file(|table, path| {
            let mut bytes = table.storage().get(path).unwrap().to_vec();
            *bytes.last_mut().unwrap() ^= u8::from(broken);
            table.put(path, bytes);
        })
    }),
    ("file.live-exists", |broken| damaging_vector_file(|table, path| assert!(!broken || table.storage().delete(path)))),
    ("cdf.matches-rows", |broken| updating(|table| feed(table, FEED, (AFTER.0, pick(broken, 4, 3))))),
    ("cdf.images-pair-up", |broken| updating(|table| feed(table, FEED, pick(broken, (ChangeKind::Insert, 3), AFTER)))),
    ("cdf.change-type", |broken| {
        let columns = [long("k"), Column::new("_change_type", &DataType::String)];
        let rows = [vec![Value::Int(2), text("delete")], vec![Value::Int(3), text(pick(broken, "upsert", "insert"))]];
        updating(|table| {
            let cdc = feed(table, FEED, AFTER);
            Cdc { size: table.raw_file(FEED, parquet_bytes(&columns, &rows)).size, ..cdc }
        })
    }),
    ("cdf.folder", |broken| updating(|table| feed(table, pick(broken, "c.parquet", FEED), AFTER))),
    ("cdf.no-data-change", |broken| updating(|table| Cdc { data_change: Some(broken), ..feed(table, FEED, AFTER) })),
];
