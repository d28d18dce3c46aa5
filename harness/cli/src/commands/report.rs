//! `deltacheck report`: merges runs, and makes one page of them.

use std::path::{Component, Path, PathBuf};

use crate::args::ReportArgs;
use crate::exit::{Error, Result, Status};
use crate::inputs;
use crate::output::{
    FORMAT, Record, Verdict, counted, merge, missing_shards, note, page, say, write_file, write_folder,
};

const REPORT: &str = "report.json";

pub fn report(args: &ReportArgs) -> Result<Status> {
    let mut runs = Vec::new();
    for place in &args.runs {
        for file in report_files(place, &args.out)? {
            runs.extend_from_slice(read(&file)?.each_run());
        }
    }
    let record = merge(runs);
    write_folder(&args.out, &record)?;
    let html = args.out.join("index.html");
    write_file(&html, page(&record))?;

    missing_shards(record.each_run()).iter().for_each(|gap| note(gap));
    let new = record.findings.iter().filter(|finding| !finding.known).count();
    say(&format!(
        "{}, {}: {}, {} known. {}.\nPage: {}",
        counted(record.each_run().len(), "run"),
        counted(record.cases, "case"),
        counted(new, "new finding"),
        record.findings.len() - new,
        record.headline(),
        html.display(),
    ));
    Ok(match record.verdict {
        Verdict::Fails if args.gate => Status::Failed,
        Verdict::Unfinished if args.gate => Status::NotDone,
        _ => Status::NothingNew,
    })
}

/// `place` is a report, the folder of one, or a folder of such folders, as CI downloads them.
fn report_files(place: &Path, out: &Path) -> Result<Vec<PathBuf>> {
    if let Some(file) = [place.join(REPORT), place.to_owned()].into_iter().find(|file| file.is_file()) {
        return Ok(vec![file]);
    }
    let entries =
        place.read_dir().map_err(|error| Error::bad_input(format!("cannot read {}: {error}", place.display())));
    // The last merge may lie among the runs.
    let folders = entries?.flatten().map(|entry| entry.path());
    let folders = folders.filter(|folder| folder.canonicalize().ok() != out.canonicalize().ok());
    let mut files: Vec<PathBuf> = folders.map(|folder| folder.join(REPORT)).filter(|file| file.is_file()).collect();
    files.sort();
    if files.is_empty() {
        return Err(Error::bad_input(format!("there is no {REPORT} in {}, nor in a folder of it", place.display())));
    }
    Ok(files)
}

fn read(file: &Path) -> Result<Record> {
    let bad = |cause: String| Error::bad_input(format!("{}: {cause}", file.display()));
    let text = inputs::text(file)?;
    let mut record: Record = serde_json::from_str(&text).map_err(|error| bad(error.to_string()))?;
    if record.engine.is_empty() {
        return Err(bad("this is not the report of a run: it names no engine".to_owned()));
    }
    if record.format != FORMAT {
        return Err(bad(format!("this is format {}; this deltacheck reads {FORMAT}", record.format)));
    }
    for finding in &mut record.findings {
        if finding.more.engine.is_empty() {
            finding.more.engine.clone_from(&record.engine);
        }
        if finding.more.sql.is_empty() {
            let case = Path::new(&finding.case);
            if !case.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
                return Err(bad(format!("the case {} lies outside the report's folder", finding.case)));
            }
            finding.more.sql = inputs::text(&file.with_file_name(case))?;
        }
    }
    Ok(record)
}
