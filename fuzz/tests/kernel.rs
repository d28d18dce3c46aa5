//! Each known finding of `delta_kernel`, seen through its API alone: its own store and engine.
//!
//! A test asserts the wrong behaviour. When it fails after an upgrade, the bug is fixed.

#[cfg(target_os = "linux")]
#[path = "../../harness/fuzz/tests/capped/mod.rs"]
mod capped;
#[path = "../src/no_fuzzer.rs"]
mod no_fuzzer;
#[path = "../../harness/fuzz/tests/fuzz/sandbox.rs"]
mod sandbox;

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use deltacheck_fuzz::KnownInputs;
use deltacheck_fuzz_targets::Subject;
use deltacheck_kernel_rs::delta_kernel::object_store::ObjectStoreExt;
use deltacheck_kernel_rs::delta_kernel::object_store::memory::InMemory;
use deltacheck_kernel_rs::delta_kernel::{KernelResult, Snapshot};
use deltacheck_kernel_rs::delta_kernel_default_engine::DefaultEngineBuilder;

const KNOWN: &str = include_str!("../../specs/known/kernel-rs-fuzz.toml");
const EXHAUSTS_MEMORY: &str = "checkpoint-count-of-fields-exhausts-memory";

fn list_files(checkpoint: Vec<u8>) -> KernelResult<()> {
    let (store, path) = (Arc::new(InMemory::new()), "_delta_log/00000000000000000000.checkpoint.parquet".into());
    futures::executor::block_on(store.put(&path, checkpoint.into())).unwrap();
    let engine = DefaultEngineBuilder::new(store).build();
    let scan = Snapshot::builder_for("memory:///").build(&engine)?.scan_builder().build()?;
    scan.scan_metadata(&engine)?.try_for_each(|batch| batch.map(drop))
}

#[test]
fn each_listed_checkpoint_panics_at_its_place() {
    static PLACES: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        PLACES.lock().unwrap().extend(info.location().map(|place| format!("{}:{}", place.file(), place.line())));
        usual(info);
    }));
    let entries = KnownInputs::parse(KNOWN).unwrap().findings.into_iter().zip(KNOWN.split("[[finding]]").skip(1));
    for (entry, lines) in entries.filter(|(entry, _)| entry.id != EXHAUSTS_MEMORY) {
        assert_eq!(entry.case.target, "checkpoint_parquet", "{} needs a test of its own", entry.id);
        drop(panic::catch_unwind(AssertUnwindSafe(|| list_files(entry.case.bytes))));
        let places = std::mem::take(&mut *PLACES.lock().unwrap());
        let is_listed = |place: &String| place.find("parquet-").is_some_and(|at| lines.contains(&place[at..]));
        assert!(places.iter().any(is_listed), "{}: {places:?}", entry.id);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn checkpoint_count_of_fields_exhausts_memory() {
    let entry = KnownInputs::parse(KNOWN).unwrap().findings.into_iter().find(|entry| entry.id == EXHAUSTS_MEMORY);
    capped::assert_asks_for_16_gib("checkpoint_count_of_fields_exhausts_memory", || {
        drop(list_files(entry.unwrap().case.bytes));
    });
}
