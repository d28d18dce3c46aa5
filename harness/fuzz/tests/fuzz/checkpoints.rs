use std::collections::BTreeSet;

use bytes::Bytes;
use deltacheck_fuzz::mutate_checkpoint;
use deltacheck_log::Column;
use deltacheck_log::actions::{Add, Protocol};
use deltacheck_log::build::{checkpoint_bytes, metadata};
use deltacheck_model::DataType;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::Encoding;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};

fn checkpoint() -> Vec<u8> {
    let add = Add { path: "a.parquet".to_owned(), size: Some(1), ..Add::default() };
    let table = metadata(&[Column::new("k", &DataType::Long)], &[], &[]);
    checkpoint_bytes(&[Protocol::legacy(1, 2).into(), table.into(), add.into()], &[], &[], &[]).unwrap()
}

/// Stands in for libFuzzer's mutator.
fn lengthen(bytes: &mut [u8], size: usize, _: usize) -> usize {
    bytes[size..size + 3].copy_from_slice(b"@#@");
    size + 3
}

fn mutants() -> impl Iterator<Item = Vec<u8>> {
    let checkpoint = checkpoint();
    (0..600).filter_map(move |seed| mutate_checkpoint(&checkpoint, seed, lengthen))
}

fn footer(file: &[u8]) -> Option<ParquetMetaData> {
    ParquetMetaDataReader::new().parse_and_finish(&Bytes::copy_from_slice(file)).ok()
}

#[test]
fn a_page_that_grows_leaves_every_column_where_the_footer_says() {
    let original = checkpoint();
    let rows = |file: &[u8]| {
        let mut batches =
            ParquetRecordBatchReaderBuilder::try_new(Bytes::copy_from_slice(file)).unwrap().build().unwrap();
        batches.next().unwrap().unwrap()
    };
    let data = |file: &[u8]| file.len() - u32::from_le_bytes(file[file.len() - 8..][..4].try_into().unwrap()) as usize;
    let is_grown = |file: &Vec<u8>| {
        data(file) == data(&original) + 3 && memchr::memmem::find(&file[..data(file) - 8], b"@#@").is_some()
    };
    let grown: Vec<_> = mutants().filter(is_grown).collect();
    assert!(grown.len() > 50, "{}", grown.len());
    grown.iter().for_each(|file| assert_eq!(rows(file), rows(&original)));
}

#[test]
fn most_mutants_keep_a_footer_and_some_have_other_encodings() {
    let footers: Vec<_> = mutants().filter_map(|file| footer(&file)).collect();
    assert!(footers.len() > 350, "{}", footers.len());
    let columns = footers.iter().flat_map(|footer| footer.row_groups()).flat_map(|group| group.columns());
    let encodings: BTreeSet<_> = columns.flat_map(|column| column.encodings()).collect();
    let wanted = [Encoding::RLE_DICTIONARY, Encoding::DELTA_BYTE_ARRAY, Encoding::BYTE_STREAM_SPLIT];
    assert!(wanted.iter().all(|encoding| encodings.contains(encoding)), "{encodings:?}");
}

#[test]
fn a_mutant_can_be_mutated_again_and_again() {
    let (original, mut changes) = (checkpoint(), 0);
    for start in (0..600).step_by(30) {
        let mut file = original.clone();
        for seed in start..start + 30 {
            let Some(next) = mutate_checkpoint(&file, seed, lengthen) else { continue };
            changes += usize::from(next != file);
            file = next;
        }
    }
    assert!(changes > 300, "{changes}");
    assert_eq!(mutate_checkpoint(b"PAR1", 5, lengthen), None);
}
