//! A case, or the findings on record, in a form that needs no deltacheck.

mod bug_report;
mod dat;
mod evidence;
mod record;
mod script;
mod table;

use std::path::{Path, PathBuf};

use deltacheck_export::{Package, Target};

use crate::engines::{DEFAULT_ENGINE, EngineName, EngineOptions};
use crate::error::{Error, Result};
use crate::{files, inputs};
use evidence::{Bench, Evidence};
use script::{Exported, Ran, Servers};

/// Words near the start of every script and every bug report, by which an earlier export is known.
const MARKS: [&str; 2] = ["for as long as the bug is there", ", with deltacheck "];

/// What to export, and how. The fields are the options of `deltacheck export`.
pub struct Export<'a> {
    /// A case file. Without one, the findings on record are exported.
    pub case: Option<PathBuf>,
    /// The engines whose known findings are exported. None stands for all.
    pub on_record: Option<Vec<String>>,
    /// The same, for those that lose data or break a table and have no upstream link.
    pub unreported: Option<Vec<String>>,
    /// The default is a script, or for unreported findings a report.
    pub kind: Option<Kind>,
    /// The file or the folder to write to. The default is the console.
    pub out: Option<PathBuf>,
    /// Neither the case nor the script is run.
    pub no_run: bool,
    /// A report gets the span of failing releases.
    pub bisect: bool,
    /// The releases to search for that. None stands for all that pip lists.
    pub releases: Vec<String>,
    /// The engines on which the case runs.
    pub engines: EngineOptions,
    /// Where words for the user go.
    pub console: &'a dyn Console,
}

/// The form of an export.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A script for the engine that is blamed, in its language.
    Script,
    /// A Python script for the engine that is blamed, or else for the `deltalake` package.
    Python,
    /// A test for the `deltalake` crate.
    Rust,
    /// A script for Delta Spark, or for Sail if that is blamed.
    Pyspark,
    /// A reader test in the layout of Delta Acceptance Testing.
    Dat,
    /// The text of a bug report, in Markdown.
    Report,
}

/// What an export needs of its caller.
pub trait Console {
    /// Shows a line of results.
    fn say(&self, text: &str);
    /// Gives a program's text, which is of no use unless all of it arrives.
    fn say_verbatim(&self, text: &str) -> Result<()>;
    /// Shows progress, or a warning.
    fn note(&self, text: &str);
    /// Installs a release of an engine.
    fn install(&self, engine: &str) -> Result<()>;
}

/// Writes the export. It is an error if a script does not show its bug.
pub fn write(export: &Export<'_>) -> Result<()> {
    let Some(path) = &export.case else { return record::write_all(export) };
    let case = inputs::case(path)?;
    let kind = export.kind.unwrap_or(Kind::Script);
    if kind == Kind::Dat {
        return dat::write(&case, path, export);
    }
    // Before any engine starts.
    export.out.as_deref().map(|out| files::require_marked(out, &MARKS)).transpose()?;

    let options = engines_for(kind, export.engines.clone()).with_co_writer(case.needs_co_writer());
    let evidence = if export.no_run {
        Evidence::unseen(case, options, &inputs::text(path)?)
    } else {
        match Bench::default().gravest(&case, &options) {
            Ok(Some(evidence)) => evidence,
            Ok(None) if kind == Kind::Report => {
                return Err(Error::not_done(format!(
                    "the case does not fail on {}; --engine chooses another",
                    options.engine
                )));
            }
            Err(error) if kind == Kind::Report || options.engine == export.engines.engine && !is_default(&options) => {
                return Err(error);
            }
            other => {
                let why = other.map_or_else(
                    |error| error.to_string(),
                    |_| format!("the case does not fail on {}", options.engine),
                );
                export.console.note(&format!("warning: {why}; so the script may pass while the bug is there"));
                Evidence::unseen(case, options, &inputs::text(path)?)
            }
        }
    };

    let exported = target_for(kind, &evidence)
        .and_then(|target| script::export(&evidence, target, (!export.no_run).then(Servers::default).as_mut()));
    let (text, extension) = match (kind, &exported) {
        (Kind::Report, _) => (bug_report::text(&evidence, &exported, export)?, "md"),
        (_, Ok(exported)) => (exported.text.clone(), exported.target.extension()),
        (_, Err(cause)) => return Err(Error::not_done(format!("{}, {cause}", path.display()))),
    };
    match &export.out {
        None => export.console.say_verbatim(&text)?,
        Some(out) if out.is_dir() => {
            save(export, &out.join(path.file_name().unwrap_or_default()).with_extension(extension), &text)?
        }
        Some(out) => save(export, out, &text)?,
    }
    match exported {
        Ok(Exported { ran: ran @ (Ran::Passes | Ran::Breaks(_)), .. }) if evidence.sighting.is_some() => {
            return Err(Error::not_done(format!("the case fails, but the script does not show it: {ran}")));
        }
        Ok(exported) => export.console.note(&format!("The script: {}", exported.ran)),
        Err(cause) => export.console.note(&format!("The report has no script: {cause}")),
    }
    Ok(())
}

fn save(export: &Export<'_>, out: &Path, text: &str) -> Result<()> {
    files::write_own(out, &MARKS, text)?;
    export.console.note(&format!("Wrote {}", out.display()));
    Ok(())
}

/// Whether the user has named no engine.
fn is_default(options: &EngineOptions) -> bool {
    options.engine == DEFAULT_ENGINE
        && options.readers.is_empty()
        && options.co_writer.as_ref().is_none_or(|own| own == "reference")
}

/// Unless the user has named an engine, the case runs on the one that the script is for.
fn engines_for(kind: Kind, options: EngineOptions) -> EngineOptions {
    let engine = match kind {
        Kind::Pyspark if is_default(&options) => "spark",
        // The package is built on the crate, so without it the crate is the best guide.
        Kind::Python if is_default(&options) && EngineName::parse("deltalake").is_ok() => "deltalake",
        _ => return options,
    };
    EngineOptions { engine: engine.to_owned(), ..options }
}

/// That of the blamed engine. A kind that it does not have gives the same calls for the usual engine of that kind.
fn target_for(kind: Kind, evidence: &Evidence) -> std::result::Result<Target, String> {
    let blamed = &evidence.blamed;
    let usual = match (kind, evidence.target()) {
        (Kind::Python, Some(own @ Target::Python(_)))
        | (Kind::Pyspark, Some(own @ Target::Python(Package::Spark | Package::Sail)))
        | (Kind::Rust, Some(own @ Target::Crate))
        | (Kind::Script | Kind::Report | Kind::Dat, Some(own)) => return Ok(own),
        (Kind::Python, _) => Some(Target::Python(Package::Deltalake)),
        (Kind::Pyspark, _) => Some(Target::Python(Package::Spark)),
        (Kind::Rust, _) => Some(Target::Crate),
        (Kind::Script | Kind::Report | Kind::Dat, None) => None,
    };
    usual.filter(|_| !evidence.is_of_second_engine).ok_or_else(|| match evidence.target() {
        Some(_) => format!("the bug is in {blamed}, whose script --as script gives"),
        None => format!("there are no scripts for {blamed}; --as dat gives the table's files"),
    })
}
