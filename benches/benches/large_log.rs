//! Loads a public log of 300,000 files with our reader and with `deltalake`, each to its list of live files.

use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use deltacheck_log::{Table, open_storage};

const NAME: &str = "300k-add-files-100-col-partitioned";

fn ours(table: &Path) -> usize {
    let storage = open_storage(&table.to_string_lossy()).expect("the folder opens");
    Table::open(storage).and_then(|table| table.latest()).expect("the log loads").files().count()
}

fn theirs(runtime: &tokio::runtime::Runtime, table: &Path) -> usize {
    let url = url::Url::from_directory_path(table).expect("the path is absolute");
    let table = runtime.block_on(deltalake::open_table(url)).expect("the log loads");
    table.snapshot().expect("it is loaded").log_data().num_files()
}

fn large_log(criterion: &mut Criterion) {
    let Some(corpus) = env::var_os("DELTACHECK_CORPUS").map(PathBuf::from) else {
        return eprintln!("large_log is skipped: set DELTACHECK_CORPUS to the folder of public tables");
    };
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let archive = File::open(corpus.join(format!("features/{NAME}.tar.zst"))).and_then(zstd::Decoder::new);
    tar::Archive::new(archive.expect("the corpus holds the log")).unpack(&folder).expect("it unpacks");
    let table = folder.path().join(NAME);
    let runtime = tokio::runtime::Runtime::new().expect("the runtime starts");
    assert_eq!(ours(&table), theirs(&runtime, &table));

    let mut group = criterion.benchmark_group("300,000 files");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.bench_function("deltacheck", |bencher| bencher.iter(|| ours(&table)));
    group.bench_function("deltalake", |bencher| bencher.iter(|| theirs(&runtime, &table)));
}

criterion_group!(benches, large_log);
criterion_main!(benches);
