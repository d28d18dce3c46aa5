//! Exports the findings on record, worst first, with an index that says what became of each.

use deltacheck_adapters::Manifest;
use deltacheck_core::{Harm, KnownFinding};
use deltacheck_export::Target;

use super::evidence::{Bench, Evidence, on_record, shows};
use super::script::{self, Exported, Ran, Servers};
use super::{Export, Kind, MARKS, bug_report, target_for};
use crate::engines::{EngineName, EngineOptions};
use crate::error::{Error, Result};
use crate::files;
use crate::report::markdown::inline;

const INDEX_MARK: &str = "# Findings that deltacheck has exported";

/// An entry, and its engine as the user names it.
struct Item {
    engine: String,
    name: String,
    entry: KnownFinding,
}

/// What became of an entry.
struct Outcome {
    file: Option<String>,
    words: String,
    /// It was written and shows its bug, as far as that was tried, or else there can be no such file.
    is_done: bool,
}

pub(super) fn write_all(export: &Export<'_>) -> Result<()> {
    let is_unreported = export.unreported.is_some();
    let kind = export.kind.unwrap_or(if is_unreported { Kind::Report } else { Kind::Script });
    let (Some(out), false) = (&export.out, kind == Kind::Dat) else {
        return Err(Error::bad_input(
            "the findings on record go to the folder that --out names, as scripts or as reports",
        ));
    };
    let index = out.join("index.md");
    files::require_marked(&index, &[INDEX_MARK])?;

    let mut items = items(export.unreported.as_deref().or(export.on_record.as_deref()).unwrap_or_default())?;
    if is_unreported {
        let all = self::items(&[])?;
        items.retain(|item| needs_a_report(item, &all));
    }
    items.sort_by_key(|item| (item.entry.not_a_bug.is_some(), item.entry.harm.unwrap_or_default()));

    let mut table = format!("{INDEX_MARK}\n\n| finding | harm | file | outcome |\n| --- | --- | --- | --- |\n");
    let (mut bench, mut servers, mut left) = (Bench::default(), Servers::default(), 0);
    for (number, item) in (1..).zip(&items) {
        let stem = format!("{}-{}", item.name, item.entry.id);
        let stem = if is_unreported { format!("{number:02}-{stem}") } else { stem };
        let outcome = export_one(item, kind, export, &mut bench, &mut servers, &|extension, text| {
            let file = format!("{stem}.{extension}");
            files::write_own(&out.join(&file), &MARKS, text).map(|()| file)
        })?;
        let (id, harm) = (format!("{}/{}", item.name, item.entry.id), item.entry.harm.unwrap_or_default());
        let file = outcome.file.map(|file| format!("[{file}]({file})")).unwrap_or_default();
        table += &format!("| `{id}` | {harm} | {file} | {} |\n", inline(&outcome.words));
        export.console.say(&format!("{id}: {}", outcome.words));
        // A bug that comes and goes need not show in one run.
        left += usize::from(!outcome.is_done && !item.entry.flaky);
    }
    files::write_own(&index, &[INDEX_MARK], table)?;
    export.console.say(&format!("\nWrote {}, which lists {} findings.", index.display(), items.len()));
    if left > 0 { Err(Error::not_done(format!("{left} of them are not done, for the reasons above"))) } else { Ok(()) }
}

/// The own entries of these engines, or of all, that apply to the given version or else to the current one.
fn items(engines: &[String]) -> Result<Vec<Item>> {
    let all = std::iter::once("delta-rs".to_owned()).chain(Manifest::all()?.into_iter().map(|manifest| manifest.name));
    let mut items = Vec::new();
    for engine in if engines.is_empty() { all.collect() } else { engines.to_vec() } {
        let (name, choice) = EngineName::split(&engine);
        let current =
            (name != "delta-rs").then(|| EngineName::manifest(&name)).transpose()?.map(|own| own.default_version);
        let version = choice.filter(|choice| !choice.contains('/')).or(current.as_deref());
        let applies = |entry: &KnownFinding| !entry.included && version.is_none_or(|version| entry.applies_to(version));
        let engine =
            current.iter().filter(|_| choice.is_none()).fold(engine.clone(), |_, current| format!("{name}@{current}"));
        let entries = on_record(&name)?.into_iter().filter(applies);
        items.extend(entries.map(|entry| Item { engine: engine.clone(), name: name.clone(), entry }));
    }
    Ok(items)
}

