//! Makes the script of a bug, and runs it where its engine is installed.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

use deltacheck_adapters::{Adapter, Launch};
use deltacheck_export::{Bug, ExportError, Package, Script, Target};
use serde_json::json;
use tempfile::TempDir;

use super::evidence::Evidence;
use super::table;
use crate::engines::EngineName;

const FILE: &str = "repro.py";
/// A script starts its engine and takes several steps, each of which may take a step's time.
const STEPS_OF_TIME: u32 = 10;
/// Errors that come of a wrong script, and not of the engine.
const OWN_ERRORS: [&str; 5] = ["NameError", "SyntaxError", "ImportError", "ModuleNotFoundError", "AttributeError"];

pub(super) struct Exported {
    pub text: String,
    pub target: Target,
    pub ran: Ran,
}

/// What became of a script. Each text is the last line of its error, or the reason.
pub(super) enum Ran {
    Fails(String),
    Passes,
    /// It fails before its last step, or not by its assertion.
    Breaks(String),
    NotRun(String),
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fails(error) => write!(f, "fails with {error}"),
            Self::Passes => f.write_str("passes"),
            Self::Breaks(error) => write!(f, "breaks, for another reason than the bug, with {error}"),
            Self::NotRun(why) => write!(f, "not run, since {why}"),
        }
    }
}

/// The servers to which scripts connect, by the names of their engines. Each is its adapter's, and serves many scripts.
#[derive(Default)]
pub(super) struct Servers(BTreeMap<String, (Adapter, TempDir)>);

impl Servers {
    fn address(&mut self, engine: &str, launch: Launch, limit: Duration) -> Result<String, String> {
        if !self.0.contains_key(engine) {
            let folder = TempDir::with_prefix("deltacheck-").map_err(|error| error.to_string())?;
            let adapter = Adapter::start(launch, folder.path(), limit).map_err(|error| error.message)?;
            self.0.insert(engine.to_owned(), (adapter, folder));
        }
        let reply = self.0[engine].0.send(&json!({"op": "address"})).map_err(|error| error.message)?;
        Ok(reply["url"].as_str().unwrap_or_default().to_owned())
    }
}

/// The error says why there is no script. Without `servers` it is not run.
pub(super) fn export(evidence: &Evidence, target: Target, servers: Option<&mut Servers>) -> Result<Exported, String> {
    let bug = Bug {
        title: &evidence.title,
        steps: &evidence.case.steps,
        symptom: evidence.symptom.as_ref().map(|(check, rule)| (check.as_str(), rule.as_str())),
        is_of_second_engine: evidence.is_of_second_engine,
    };
    let writers = evidence.sighting.as_ref().map(|_| &evidence.options);
    let mut write_table = |steps: &[_]| table::written(steps, writers).map_err(|error| ExportError(error.to_string()));
    let script = deltacheck_export::script(&bug, target, &mut write_table).map_err(|error| error.to_string())?;
    let ran = match (target, servers) {
        (_, None) => Ran::NotRun("--no-run was given".to_owned()),
        (Target::Crate, _) => Ran::NotRun("a Rust test has to be built with the crate".to_owned()),
        (Target::Python(package), Some(servers)) => {
            run(&script, package, evidence, servers).unwrap_or_else(Ran::NotRun)
        }
    };
    Ok(Exported { text: script.text, target, ran })
}

fn run(script: &Script, package: Package, evidence: &Evidence, servers: &mut Servers) -> Result<Ran, String> {
    let options = &evidence.options;
    let mut given = options.readers.iter().chain(&options.co_writer).chain([&options.engine]);
    let engine =
        given.find(|own| EngineName::split(own).0 == package.engine()).map_or(package.engine(), String::as_str);
    let launch = EngineName::parse(engine).map_err(|error| error.to_string())?.launch;
    let mut python = launch.as_ref().and_then(Launch::python).ok_or_else(|| format!("{engine} has no Python"))?;
    if let Some(launch) = launch.filter(|_| package == Package::Trino) {
        python.env("TRINO_URL", servers.address(engine, launch, options.step_timeout)?);
    }
    let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
    let limit = options.step_timeout * STEPS_OF_TIME;
    let (status, errors) =
        execute(python, package, &script.text, folder.path(), limit).map_err(|error| error.to_string())?;
    let Some(status) = status else { return Ok(Ran::Fails(format!("no end after {} s", limit.as_secs()))) };
    if status.success() {
        return Ok(Ran::Passes);
    }
    let traceback = errors.rsplit("Traceback (most recent call last):\n").next().unwrap_or_default();
    let error = traceback.lines().find(|line| !line.is_empty() && !line.starts_with(' '));
    let error: String = error.map_or_else(|| status.to_string(), |line| line.chars().take(200).collect());
    let place =
        traceback.split_once(&format!("{FILE}\", line ")).and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
    let is_the_bug = place.is_none_or(|line: usize| line >= script.last_step_line)
        && !OWN_ERRORS.iter().any(|own| error.starts_with(own))
        && (!script.asserts || error.starts_with("AssertionError"));
    Ok(if is_the_bug { Ran::Fails(error) } else { Ran::Breaks(error) })
}

/// Gives its status, unless it had to be stopped, and what it wrote to standard error.
fn execute(
    mut python: Command,
    package: Package,
    text: &str,
    folder: &Path,
    limit: Duration,
) -> io::Result<(Option<ExitStatus>, String)> {
    let setting =
        |name: &str| python.get_envs().find(|(own, _)| *own == name).and_then(|(_, value)| value.map(OsStr::to_owned));
    let (jars, home) =
        (setting("DELTACHECK_CLASSPATH").unwrap_or_default(), setting("DELTACHECK_HOME").unwrap_or_default());
    if package == Package::DuckDb {
        // It looks for its extension in the home folder, and would otherwise fetch it.
        fs::create_dir(folder.join(".duckdb"))?;
        std::os::unix::fs::symlink(Path::new(&home).join("extensions"), folder.join(".duckdb/extensions"))?;
        python.env("HOME", folder);
    }
    fs::write(folder.join(FILE), text)?;
    let interpreter = python.get_program().to_owned();
    python.env("DELTA_JARS", jars).env("PYSPARK_PYTHON", interpreter).env("TMPDIR", folder).env("NO_COLOR", "1");
    python.arg(FILE).current_dir(folder).stdin(Stdio::null()).stdout(Stdio::null());
    let (mut child, started) = (python.stderr(File::create(folder.join("errors"))?).spawn()?, Instant::now());
    while child.try_wait()?.is_none() && started.elapsed() < limit {
        thread::sleep(Duration::from_millis(20));
    }
    let status = child.try_wait()?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    Ok((status, String::from_utf8_lossy(&fs::read(folder.join("errors"))?).into_owned()))
}
