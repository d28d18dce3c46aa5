use std::io::ErrorKind;
use std::net::TcpListener;

use deltacheck_log::Column;
use deltacheck_log::MemoryStorage;
use deltacheck_log::actions::{CheckpointMetadata, DeletionVector, Protocol, Sidecar};
use deltacheck_log::build::{CheckpointKind, TableBuilder, metadata};
use deltacheck_model::DataType;
use deltacheck_parsers::{LoadedTable, Parsers};

use super::Subject;

/// The kernel's engine would fetch the first of these itself.
#[test]
fn no_url_in_a_log_leads_out_of_memory() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let presigned = format!("http://{}/a.parquet?sp=r", server.local_addr().unwrap());
    for url in [presigned, format!("file://{}/Cargo.toml", env!("CARGO_MANIFEST_DIR"))] {
        let vector = DeletionVector { storage_type: "p".into(), path_or_inline_dv: url.clone(), ..Default::default() };
        let refusal = Subject::deleted_rows(&MemoryStorage::default(), &vector).unwrap_err();
        assert!(refusal.contains("outside the sandbox"), "{refusal}");

        let features = Some(vec!["v2Checkpoint".to_owned()]);
        let protocol =
            Protocol { reader_features: features.clone(), writer_features: features, ..Protocol::legacy(3, 7) };
        let mut table = TableBuilder::create(protocol, metadata(&[Column::new("k", &DataType::Long)], &[], &[]));
        let sidecar = Sidecar { path: url, size_in_bytes: Some(9), modification_time: Some(0), tags: None };
        let actions = [table.reconciled(), vec![CheckpointMetadata::default().into(), sidecar.into()]].concat();
        table.write_checkpoint(0, CheckpointKind::UuidJson, &actions);
        let refusal = Subject::load(&table.storage(), None).and_then(|table| table.contents()).err().unwrap();
        assert!(refusal.contains("outside the sandbox"), "{refusal}");
    }
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
