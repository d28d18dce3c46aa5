//! `deltacheck engines`: what is installed, and installing more.

use std::time::Duration;

use deltacheck_adapters::{Adapter, Launch, Manifest};
use deltacheck_core::{Capability, Engine, EngineInfo};
use serde::Serialize;
use tempfile::TempDir;

use crate::args::{EnginesArgs, EnginesCommand};
use crate::exit::{Error, Result, Status};
use crate::output::{counted, note, say};
use deltacheck_campaign::checkout::Checkout;
use deltacheck_campaign::engines::{EngineName, EngineOptions, LINKED, Lineup, WRITING, wheel};
use deltacheck_campaign::{AdapterResult, test_adapter};

const LIMIT: Duration = Duration::from_secs(30);
const WIDTH: usize = 116;

pub fn engines(args: &EnginesArgs) -> Result<Status> {
    match &args.command {
        None => list(),
        Some(EnginesCommand::Install { engines }) => engines.iter().try_for_each(|engine| install(engine)),
        Some(EnginesCommand::Test { engine }) => return test(engine),
    }?;
    Ok(Status::NothingNew)
}

fn test(engine: &str) -> Result<Status> {
    let (mut failures, mut undeclared) = (0, Vec::new());
    test_adapter(engine, &mut |title, result| match result {
        AdapterResult::Passes => say(&format!("passes   {title}")),
        AdapterResult::Known(ids) => say(&format!("known    {title} ({})", ids.join(", "))),
        AdapterResult::NotDeclared => undeclared.push(title),
        AdapterResult::Fails(cause) => {
            failures += 1;
            say(&format!("FAILS    {title}\n           {}", cause.trim().replace('\n', "\n           ")));
        }
    })?;
    if !undeclared.is_empty() {
        say(&format!("\nNot declared: {}.", undeclared.join(", ")));
    }
    say(&format!("\n{}.", counted(failures, "failure")));
    Ok(if failures == 0 { Status::NothingNew } else { Status::Failed })
}

fn list() -> Result<()> {
    for linked in LINKED {
        let info =
            Lineup::of(&EngineOptions::of(linked.name)).and_then(|lineup| Ok(lineup.start(None, None)?.writer.info()));
        let state = info.as_ref().map_or("not in this build".to_owned(), |info| format!("{}, built in", info.version));
        say(&format!("{:12} {state:28} {}", linked.name, linked.about));
        info.iter().for_each(|info| say(&declarations(info, &WRITING, "")));
    }
    for manifest in Manifest::all()? {
        let mut installed = manifest.installed()?;
        installed.extend(wheel::python_with(&manifest.name).map(|python| format!("that of {}", python.display())));
        let state = if installed.is_empty() { "not installed".to_owned() } else { installed.join(", ") };
        say(&format!("{:12} {state:28} {}", manifest.name, manifest.about));
        manifest.usual_version()?.and_then(|version| manifest.note(&version)).iter().for_each(|note| say(note));
    }
    say("\n`deltacheck engines install NAME[@VERSION]` installs one.");
    say(&wrapped("All capabilities", WRITING.map(str::to_owned).into_iter().chain(Capability::ALL.iter().map(word))));
    Ok(())
}

/// Installs an engine, and shows that it starts.
pub fn install(engine: &str) -> Result<()> {
    let (name, version) = EngineName::split(engine);
    if Checkout::named(engine)?.is_some() {
        return EngineName::parse(engine).map(|_| say(&format!("{engine} is built.")));
    }
    if EngineName::is_linked(engine) || engine.starts_with("cmd:") {
        return EngineName::parse(engine).map(|_| say(&format!("{engine} needs no install.")));
    }
    let manifest = EngineName::manifest(&name)?;
    let version = version.unwrap_or(&manifest.default_version);
    let progress = |step: &str| note(&format!("{name}@{version}: {step}"));
    let home = manifest.install(version, &progress)?;

    progress("starting it");
    let folder = TempDir::with_prefix("deltacheck-").map_err(Error::not_done)?;
    let launch = Launch::shipped(manifest.clone(), Some(version))?;
    let adapter = Adapter::start(launch, folder.path(), LIMIT).map_err(Error::not_done)?;
    let writing: Vec<&str> =
        WRITING.into_iter().filter(|each| adapter.capabilities().iter().any(|own| own == each)).collect();
    let mut lines = vec![declarations(&adapter.info(), &writing, "")];
    lines.extend((!adapter.stores().is_empty()).then(|| wrapped("    takes --store", adapter.stores().to_vec())));
    lines.extend(adapter.other_read_paths().iter().map(Engine::info).map(|path| declarations(&path, &[], &path.name)));
    // Starting every engine would make the list slow.
    manifest.keep_note(version, &lines.join("\n"))?;
    say(&format!("Installed {name}@{version} in {}\n{}", home.display(), lines.join("\n")));
    Ok(())
}

fn declarations(info: &EngineInfo, writing: &[&str], subject: &str) -> String {
    let plain = writing.iter().chain(&["read"]).map(|each| (*each).to_owned());
    let order = [(info.float_order.nan_unordered, "NaN unordered"), (info.float_order.signed_zeros, "signed zeros")];
    // A further way to read has the same ones.
    let dependencies = info.dependencies.iter().filter(|_| subject.is_empty());
    let lists: [(&str, Vec<String>); 6] = [
        ("runs on", dependencies.map(|(name, version)| format!("{name} {version}")).collect()),
        ("does", plain.chain(info.capabilities.iter().map(word)).collect()),
        ("compares with", order.iter().filter(|(has, _)| *has).map(|(_, what)| (*what).to_owned()).collect()),
        ("has the losses", info.losses.iter().map(word).collect()),
        ("cannot", info.limits.described()),
        ("may refuse", info.refuses.iter().cloned().collect()),
    ];
    let given = lists.into_iter().filter(|(_, words)| !words.is_empty());
    let line = |(verb, words): (&str, _)| wrapped(&format!("    {}", format!("{subject} {verb}").trim()), words);
    given.map(line).collect::<Vec<_>>().join("\n")
}

/// As the protocol spells it.
fn word(value: &impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

fn wrapped(label: &str, words: impl IntoIterator<Item = String>) -> String {
    let mut text = format!("{label}:");
    for word in words {
        let column = text.rsplit('\n').next().map_or(0, str::len);
        text += &format!("{}{word},", if column + word.len() > WIDTH { "\n      " } else { " " });
    }
    text.trim_end_matches(',').to_owned()
}
