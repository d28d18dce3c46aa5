//! `deltacheck.toml`: the options of `run`, kept in a file. The command line wins over it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, CommandFactory, FromArgMatches, value_parser};
use deltacheck_campaign::inputs;
use deltacheck_campaign::report::Folder;
use toml_edit::{Document, Value};

use crate::args::Cli;
use crate::exit::{Error, Result};
use crate::output::note;

pub const FILE: &str = "deltacheck.toml";
const COMMANDS: [&str; 5] = ["run", "accept", "replay", "shrink", "conform"];
/// Settings that a released file may hold, and that no longer do anything.
const RETIRED: [&str; 1] = ["explore"];

/// The whole command line, with the options that choose the settings.
pub fn command() -> Command {
    let file = Arg::new("settings").long("settings").value_name("FILE").value_parser(value_parser!(PathBuf));
    let none = Arg::new("no-settings").long("no-settings").action(ArgAction::SetTrue).conflicts_with("settings");
    let options = [
        file.help("Take the options that are not given from this file [default: ./deltacheck.toml, if it exists]"),
        none.help("Ignore ./deltacheck.toml"),
    ];
    let add = |command: Command, name| command.mut_subcommand(name, |command| command.args(&options));
    COMMANDS.into_iter().fold(Cli::command(), add)
}

pub fn parse() -> Result<Cli> {
    let words: Vec<OsString> = std::env::args_os().collect();
    with_settings(words.clone()).inspect_err(|error| withdraw_pass(&words, &error.to_string()))
}

fn matches_of(words: &[OsString]) -> ArgMatches {
    command().try_get_matches_from(words).unwrap_or_else(|error| {
        if error.use_stderr() {
            withdraw_pass(words, "the command line is wrong");
        }
        error.exit()
    })
}

/// A `run` that cannot start must not leave an earlier pass where its own report is looked for.
fn withdraw_pass(words: &[OsString], cause: &str) {
    if words.get(1).is_none_or(|name| name != "run") {
        return;
    }
    // clap stops at the first word that is wrong, and the settings may be wrong too.
    let given = |option: &str| {
        let after = words.iter().skip_while(|word| *word != option).nth(1).map(PathBuf::from);
        after.or_else(|| {
            words.iter().find_map(|word| word.to_str()?.strip_prefix(option)?.strip_prefix('=').map(PathBuf::from))
        })
    };
    let in_settings = || {
        let path = given("--settings").unwrap_or_else(|| FILE.into());
        let text = inputs::text(&path).ok().filter(|_| words.iter().all(|word| word != "--no-settings"))?;
        let out = |line| Some(path.with_file_name("").join(Document::parse(line).ok()?.get("out")?.as_str()?));
        text.lines().find_map(out)
    };
    let out = given("--out").or_else(in_settings).unwrap_or_else(|| "deltacheck-out".into());
    Folder::withdraw_pass(&out, cause).unwrap_or_else(|error| note(&format!("warning: {error}")));
}

fn with_settings(mut words: Vec<OsString>) -> Result<Cli> {
    let (whole, mut matches) = (command(), matches_of(&words));
    if let Some((name, given)) = matches.subcommand().filter(|(name, _)| COMMANDS.contains(name))
        && let Some(called) = whole.find_subcommand(name)
    {
        let usual = Path::new(FILE).exists() && !given.get_flag("no-settings");
        if let Some(path) = given.get_one::<PathBuf>("settings").cloned().or(usual.then(|| FILE.into())) {
            let is_given =
                |option: &&Arg| given.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine);
            let conflicts = |one: &Arg, other: &Arg| called.get_arg_conflicts_with(one).contains(&other);
            let is_open = |option: &Arg| {
                let mut rivals = called.get_arguments().filter(is_given);
                !rivals.any(|rival| rival == option || conflicts(rival, option) || conflicts(option, rival))
            };
            // A replay must not write over the report of the run that it replays.
            let is_foreign = |long: &str| (long == "out" && name != "run") || (long == "baseline" && name == "conform");
            let applies = |long: &str| !is_foreign(long) && find(called, long).is_some_and(is_open);
            let settings = read(&path)?.into_iter().filter(|(long, _)| applies(long));
            words.splice(2..2, settings.map(|(_, word)| word).collect::<Vec<_>>());
            note(&format!("Settings: {}", path.display()));
            matches = matches_of(&words);
        }
    }
    Cli::from_arg_matches(&matches).map_err(Error::bad_input)
}

fn find<'a>(command: &'a Command, long: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|option| option.get_long() == Some(long))
}

/// Each setting as the long name of its option, and as a word of the command line.
fn read(path: &Path) -> Result<Vec<(String, OsString)>> {
    let text = inputs::text(path)?;
    let document = Document::parse(text.as_str());
    let document = document.map_err(|error| Error::bad_input(format!("{}: {error}", path.display())))?;
    let mut run = Cli::command().find_subcommand("run").cloned().expect("`run` is a command");
    run = run.disable_help_flag(true).no_binary_name(true);
    run.build();

    let mut settings: Vec<(String, OsString)> = Vec::new();
    for (key, item) in document.iter() {
        let start = document.key(key).and_then(|key| key.span()).map_or(0, |span| span.start);
        let line = text.bytes().take(start).filter(|byte| *byte == b'\n').count() + 1;
        let bad = |cause: &str| Error::bad_input(format!("{}, line {line}: {cause}", path.display()));

        let name = key.to_ascii_lowercase().replace('_', "-");
        if RETIRED.contains(&name.as_str()) {
            note(&format!("warning: {}", bad(&format!("`{key}` no longer does anything"))));
            continue;
        }
        let Some(option) = find(&run, &name).or_else(|| find(&run, name.strip_suffix('s')?)) else {
            let names: Vec<&str> = run.get_arguments().filter_map(Arg::get_long).collect();
            return Err(bad(&format!("there is no setting `{key}`; there are {}", names.join(", "))));
        };
        let value = item.as_value().ok_or_else(|| bad(&format!("write `{key} = ...`, not a section")))?;
        for value in value.as_array().map_or_else(|| vec![value], |values| values.iter().collect()) {
            let word = word(option, value, path).map_err(|kind| bad(&format!("`{key}` takes {kind}")))?;
            settings.extend(word.map(|word| (option.get_long().unwrap_or_default().to_owned(), word)));
        }
        if let Err(error) = run.clone().try_get_matches_from(settings.iter().map(|(_, word)| word)) {
            let message = error.to_string();
            return Err(bad(message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ")));
        }
    }
    Ok(settings)
}

/// A switch that is off needs no word. The error says what kind of value the option takes.
fn word(option: &Arg, value: &Value, file: &Path) -> std::result::Result<Option<OsString>, &'static str> {
    let mut word = OsString::from(format!("--{}", option.get_long().unwrap_or_default()));
    if !option.get_action().takes_values() {
        return Ok(value.as_bool().ok_or("true or false")?.then_some(word));
    }
    word.push("=");
    let is_path = option.get_value_parser().type_id() == value_parser!(PathBuf).type_id();
    match value {
        Value::String(path) if is_path => word.push(file.parent().unwrap_or(file).join(path.value())),
        Value::String(text) => word.push(text.value()),
        Value::Integer(number) => word.push(number.value().to_string()),
        _ => return Err("text in quotes, or a whole number"),
    }
    Ok(Some(word))
}
