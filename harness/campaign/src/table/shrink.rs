//! A small copy of a table that still shows its breach, or an engine's wrong answer.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use deltacheck_core::{Case, Executor, Failure, Known, Severity};
use deltacheck_log::repro::{self, EngineTest, Fault, Options, Repro};
use deltacheck_log::{Breach, Level, LocalStorage, Storage, Table, check};
use deltacheck_model::Expr;

use super::readers::Disagreement;
use super::{Checked, Inspection, ReadOptions, text};
use crate::engines::{EngineOptions, Store};
use crate::error::{Error, Result};
use crate::interrupt;
use crate::report::Verdict;
use crate::words::{counted, shell_path};
use crate::worker::{Launcher, Target};

/// How a table is shrunk.
pub struct ShrinkOptions<'a> {
    /// The rule whose breach the copy keeps. The default is the worst fault.
    pub rule: Option<&'a str>,
    /// The copy may have the table's own names, values and paths.
    pub keeps_names: bool,
    /// How long shrinking may take.
    pub time: Duration,
    /// The engines on which a case that makes the same table is tried.
    pub engines: EngineOptions,
    /// The copy goes into a new folder in this one.
    pub out: &'a Path,
}

/// A copy that has been written.
pub struct Shrunk {
    /// Where it is, what it shows, and what is left in it of the original.
    pub text: String,
    /// It fails if its fault is a violation.
    pub verdict: Verdict,
}

impl Inspection {
    /// `None` if `checked` has no fault. `note` is told what is looked for.
    pub fn shrink(
        mut self,
        checked: &Checked,
        options: &ShrinkOptions<'_>,
        note: &dyn Fn(&str),
    ) -> Result<Option<Shrunk>> {
        let (breach, misread) = choose(checked, options.rule)?;
        let answer = misread.map(|(engine, _)| format!("the wrong answer of {}", checked.readers[engine].engine));
        let names = breach.map(|it| it.rule.to_owned()).into_iter().chain(answer).collect::<Vec<_>>().join(" and ");
        if names.is_empty() {
            return Ok(None);
        }
        note(&format!("Looking for a small copy that still shows {names}"));
        let repro = self.find_copy(checked, breach, misread, options)?.ok_or_else(|| {
            Error::not_done(format!("no copy of the table shows {names}. It may depend on where the table lies"))
        })?;

        let folder = new_folder(options.out).map_err(|error| cannot_write(options.out, &error))?;
        repro.write_to(&folder)?;
        let copy: Arc<dyn Storage> = Arc::new(LocalStorage::new(&folder).map_err(Error::not_done)?);
        let mut lines = Vec::new();
        if let Some(original) = breach {
            let severity = if original.level == Level::Must { "violation" } else { "advisory" };
            let options = ReadOptions { time_zone: self.options.time_zone, ..ReadOptions::default() };
            let found = Self { storage: copy.clone(), options, readers: None }.auditor().catch_up()?;
            let own = found.breaches.iter().find(|it| it.rule == original.rule);
            lines.extend(own.map(|it| format!("{severity}  {}\n{}\n", it.rule, text::breach(it))));
        }
        if let Some(((engine, _), readers)) = misread.zip(self.readers.as_mut()) {
            let found = readers.misread(engine, copy.clone(), repro.filter.as_ref());
            lines.extend(found.map(|found| text::disagreement(&checked.readers[engine].engine, &found)));
        }
        lines.push(format!("The copy is {}: {}.", folder.display(), size_of(copy)));
        if repro.is_cut_short {
            lines.push("The time ran out, so a longer --shrink-time may make it smaller.".to_owned());
        }
        lines.extend(write_case(&repro, &folder, &options.engines, breach)?);
        lines.push(leftovers(&repro));
        let is_violation = misread.is_some() || breach.is_some_and(|it| it.level == Level::Must);
        Ok(Some(Shrunk {
            text: lines.join("\n"),
            verdict: if is_violation { Verdict::Fails } else { Verdict::Passes },
        }))
    }