/// It loses data or breaks a table, no entry with its cause has a link, and it is the one that stands for that cause.
fn needs_a_report(item: &Item, all: &[Item]) -> bool {
    let cause = |item: &Item| item.entry.cause.clone().unwrap_or_else(|| format!("{}/{}", item.name, item.entry.id));
    let is_grave = |item: &Item| matches!(item.entry.harm, Some(Harm::DataLoss | Harm::UnreadableTable));
    let speaks_for_it = |other: &Item| item.entry.cause.is_some() && other.entry.cause.is_none() && is_grave(other);
    let mut kin = all.iter().chain([item]).filter(|other| cause(other) == cause(item));
    is_grave(item)
        && item.entry.not_a_bug.is_none()
        && kin.all(|other| other.entry.upstream.is_empty() && !speaks_for_it(other))
}

fn export_one(
    item: &Item,
    kind: Kind,
    export: &Export<'_>,
    bench: &mut Bench,
    servers: &mut Servers,
    write: &dyn Fn(&str, &str) -> Result<String>,
) -> Result<Outcome> {
    let without_file = |words: String, is_done: bool| Ok(Outcome { file: None, words, is_done });
    let lineups = lineups(item, &export.engines);
    let evidence = match export.no_run {
        true => Evidence::unseen(item.entry.case.clone(), lineups[0].clone(), ""),
        false => match sight(item, &lineups, bench) {
            Ok(evidence) => evidence,
            Err(_) if bench.rules_out(&item.entry, &item.name) => {
                return without_file("not exported: it needs other versions of the engine's dependencies".into(), true);
            }
            Err(_) if item.entry.is_about_uniform() => {
                return without_file("not exported: it needs Spark with UniForm".into(), true);
            }
            Err(why) => return without_file(format!("not exported: {why}"), false),
        },
    };
    let evidence = evidence.described_by(item.entry.clone());
    let exported = target_for(kind, &evidence)
        .and_then(|target| script::export(&evidence, target, (!export.no_run).then_some(servers)));
    let (words, is_done) = match &exported {
        Ok(Exported { ran, .. }) => (format!("script {ran}"), matches!(ran, Ran::Fails(_) | Ran::NotRun(_))),
        Err(cause) => (format!("no script: {cause}"), true),
    };
    let file = match &exported {
        _ if kind == Kind::Report => write("md", &bug_report::text(&evidence, &exported, export)?)?,
        Ok(exported) => write(exported.target.extension(), &exported.text)?,
        Err(_) => return without_file(words, is_done),
    };
    Ok(Outcome { file: Some(file), words, is_done })
}

/// The ways in which the engine may meet the case. A reader's bug may need the files of a real writer.
fn lineups(item: &Item, limits: &EngineOptions) -> Vec<EngineOptions> {
    let needs_co_writer = item.entry.case.needs_co_writer();
    let alone = |engine: &str| EngineOptions {
        engine: engine.to_owned(),
        readers: Vec::new(),
        co_writer: None,
        ..limits.clone()
    };
    let beside = |writer: &str| match needs_co_writer {
        true => EngineOptions { co_writer: Some(item.engine.clone()), ..alone(writer) },
        false => EngineOptions { readers: vec![item.engine.clone()], ..alone(writer) },
    };
    let as_writer = alone(&item.engine).with_co_writer(needs_co_writer);
    match Target::of_engine(&item.name).map(Target::only_reads_and_appends) {
        Some(false) if needs_co_writer => {
            let with_the_crate = EngineOptions { co_writer: Some("delta-rs".to_owned()), ..alone(&item.engine) };
            vec![as_writer, beside("reference"), with_the_crate]
        }
        Some(false) => vec![as_writer, beside("reference"), beside("delta-rs")],
        Some(true) => vec![beside("reference"), beside("delta-rs")],
        None => vec![beside("reference"), beside("delta-rs"), as_writer],
    }
}

fn sight(item: &Item, lineups: &[EngineOptions], bench: &mut Bench) -> std::result::Result<Evidence, String> {
    let mut first_error = None;
    for (place, options) in lineups.iter().enumerate() {
        match bench.run(&item.entry.case, options) {
            Ok(all) => {
                if let Some(own) = all.into_iter().find(|each| each.engine() == item.name && shows(&item.entry, each)) {
                    return Ok(own);
                }
            }
            Err(error) if place == 0 => first_error = Some(error.to_string()),
            Err(_) => {}
        }
    }
    Err(first_error.unwrap_or_else(|| format!("its case does not fail on {}", item.engine)))
}
