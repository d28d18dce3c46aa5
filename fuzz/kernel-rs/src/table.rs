//! Whole logs: a snapshot, and the scan that lists its files.

use std::sync::Arc;

use delta_kernel::actions::deletion_vector::DeletionVectorDescriptor;
use delta_kernel::arrow::json::WriterBuilder;
use delta_kernel::arrow::json::writer::LineDelimited;
use delta_kernel::engine::arrow_data::EngineDataArrowExt;
use delta_kernel::scan::state::ScanFile;
use delta_kernel::scan::{PartitionValuesOptions, StatsOptions};
use delta_kernel::{Engine, EngineData, KernelResult, Snapshot, SnapshotRef};
use deltacheck_log::MemoryStorage;
use deltacheck_log::actions::DeletionVector;
use deltacheck_parsers::{Contents, LiveFile, LoadedTable, Parsed, ROOT, Rows, refusal};
use percent_encoding::percent_decode_str;
use serde_json::Value as Json;

use crate::sandbox::{engine, root};

/// A table that the kernel has loaded from files in memory.
pub struct Table {
    engine: Arc<dyn Engine>,
    snapshot: SnapshotRef,
}

pub fn load(files: &MemoryStorage, version: Option<u64>) -> Parsed<Table> {
    let (engine, mut builder) = (engine(files)?, Snapshot::builder_for(ROOT));
    if let Some(version) = version {
        builder = builder.at_version(version);
    }
    Ok(Table { snapshot: builder.build(&*engine).map_err(refusal)?, engine })
}

impl LoadedTable for Table {
    fn update(self) -> Parsed<Self> {
        let snapshot = Snapshot::builder_from(self.snapshot).build(&*self.engine).map_err(refusal)?;
        Ok(Self { snapshot, engine: self.engine })
    }

    fn contents(&self) -> Parsed<Contents> {
        let scan = self.snapshot.clone().scan_builder().build().map_err(refusal)?;
        let batches = scan.scan_metadata(&*self.engine).map_err(refusal)?;
        let lines = json_lines(batches.map(|batch| batch?.scan_files.apply_selection_vector()))?;
        let rows = serde_json::Deserializer::from_slice(&lines).into_iter();
        let table = self.snapshot.table_configuration();
        Ok(Contents {
            version: self.snapshot.version(),
            protocol: serde_json::to_value(table.protocol()).and_then(serde_json::from_value).map_err(refusal)?,
            metadata: serde_json::to_value(table.metadata()).and_then(serde_json::from_value).map_err(refusal)?,
            files: rows.map(|row| row.and_then(live_file).map_err(refusal)).collect::<Parsed<_>>()?,
        })
    }

    fn transaction(&self, application: &str) -> Parsed<Option<i64>> {
        self.snapshot.get_app_id_version(application, &*self.engine).map_err(refusal)
    }

    fn deleted_rows(&self, vector: &DeletionVector) -> Parsed<Rows> {
        read_vector(&*self.engine, vector)
    }

    fn browse(&self) {
        let engine = &*self.engine;
        drop((self.snapshot.get_timestamp(engine), self.snapshot.get_all_domain_metadata(engine)));
        let typed = self.snapshot.clone().scan_builder().with_stats(StatsOptions::all());
        let Ok(scan) = typed.with_partition_values(PartitionValuesOptions::with_struct()).build() else { return };
        let visit = |(): &mut (), _: ScanFile| {};
        drop(scan.scan_metadata(engine).and_then(|mut all| all.try_for_each(|it| it?.visit_scan_files((), visit))));
    }
}

fn live_file(mut row: Json) -> serde_json::Result<LiveFile> {
    let path: String = serde_json::from_value(row["path"].take())?;
    let values: Option<_> = serde_json::from_value(row["fileConstantValues"]["partitionValues"].take())?;
    Ok(LiveFile {
        path: percent_decode_str(&path).decode_utf8_lossy().into_owned(),
        size: serde_json::from_value(row["size"].take())?,
        partition_values: values.unwrap_or_default(),
        vector: serde_json::from_value(row["deletionVector"].take())?,
    })
}

pub fn json_lines(batches: impl Iterator<Item = KernelResult<Box<dyn EngineData>>>) -> Parsed<Vec<u8>> {
    let mut writer = WriterBuilder::new().with_explicit_nulls(true).build::<_, LineDelimited>(Vec::new());
    for batch in batches {
        writer.write(&batch.try_into_record_batch().map_err(refusal)?).map_err(refusal)?;
    }
    Ok(writer.into_inner())
}

pub fn read_vector(engine: &dyn Engine, vector: &DeletionVector) -> Parsed<Rows> {
    let DeletionVector { storage_type, path_or_inline_dv, offset, size_in_bytes, cardinality } = vector.clone();
    let storage_type = storage_type.parse().map_err(refusal)?;
    let vector = DeletionVectorDescriptor { storage_type, path_or_inline_dv, offset, size_in_bytes, cardinality };
    let rows = vector.read(engine.storage_handler(), &root()).map_err(refusal)?;
    Ok(Rows::new(rows.len(), rows.iter()))
}
