//! Holds an adapter to the protocol.

use std::collections::BTreeSet;

use deltacheck_adapters::{Adapter, exercises};
use deltacheck_core::{
    Capability, Case, Engine, EngineError, ErrorClass, Executor, Known, Run, RunError, Runner, Severity, Source,
};
use deltacheck_model::{Action, History};
use serde_json::json;
use tempfile::TempDir;

use crate::engines::{EngineName, EngineOptions, WRITING, linked};
use crate::error::{Error, Result};
use crate::known::KnownSource;

/// What one test of an adapter has come to.
pub enum AdapterResult {
    /// It does as the protocol says.
    Passes,
    /// It does not declare what the test needs.
    NotDeclared,
    /// It fails only on these bugs of its engine, which are on record.
    Known(Vec<String>),
    /// What it did instead.
    Fails(String),
}

/// Runs a plain case for each thing that the adapter declares, and gives `tell` the title and the result of each.
pub fn test_adapter(engine: &str, tell: &mut dyn FnMut(&'static str, AdapterResult)) -> Result<()> {
    let launch = EngineName::parse(engine)?.launch;
    let launch = launch.ok_or_else(|| Error::bad_input(format!("{engine} is linked in, and has no adapter")))?;
    let folder = TempDir::with_prefix("deltacheck-").map_err(Error::not_done)?;
    let mut adapter = match Adapter::start(launch, folder.path(), EngineOptions::of(engine).step_timeout) {
        Ok(adapter) => adapter,
        Err(error) => {
            tell("hello", AdapterResult::Fails(error.message));
            return Ok(());
        }
    };
    tell("hello", AdapterResult::Passes);
    adapter.begin().map_err(Error::not_done)?;
    let ignores = adapter.send(&json!({"op": "refresh", "from_the_future": true}));
    tell(
        "an unknown field is ignored",
        ignores.map_or_else(|error| AdapterResult::Fails(error.message), |_| AdapterResult::Passes),
    );
    tell("an unknown op is an error", is_an_error(adapter.send(&json!({"op": "from-the-future"}))));
    tell("a read of no table is an error", is_an_error(adapter.read(Source::Latest, &Default::default())));

    let (name, mut known) = (adapter.info().name, Known::default());
    let mut readers: Vec<Box<dyn Engine>> = Vec::new();
    let writes = WRITING.iter().all(|need| adapter.capabilities().iter().any(|own| own == need));
    let mut writer = linked::start("reference", None, Some(folder.path()), None)?;
    if writes {
        writer = Box::new(adapter.share());
        known = KnownSource::shipped(&name)?;
    } else {
        readers.push(Box::new(adapter.share()));
        known.add_of_reader(&name, KnownSource::shipped(&name)?);
    }
    readers.extend(adapter.other_read_paths().into_iter().map(|path| Box::new(path) as Box<dyn Engine>));
    for (title, case) in exercises().map_err(Error::not_done)? {
        if writes || is_for_a_reader(&case, &adapter) {
            let run = Runner::new(writer.as_mut(), &Known::default()).with_readers(&mut readers).execute(&case, false);
            tell(title, result(&case, run, &known));
        } else {
            tell(title, AdapterResult::NotDeclared);
        }
    }
    let exits = if adapter.exits_when_input_ends() {
        AdapterResult::Passes
    } else {
        AdapterResult::Fails("It went on.".to_owned())
    };
    tell("it exits when its input ends", exits);
    Ok(())
}

/// Whether the case ends in a read that the adapter declares.
fn is_for_a_reader(case: &Case, adapter: &Adapter) -> bool {
    case.steps.last().is_some_and(|step| {
        matches!(step.action, Action::Select(_) | Action::Changes(_) | Action::History)
            && Capability::needed_by(step, &History::default())
                .iter()
                .all(|need| adapter.info().capabilities.contains(need))
    })
}

fn is_an_error<T>(reply: std::result::Result<T, EngineError>) -> AdapterResult {
    use ErrorClass::{Invalid, Other, Unsupported};
    match reply {
        Ok(_) => AdapterResult::Fails("It answered `ok`.".to_owned()),
        Err(error) if matches!(error.class, Invalid | Other | Unsupported) => AdapterResult::Passes,
        Err(error) => AdapterResult::Fails(error.message),
    }
}

fn result(case: &Case, run: std::result::Result<Run, RunError>, known: &Known) -> AdapterResult {
    let run = match run {
        Ok(run) => run,
        Err(error) => return AdapterResult::Fails(error.0),
    };
    let violations = || run.failures.iter().filter(|failure| failure.signature.severity == Severity::Violation);
    let explaining: BTreeSet<&String> = violations().flat_map(|it| known.suspects(it)).map(|entry| &entry.id).collect();
    match violations().find(|failure| known.suspects(failure).is_empty()) {
        Some(failure) => {
            AdapterResult::Fails(format!("{}\n{}\n{}", case.steps[failure.step], failure.title, failure.detail))
        }
        None if !explaining.is_empty() => AdapterResult::Known(explaining.into_iter().cloned().collect()),
        None if run.skipped().next().is_none() => AdapterResult::Passes,
        None => AdapterResult::NotDeclared,
    }
}
