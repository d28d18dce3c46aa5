use std::sync::Arc;
use std::time::Duration;

use deltalake::kernel::{DataType, StructField};
use deltalake::{DeltaResult, DeltaTable};

use super::meddling::Meddling;
use super::table::*;

async fn create_on(store: Arc<Meddling>, column: &str) -> DeltaResult<DeltaTable> {
    store.table().create().with_columns([StructField::nullable(column, DataType::LONG)]).await
}

#[tokio::test(flavor = "multi_thread")]
async fn second_create_replaces_table() {
    let store = Arc::<Meddling>::default();
    let rival = create_on(store.clone(), "a");
    store.before("0.json", async {
        append(&rival.await.unwrap(), "(1)").await.unwrap();
        Ok(())
    });
    // Right: an error, and the rival's row stays.
    let table = create_on(store, "b").await.unwrap();
    assert_eq!((columns(&table), rows(&table).await), (vec!["b".to_owned()], vec!["NULL".to_owned()]));
}

#[tokio::test(flavor = "multi_thread")]
async fn failed_data_write_panics() {
    let store = Arc::<Meddling>::default();
    let table = create_on(store.clone(), "a").await.unwrap();
    store.fail(".parquet");
    let panics = watch_panics();
    assert_fails(append(&table, "(0)").await, "it fails");
    let mut messages = std::iter::from_fn(|| panics.recv_timeout(Duration::from_secs(30)).ok());
    assert!(messages.any(|message| message.contains("Already shut down")));
}
