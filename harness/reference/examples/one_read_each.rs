//! Has a slow reader read generated tables once each, taking them so that every storage choice shows in several.
//!
//! `cargo run --release --example one_read_each -- READER FIRST_CASE TABLES`

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Duration;

use deltacheck_adapters::{Adapter, Launch, Manifest};
use deltacheck_core::choices::Choices;
use deltacheck_core::{Case, Engine, Executor, Generator, Known, Profile, Runner};
use deltacheck_log::{Storage, Table};
use deltacheck_model::{Action, DataType, Query};
use deltacheck_reference::{Reference, table_of};

const SEED: u64 = 1;
const LONGEST_CASE: usize = 20;

fn main() -> Result<(), Box<dyn Error>> {
    let [reader, first, tables] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("give a reader, the number of the first case, and a count of tables".into());
    };
    let (first, tables): (u64, usize) = (first.parse()?, tables.parse()?);
    let (folder, known) = (tempfile::tempdir()?, Known::default());
    let launch = Launch::shipped(Manifest::named(reader)?.ok_or("there is no such reader")?, None)?;
    let mut readers: [Box<dyn Engine>; 1] =
        [Box::new(Adapter::start(launch, folder.path(), Duration::from_secs(120))?)];
    let mut writer = Reference::in_folder(folder.path().to_owned());
    let generator = Generator::new(writer.info(), Profile::Default, known.clone());
    let mut runner = Runner::new(&mut writer, &known).with_readers(&mut readers);

    let (mut counts, mut read, mut failed) = (BTreeMap::<String, usize>::new(), 0, 0);
    for (index, case) in (first..).map(|index| (index, with_one_read(generator.case(SEED, index)))) {
        let shown = if case.steps.len() <= LONGEST_CASE { shown_by(&case)? } else { Vec::new() };
        // The bar rises as the tables go by, so the rare choices are not crowded out.
        if shown.iter().all(|choice| counts.get(choice).is_some_and(|count| *count > read / 25)) {
            continue;
        }
        let run = runner.execute(&case, false)?;
        if run.readers.total().ran == 0 && run.failures.is_empty() {
            continue;
        }
        for failure in &run.failures {
            println!("-- case {index}: {}\n{}\n{case}", failure.title, failure.detail);
        }
        shown.into_iter().for_each(|choice| *counts.entry(choice).or_default() += 1);
        (read, failed) = (read + 1, failed + usize::from(!run.failures.is_empty()));
        eprintln!("case {index}: {read} tables, {failed} failed");
        if read == tables {
            break;
        }
    }
    counts.iter().for_each(|(choice, count)| println!("{count:4} {choice}"));
    println!("{read} tables, {failed} failed");
    if failed == 0 { Ok(()) } else { Err("some tables were not read as the model has them".into()) }
}

fn with_one_read(mut case: Case) -> Case {
    let is_read = |action: &Action| matches!(action, Action::Select(_) | Action::Changes(_) | Action::History);
    case.steps.retain(|step| !is_read(&step.action));
    case.steps.push(Action::Select(Query::default()).into());
    case
}

/// The choices and features that make a difference to a read of the table that the case leaves.
fn shown_by(case: &Case) -> Result<Vec<String>, Box<dyn Error>> {
    let files = table_of(case)?;
    let Ok(table) = Table::open(files.clone()) else { return Ok(Vec::new()) };
    let Ok(latest) = table.latest() else {
        let settings = case.to_string();
        let reasons = Choices::ALL.iter().flat_map(|(key, values)| values.iter().map(move |value| (key, value)));
        let given = reasons
            .filter(|(key, value)| key.ends_with("unreadable") && settings.contains(&format!("'{key}' = '{value}'")));
        return Ok(given.map(|(key, value)| format!("{key} = {value}")).collect());
    };
    if latest.rows()?.is_empty() {
        return Ok(Vec::new());
    }
    let has_checkpoint = table.checkpoint_versions().next().is_some();
    let has_vector = latest.files().any(|(_, add)| add.deletion_vector.is_some());
    let partitions = latest.metadata().partition_columns.clone().unwrap_or_default();
    let has = |partitions_by: bool, test: fn(&DataType) -> bool| {
        latest.schema().fields.iter().any(|it| partitions.contains(&it.name) == partitions_by && test(&it.data_type))
    };
    let matters = |key: &str, value: &str| match (key, value) {
        ("deltacheck.vectors", "rewrite") => true,
        ("deltacheck.vectors", _) => has_vector,
        ("deltacheck.checkpoint" | "deltacheck.sidecars" | "deltacheck.pointer", _) => has_checkpoint,
        ("deltacheck.compaction", _) => files.paths().iter().any(|path| path.ends_with(".compacted.json")),
        ("deltacheck.partitions", "zoneless" | "padded") => has(true, |it| *it == DataType::Timestamp),
        ("deltacheck.partitions", "exponent") => has(true, |it| it.is_floating() || it.is_decimal()),
        ("deltacheck.partitions", _) => latest
            .files()
            .flat_map(|(_, add)| &add.partition_values)
            .any(|it| it.iter().any(|(_, text)| text == Some(""))),
        ("deltacheck.columns", "partitions") => !partitions.is_empty(),
        ("deltacheck.parquet", "int96") => has(false, |it| *it == DataType::Timestamp),
        ("deltacheck.parquet", "legacy") => has(false, |it| it.is_decimal() || it.is_nested()),
        ("delta.checkpoint.writeStatsAsStruct", "true") | ("delta.checkpoint.writeStatsAsJson", "false") => {
            has_checkpoint
        }
        _ => key.starts_with("deltacheck.") || key == "delta.columnMapping.mode",
    };
    let properties = latest.metadata().configuration.iter().flat_map(|all| all.iter());
    let chosen =
        properties.filter_map(|(key, value)| value.filter(|it| matters(key, it)).map(|it| format!("{key} = {it}")));
    let features = latest.protocol().writer_features.iter().flatten().map(|name| format!("feature {name}"));
    let is_cleaned = files.size(&deltacheck_log::build::TableBuilder::commit_path(0)).is_err();
    let others = [(is_cleaned, "a cleaned log"), (has_vector, "a deletion vector")];
    Ok(chosen.chain(features).chain(others.into_iter().filter(|it| it.0).map(|it| it.1.to_owned())).collect())
}
