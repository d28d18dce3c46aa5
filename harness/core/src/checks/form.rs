//! A write does what its form asks, as far as the files show it.

use std::ffi::OsString;

use deltacheck_log::ParquetLayout;
use deltacheck_log::actions::Add;
use deltacheck_model::{Form, Operation};

use super::files::Files;
use super::observation::{Context, Write};
use super::sink::{Checked, Sink};
use crate::failure::{Blame, Check, Failure};

/// A writer learns the size of a file only between batches of rows.
pub(super) const SLACK_BYTES: i64 = 256 << 10;

/// The options that the footer of a data file shows.
const OF_FILES: [&str; 7] = ["bloom_filter", "codec", "dictionary", "level", "pages", "row_group", "statistics"];
/// A row group with more rows than this has several pages where they are to be small.
const MOST_ROWS_OF_A_SMALL_PAGE: i64 = 16;
const SHORT_BOUND_BYTES: usize = 2;

/// An option that was not followed, and what was found in its place.
pub(super) type Flaw = (&'static str, String);

pub(super) fn check(context: &Context<'_>, write: &Write<'_>, sink: &mut Sink) -> Checked {
    let (Some(files), Ok(_), Some(Ok(after))) = (context.files, &write.reply, &write.after) else { return Ok(()) };
    if write.form.is_plain() || !context.has_committed(after) {
        return Ok(());
    }
    let versions = context.history.latest_number().map_or(0, |before| before + 1)..=after.version;
    let converts = matches!(write.operation, Operation::Convert { .. });
    let asks_of_files = !converts && OF_FILES.iter().any(|it| write.form.get(it).is_some());
    let of_file = |add: &Add| {
        let file = files.layout(add)?;
        in_data_file(&write.form, &file).or_else(|| in_pages(&write.form, &file, after.definition.is_mapped()))
    };
    let flaws = [
        write.turnover.added.iter().filter(|_| asks_of_files).find_map(of_file),
        in_sizes(write),
        in_statistics(write).filter(|_| converts),
        (write.is_stale && write.form.number("retries") == Some(0)).then(|| ("retries", "a second try".to_owned())),
        in_log(write, files, versions.collect()),
        in_metadata(&write.form, files),
    ];
    flaws.into_iter().flatten().for_each(|flaw| report(write, flaw, sink));
    Ok(())
}

pub(super) fn report(write: &Write<'_>, (option, found): Flaw, sink: &mut Sink) {
    let title = format!("{} does not follow its option {option}", write.keyword());
    let detail = format!("expected  {}\ngot       {found}", write.form.get(option).unwrap_or_default());
    sink.report(Failure::new(Check::Form, &option.replace('_', "-"), title).detail(detail).blame(Blame::Writer));
}

/// In a case whose table has a `folder` of its own choosing, nothing else appears beside that.
pub(crate) fn check_neighbours(context: &Context<'_>, name: &&str, sink: &mut Sink) -> Checked {
    let folder = context.files.and_then(Files::folder).filter(|folder| folder.ends_with(name));
    let neighbours = folder.and_then(|folder| folder.parent()?.read_dir().ok()).into_iter().flatten().flatten();
    let strays: Vec<OsString> = neighbours.map(|entry| entry.file_name()).filter(|own| own != name).collect();
    if let Some(stray) = strays.iter().min() {
        let failure = Failure::new(Check::Form, "folder", "A second folder appears beside the table's");
        sink.report(failure.detail(format!("expected  {name}\ngot       {}", stray.display())).blame(Blame::Writer));
    }
    Ok(())
}

fn in_data_file(form: &Form, file: &ParquetLayout) -> Option<Flaw> {
    let other_codec = form.get("codec").and_then(|asked| file.codecs.iter().find(|own| **own != asked));
    let too_many = form.number("row_group").and_then(|most| file.row_groups.iter().find(|rows| **rows > most as i64));
    let has_dictionary = form.get("dictionary").is_some() && file.has_dictionary;
    let lacks_filter = form.get("bloom_filter").is_some() && !file.has_bloom_filter && !file.row_groups.is_empty();
    (other_codec.map(|codec| ("codec", (*codec).to_owned())))
        .or(too_many.map(|rows| ("row_group", format!("a row group of {rows} rows"))))
        .or(has_dictionary.then(|| ("dictionary", "a dictionary page".to_owned())))
        .or(lacks_filter.then(|| ("bloom_filter", "a file with none".to_owned())))
}

/// Options for single columns go by the names in the file, which under column mapping no caller knows.
fn in_pages(form: &Form, file: &ParquetLayout, is_mapped: bool) -> Option<Flaw> {
    let has_one_page = file.most_pages == 1 && file.row_groups.iter().any(|rows| *rows > MOST_ROWS_OF_A_SMALL_PAGE);
    let is_stored = (form.get("codec"), form.get("level")) == (Some("gzip"), Some("least"));
    let (option, found) = match (form.get("pages"), form.get("statistics")) {
        (Some("small" | "few-rows" | "few-bytes"), _) if has_one_page => ("pages", "one page for each column"),
        (Some("v2"), _) if file.version != 2 => ("pages", "a file of the format's first version"),
        (Some("plain"), _) if file.has_flat_dictionary && !is_mapped => ("pages", "a dictionary page"),
        (_, Some("off")) if file.has_bounds => ("statistics", "a file with bounds"),
        (_, Some("short")) if file.longest_minimum > SHORT_BOUND_BYTES => ("statistics", "a longer minimum"),
        _ if is_stored && file.is_compressed => ("level", "a file that is compressed"),
        _ => return None,
    };
    Some((option, found.to_owned()))
}

/// Of a CONVERT, which writes no data file and so has only the statistics of the log to choose.
fn in_statistics(write: &Write<'_>) -> Option<Flaw> {
    let is_wanted = write.form.get("statistics")? != "off";
    let differs = write.turnover.added.iter().any(|add| add.statistics().is_some() != is_wanted);
    differs.then(|| ("statistics", format!("a file {} them", if is_wanted { "without" } else { "with" })))
}

fn in_sizes(write: &Write<'_>) -> Option<Flaw> {
    let target = write.form.number("target_size")? as i64;
    let (added, removed) = (&write.turnover.added, &write.turnover.removed);
    let largest =
        |files: &[Add]| files.iter().filter(|add| add.deletion_vector.is_none()).filter_map(|add| add.size).max();
    let found = match write.operation {
        Operation::Optimize { z_order, .. } if z_order.is_empty() && added.len() < removed.len() => largest(removed)
            .filter(|size| *size > target)
            .map(|size| format!("a file of {size} bytes joined to another")),
        Operation::Append(_) | Operation::Overwrite(_) => {
            largest(added).filter(|size| *size > 2 * target + SLACK_BYTES).map(|size| format!("a file of {size} bytes"))
        }
        _ => None,
    };
    found.map(|found| ("target_size", found))
}

fn in_log(write: &Write<'_>, files: &Files, versions: Vec<u64>) -> Option<Flaw> {
    // A cleanup that follows the commit may have taken it.
    let lacks =
        |note: &str| versions.iter().find(|version| files.commit_text(**version).is_some_and(|it| !it.contains(note)));
    let is_hook =
        matches!(write.form.get("hooks"), Some("off" | "no-checkpoint")) && *write.operation != Operation::Checkpoint;
    let checkpoint = versions.iter().find(|version| is_hook && files.has_checkpoint(**version));
    (write.form.get("note").and_then(lacks).map(|version| ("note", format!("commit {version} without it"))))
        .or(checkpoint.map(|version| ("hooks", format!("a checkpoint of version {version}"))))
}

fn in_metadata(form: &Form, files: &Files) -> Option<Flaw> {
    let metadata = files.latest.as_ref()?.metadata();
    let stored = [("name", metadata.name.as_deref()), ("description", metadata.description.as_deref())];
    let wrong = stored.into_iter().find(|(option, own)| form.get(option).is_some_and(|asked| Some(asked) != *own));
    wrong.map(|(option, own)| (option, own.unwrap_or("none").to_owned()))
}
