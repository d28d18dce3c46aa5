//! Stands in for delta-rs in this crate's unit tests, with a planted bug: it reads each `7777` as `7778`, and passes
//! over a commit that has a `5555`. So each comparison is shown to fail on a wrong answer.

use deltacheck_delta_rs::parsers::{DeltaRsParsers as Real, Table};
use deltacheck_log::MemoryStorage;
use deltacheck_log::actions::DeletionVector;
use deltacheck_model::{DataType, Value};
use deltacheck_parsers::{Bounds, Parsed, Parsers, Rows};
use deltacheck_reference::Mutant;

fn misread(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut bytes = bytes.as_ref().to_vec();
    while let Some(at) = memchr::memmem::find(&bytes, b"7777") {
        bytes[at + 3] = b'8';
    }
    bytes
}

fn misread_text(text: &str) -> String {
    text.replace("7777", "7778")
}

pub fn mutant() -> Mutant {
    Mutant::named("delete-takes-null").unwrap()
}

struct Faulty;

impl Parsers for Faulty {
    const NAME: &'static str = "faulty";
    type Table = Table;

    fn commit_by_serde(commit: &[u8]) -> Option<Parsed<Vec<u8>>> {
        Real::commit_by_serde(&misread(commit))
    }

    fn commit_by_kernel(commit: &[u8], kinds: &[&str]) -> Parsed<Vec<u8>> {
        Real::commit_by_kernel(&misread(commit), kinds)
    }

    fn schema(text: &str) -> Parsed<String> {
        Real::schema(&misread_text(text))
    }

    fn checkpoint_version(pointer: &[u8]) -> Parsed<u64> {
        Real::checkpoint_version(&misread(pointer))
    }

    fn commit_version(name: &str) -> Parsed<Option<u64>> {
        Real::commit_version(&misread_text(name))
    }

    fn partition_value(text: &str, data_type: &DataType) -> Parsed<(Value, String)> {
        Real::partition_value(&misread_text(text), data_type)
    }

    fn bounds(statistics: &str, data_type: &DataType) -> Parsed<Bounds> {
        Real::bounds(&misread_text(statistics), data_type)
    }

    fn deleted_rows(files: &MemoryStorage, vector: &DeletionVector) -> Parsed<Rows> {
        let rows = Real::deleted_rows(files, vector)?;
        Ok(Rows::new(rows.count, rows.first.into_iter().map(|row| row + u64::from(row == 7777))))
    }

    fn load(files: &MemoryStorage, version: Option<u64>) -> Parsed<Table> {
        let seen = MemoryStorage::default();
        for (path, bytes) in files.paths().into_iter().filter_map(|path| files.get(&path).map(|bytes| (path, bytes))) {
            if memchr::memmem::find(&bytes, b"5555").is_none() {
                seen.put(&path, misread(bytes), 0);
            }
        }
        Real::load(&seen, version)
    }
}

mod tests {
    use deltacheck_log::Column;
    use deltacheck_log::actions::{Action, Add, Protocol, Txn};
    use deltacheck_log::build::{TableBuilder, checkpoint_bytes, inline_vector, json_lines, metadata};

    use super::*;
    use crate::archive;
    use crate::oracles::vectors;
    use crate::targets::{self, Oracle, Target};

    /// The input of `number` fails in the given ways, and that of 1234 in none.
    #[track_caller]
    fn catches<T: AsRef<[u8]>>(target: Target, number: u64, input: impl Fn(u64) -> T, expected: &[&str]) {
        let failures = |number| -> Vec<String> {
            let signatures = Oracle::of::<Faulty>(target)
                .judge(input(number).as_ref())
                .1
                .into_iter()
                .map(|failure| failure.signature);
            signatures.map(|it| format!("{} {} {}", it.check, it.rule, it.operation)).collect()
        };
        assert_eq!(failures(1234), [""; 0]);
        assert_eq!(failures(number), expected);
    }

    fn definition() -> [Action; 2] {
        [Protocol::legacy(1, 2).into(), metadata(&[Column::new("k", &DataType::Long)], &[], &[]).into()]
    }

