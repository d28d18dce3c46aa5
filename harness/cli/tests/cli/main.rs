//! The command, as its users call it.

mod adapters;
mod baseline;
mod broken_tables;
mod checkouts;
mod conform;
mod crashes;
mod engines;
mod export;
mod fuzz;
mod gate;
mod grid;
mod init;
mod mutants;
mod own_files;
mod released;
mod replay;
mod reports;
mod run;
mod stores;
mod tables;
mod verdict;

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// An empty working folder, with a space and a non-ASCII letter in its name.
struct Place(TempDir);

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Outcome {
    #[track_caller]
    fn expect(&self, status: i32, text: &str) -> &Self {
        assert!(
            self.status == status && (self.stdout.contains(text) || self.stderr.contains(text)),
            "{}\n{}\n{}",
            self.status,
            self.stdout,
            self.stderr
        );
        self
    }
}

impl Place {
    fn start(&self, arguments: &str) -> Child {
        self.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Waits until the run that writes to `folder` has begun its cases.
    fn wait_for_run(&self, folder: &str) {
        let has_begun = || self.path(folder).join("report.json").exists() && self.report(folder)["seconds"] != 0.0;
        crashes::wait_for(|| has_begun().then_some(()));
    }

    fn new() -> Self {
        Self(TempDir::with_prefix("é ").unwrap())
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_deltacheck"));
        command.args(arguments.split(' ')).current_dir(&self.0).env("TMPDIR", self.0.path());
        command
    }

    fn call(&self, arguments: &str) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    fn report(&self, folder: &str) -> Value {
        serde_json::from_slice(&std::fs::read(self.path(folder).join("report.json")).unwrap()).unwrap()
    }
}

/// An entry of the known findings for wrong rows after a write.
fn entry(id: &str, case: &str, trigger: &str) -> String {
    format!(
        "[[finding]]\nid = '{id}'\ntitle = 'A bug'\nseverity = 'violation'\ncase = \"{case}\"\n\
         signature = [{{ check = 'snapshot', rule = 'rows' }}]\ntrigger = [{{ step = ['{trigger}'] }}]\n"
    )
}

fn findings(report: &Value) -> &Vec<Value> {
    report["findings"].as_array().unwrap()
}

const NAN_BUG: &str =
    "CREATE TABLE t (x DOUBLE); INSERT INTO t VALUES (1.0), (CAST('NaN' AS DOUBLE)); DELETE FROM t WHERE x <= 5";
/// It fails on `reference@delete-takes-null`, and on no other engine.
const NULL_BUG: &str = "CREATE TABLE t (k INT); INSERT INTO t VALUES (1), (NULL); DELETE FROM t WHERE k = 1";
const PASSING: &str = "CREATE TABLE t (k INT); INSERT INTO t VALUES (1)";