    fn find_copy(
        &mut self,
        checked: &Checked,
        breach: Option<&Breach>,
        misread: Option<Misread<'_>>,
        options: &ShrinkOptions<'_>,
    ) -> Result<Option<Repro>> {
        let zone = self.options.time_zone;
        let table = Table::open(self.storage.clone())?.with_staged_commits(&self.options.staged_commits)?;
        let table = zone.into_iter().fold(table, Table::with_time_zone);
        let mut goes_wrong = |copy: Arc<dyn Storage>, filter: Option<&Expr>| {
            let Some(((engine, original), readers)) = misread.zip(self.readers.as_mut()) else { return false };
            !interrupt::asked()
                && readers.misread(engine, copy, filter).is_some_and(|found| found.title == original.title)
        };
        let misread = misread.map(|(_, found)| (&found.probe, &mut goes_wrong as &mut EngineTest<'_>));
        let options = Options { disguise: !options.keeps_names, time: options.time, zone };
        let repro = repro::shrink(&table, &checked.report, Fault { breach, misread }, options)?;
        if interrupt::asked() { Err(Error::not_done("interrupted")) } else { Ok(repro) }
    }
}

fn leftovers(repro: &Repro) -> String {
    let more = if repro.leftovers.is_empty() { "Nothing else of the original is left." } else { "It also has these:" };
    let items: String = repro.leftovers.iter().map(|line| format!("  {line}\n")).collect();
    format!(
        "\nIt has the original's protocol and types, the order of its values, and the places of its NULLs.\n{more}\n{items}"
    )
}

/// The place of an engine among the readers, and its wrong answer.
type Misread<'a> = (usize, &'a Disagreement);

/// A wrong answer goes before a breach, unless the user names a rule. Where the one comes of the other, it is both.
fn choose<'a>(checked: &'a Checked, rule: Option<&str>) -> Result<(Option<&'a Breach>, Option<Misread<'a>>)> {
    let each = checked.readers.iter().enumerate();
    let mut misreads = each.flat_map(|(engine, result)| result.disagreements.iter().map(move |found| (engine, found)));
    let is_cause =
        |breach: &Breach, found: &Disagreement| breach.filter.is_some() && breach.filter == found.probe.filter;
    let mut worst = checked.diagnoses.iter().flat_map(|it| &it.diagnosis.examples);
    if let Some(rule) = rule {
        let absent = || Error::bad_input(format!("`check` finds no breach of `{rule}` in the table"));
        let breach = worst.find(|breach| breach.rule == rule).ok_or_else(absent)?;
        return Ok((Some(breach), misreads.find(|(_, found)| is_cause(breach, found))));
    }
    Ok(match misreads.find(|(_, found)| found.severity == Severity::Violation) {
        Some(misread) => (checked.report.breaches.iter().find(|breach| is_cause(breach, misread.1)), Some(misread)),
        None => (worst.next(), None),
    })
}

/// `table`, or `table-2` and so on. Nothing that exists is written to, since it may be a table of the user's.
fn new_folder(out: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(out)?;
    let names = (1..).map(|number| if number == 1 { "table".to_owned() } else { format!("table-{number}") });
    let is_free = |path: &Path| path.symlink_metadata().is_err();
    let free =
        names.map(|name| out.join(name)).find(|folder| is_free(folder) && is_free(&folder.with_extension("sql")));
    let folder = free.unwrap_or_default();
    fs::create_dir(&folder).map(|()| folder)
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::not_done(format!("cannot write {}: {error}", path.display()))
}

fn size_of(copy: Arc<dyn Storage>) -> String {
    let versions = check(copy.clone()).map_or(0, |report| report.versions_checked);
    let Ok(snapshot) = Table::open(copy).and_then(|table| table.with_staged_commits(&[])?.latest()) else {
        return format!("{}, and a log that does not load", counted(versions, "version"));
    };
    let (files, columns) = (counted(snapshot.file_count(), "data file"), counted(snapshot.columns().len(), "column"));
    let mut rows = 0;
    let scanned = snapshot.scan(|batch| {
        rows += batch.len();
        Ok(())
    });
    let rows = scanned.map(|()| format!(", {}", counted(rows, "row"))).unwrap_or_default();
    format!("{}, {files}, {columns}{rows}", counted(versions, "version"))
}

/// Writes the case that makes the same table, if some engine then shows the same fault. Gives a line that says so.
fn write_case(
    repro: &Repro,
    folder: &Path,
    engines: &EngineOptions,
    breach: Option<&Breach>,
) -> Result<Option<String>> {
    let Some(case) = repro.case().ok().and_then(|text| Case::from_bytes(text.as_bytes()).ok()) else { return Ok(None) };
    let readers = if breach.is_some() { Vec::new() } else { engines.readers.clone() };
    let is_same = |failure: &Failure| match breach {
        Some(breach) => failure.signature.rule == breach.rule,
        None => failure.signature.reader.is_some(),
    };
    // The reference writer breaks no rule, so it serves only where the fault is a reader's.
    for engine in breach.is_none().then_some("reference").into_iter().chain([engines.engine.as_str()]) {
        let options = EngineOptions {
            engine: engine.to_owned(),
            readers: readers.clone(),
            store: Store::Folder,
            ..engines.clone()
        };
        let worker = Launcher::new(&Target::Named(options)).and_then(|launcher| launcher.start(&Known::default()));
        if worker.is_ok_and(|mut worker| worker.execute(&case, false).is_ok_and(|run| run.failures.iter().any(is_same)))
        {
            let path = folder.with_extension("sql");
            File::create_new(&path)
                .and_then(|mut file| write!(file, "{case}"))
                .map_err(|error| cannot_write(&path, &error))?;
            let word = |name: &str| shell_path(Path::new(name));
            let readers: String = readers.iter().map(|reader| format!(" --reader {}", word(reader))).collect();
            let command =
                format!("deltacheck replay {} --engine {}{readers} --no-known", shell_path(&path), word(engine));
            return Ok(Some(format!("A case makes the same table, with the same fault:  {command}")));
        }
    }
    Ok(None)
}
