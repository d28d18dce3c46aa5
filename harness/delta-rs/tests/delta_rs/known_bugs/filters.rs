use std::sync::Arc;

use deltalake::arrow::array::{ArrayRef, Decimal128Array, Int32Array, RecordBatch};
use deltalake::protocol::SaveMode;

use super::table::*;

#[tokio::test(flavor = "multi_thread")]
async fn nan_outside_statistics() {
    let table = filled(&["x double"], &format!("(1.0), ({NAN})")).await;
    assert_eq!(query(&table, "SELECT x, x <= 5 FROM t").await.unwrap(), ["1.0,true", "NaN,false"]);
    // Right: NaN stays.
    assert_eq!(rows(&delete(&table, "x <= 5").await.unwrap()).await, [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn literal_cut_to_column() {
    let table = filled(&["k integer"], "(1)").await;
    // Right: both succeed and delete nothing.
    assert_fails(delete(&table, "k = 4294967296").await, "Can't cast value");
    assert_eq!(rows(&delete(&table, "k = 1.5").await.unwrap()).await, [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn null_safe_equal_narrow_integer() {
    assert_fails(delete(&filled(&["k integer"], "(0)").await, "k IS NOT DISTINCT FROM 0").await, "Invalid comparison");
}

#[tokio::test(flavor = "multi_thread")]
async fn date_meets_timestamp_in_nanoseconds() {
    let table = filled(&["d date"], "('9999-12-31'), ('2000-01-01')").await;
    let predicate = "d > arrow_cast('2024-01-01 12:00:00', 'Timestamp(Microsecond, None)')";
    assert_fails(matching(&table, predicate).await, "Timestamp(ns)");
}

#[tokio::test(flavor = "multi_thread")]
async fn in_lists_folded_past_null() {
    // Right: no row, since the predicate is NULL.
    assert_eq!(
        matching(&filled(&["k integer"], "(NULL)").await, "NOT (k IN (1) AND k IN (0))").await.unwrap(),
        ["NULL"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn coalesce_binary() {
    assert_fails(matching(&create(&["b binary"]).await, "COALESCE(b, X'61') = X'61'").await, "coalesce(BinaryView");
}

#[tokio::test(flavor = "multi_thread")]
async fn negated_least_bigint() {
    assert_fails(delete(&filled(&["k long"], "(1)").await, "-k = -9223372036854775808").await, "Overflow");
}

#[tokio::test(flavor = "multi_thread")]
async fn in_tells_zeros_apart() {
    let table = filled(&["x double"], "(0.0), (5.0)").await;
    assert_eq!(matching(&table, "x = -0.0").await.unwrap(), ["0.0"]);
    // Right: the same row.
    assert_eq!(matching(&table, "x IN (-0.0, 1.0, 2.0, 3.0)").await.unwrap(), [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn partition_pruning_tells_zeros_apart() {
    let plain = filled(&["k integer", "p double"], "(1, -0.0)").await;
    assert_eq!(matching(&plain, "p = 0.0").await.unwrap(), ["1,-0.0"]);
    // Right: the same row.
    let partitioned = filled(&["k integer", "p double partition"], "(1, -0.0)").await;
    assert_eq!(matching(&partitioned, "p = 0.0").await.unwrap(), [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn optimize_data_filter() {
    let filter = [("k", deltalake::FilterOp::Eq, deltalake::FilterValue::Scalar("0"))];
    assert!(filled(&["k integer"], "(0)").await.optimize().with_filters(&filter).await.is_ok());
}

#[tokio::test(flavor = "multi_thread")]
async fn in_lists_intersected_by_type() {
    let table = filled(&["x double"], "(1.5)").await;
    // Right: the row goes.
    assert_eq!(rows(&delete(&table, "x IN (CAST(1.5 AS FLOAT)) AND x IN (1.5)").await.unwrap()).await, ["1.5"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn lossy_cast_dropped() {
    let table = filled(&["d decimal(5,2)"], "(1.5)").await;
    assert_eq!(query(&table, "SELECT CAST(d AS INT) FROM t").await.unwrap(), ["1"]);
    // Right: the row.
    assert_eq!(matching(&table, "CAST(d AS BIGINT) = 1").await.unwrap(), [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn times_zero_loses_its_type() {
    let table = filled(&["a integer", "b decimal(9,2) required"], "(0, 0)").await;
    let column = |name, array: ArrayRef| (name, array, true);
    let b = Decimal128Array::from(vec![100]).with_precision_and_scale(9, 2).unwrap();
    let nullable = [column("a", Arc::new(Int32Array::from(vec![0]))), column("b", Arc::new(b))];
    let replace =
        table.write([RecordBatch::try_from_iter_with_nullable(nullable).unwrap()]).with_save_mode(SaveMode::Overwrite);
    assert_fails(replace.with_replace_where("0 * b = CAST(0 AS DECIMAL(2, 2)) OR a = 0").await, "Invalid comparison");
}

#[tokio::test(flavor = "multi_thread")]
async fn mirrored_equality_is_false() {
    // Right: the row.
    assert_eq!(
        matching(&filled(&["k long"], "(1)").await, "k = 1 AND CAST('1' AS BIGINT) = k").await.unwrap(),
        [""; 0]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn delete_loses_its_metric() {
    let table = filled(&["k integer required"], "(0)").await;
    assert_fails(delete(&table, "k = CAST(k AS BIGINT)").await, "Unable to locate expected metric node");
}

#[tokio::test(flavor = "multi_thread")]
async fn pruning_through_boolean_cast() {
    // Right: 0.
    assert_eq!(
        matching(&filled(&["k integer"], "(-1), (0), (1)").await, "CAST(k AS BOOLEAN) < true").await.unwrap(),
        [""; 0]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn required_field_of_null_struct() {
    let table = create(&[&format!("x {}", STRUCT.replace("true", "false"))]).await;
    let table = write(&table, "named_struct('a', 0) AS x").await.await.unwrap();
    let table = update(&table, "x", "NULL").await.unwrap();
    assert_eq!(query(&table, "SELECT x['a'] FROM t").await.unwrap(), ["NULL"]);
    // Right: the row.
    assert_eq!(matching(&table, "x['a'] IS NULL").await.unwrap(), [""; 0]);
}