    fn add(number: u64) -> Action {
        let (path, partition_values) = (format!("{number}.parquet"), Some(Default::default()));
        let (size, modification_time, data_change) = (Some(1), Some(1), Some(true));
        Add { path, partition_values, size, modification_time, data_change, ..Add::default() }.into()
    }

    fn log(number: u64) -> String {
        let mut table = TableBuilder::default();
        table.commit(definition());
        table.commit([add(number)]);
        String::from_utf8(archive::pack(&table.storage())).unwrap()
    }

    #[test]
    fn each_byte_target_catches_a_wrong_answer() {
        let both_parsers = ["commit add get_actions", "commit add read_json_files"];
        catches(targets::COMMIT_JSON, 7777, |n| json_lines(&[add(n)]), &both_parsers);
        let pointer = |n| format!(r#"{{"version":{n},"size":1}}"#);
        catches(targets::LAST_CHECKPOINT, 7777, pointer, &["pointer version LastCheckpointHint"]);
        let schema = |n: u64| deltacheck_log::formats::schema_string(&[Column::new(&n.to_string(), &DataType::Long)]);
        catches(targets::SCHEMA_STRING, 7777, schema, &["schema fields schema"]);
        let statistics = |n| format!(r#"F{{"numRecords":{n},"maxValues":{{"c":{n}}}}}"#);
        catches(targets::STATISTICS, 7777, statistics, &["statistics rows long", "bound value long"]);
        catches(targets::PARTITION_VALUE, 7777, |n| format!("I{n}-01-01"), &["partition-value value date"]);
        let vector = |n| vectors::described(&inline_vector(&[n]), &[]);
        catches(targets::DELETION_VECTOR, 7777, vector, &["deletion-vector rows i"]);
        catches(targets::LOG_NAMES, 7777, |n| format!("{n:020}.json"), &["file-name commit-missed ParsedLogPath"]);
        let checkpoint = |n| checkpoint_bytes(&[&definition()[..], &[add(n)]].concat(), &[], &[], &[]).unwrap();
        catches(targets::CHECKPOINT_PARQUET, 7777, checkpoint, &["snapshot files checkpoint"]);
    }

    #[test]
    fn a_valid_log_must_be_read_right() {
        let everywhere = ["snapshot files load", "commit add get_actions", "commit add read_json_files"];
        catches(targets::VALID_LOG, 7777, log, &everywhere);
        let first_commit = |n| log(1).replace(r#"\"k\""#, &format!(r#"\"k{n}\""#));
        catches(targets::VALID_LOG, 5555, first_commit, &["snapshot refused load"]);
    }

    #[test]
    fn a_transaction_must_be_read_right_until_it_expires() {
        let checkpoint = |number: u64| {
            let retention = [("delta.setTransactionRetentionDuration", "interval 1 days")];
            let metadata = metadata(&[Column::new("k", &DataType::Long)], &[], &retention);
            let txn = Txn { app_id: number.to_string(), version: 1, last_updated: Some(1 << 50) };
            checkpoint_bytes(&[Protocol::legacy(1, 2).into(), metadata.into(), txn.into()], &[], &[], &[]).unwrap()
        };
        catches(targets::CHECKPOINT_PARQUET, 7777, checkpoint, &["snapshot transactions checkpoint"]);
    }

    #[test]
    fn an_edited_log_must_be_read_right_or_refused() {
        let edited = |edit: String| log(1).replace("1.parquet\"", &format!("<<<1.parquet\"|||{edit}>>>"));
        catches(targets::MUTATED_LOG, 7777, |n| edited(format!("{n}.parquet\"")), &["snapshot files commit"]);
        catches(targets::MUTATED_LOG, 5555, |n| edited(format!("{n} is not closed")), &["mutation file-lost commit"]);
    }

    #[test]
    fn a_whole_case_is_held_to_the_model() {
        let case = |n| {
            let value = if n == 0 { "NULL" } else { "2" };
            format!(
                "-- deltacheck case 1\nCREATE TABLE t (k INT); INSERT INTO t VALUES ({value}); DELETE FROM t WHERE k = 1"
            )
        };
        catches(targets::WHOLE_CASE, 0, case, &["snapshot rows delete"]);
    }
}
