//! Calls cargo, and says whose code did not compile.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde_json::Value as Json;

use super::sources::{KERNEL_ADAPTER, SHIPPED_KERNEL_ADAPTER};
use crate::error::{Error, Result};

/// How many places that need adapting an error lists.
const MOST_PLACES: usize = 12;

/// What `cargo metadata` says of a workspace.
#[derive(Deserialize)]
pub(super) struct Workspace {
    pub workspace_root: PathBuf,
    pub packages: Vec<Package>,
}

#[derive(Deserialize)]
pub(super) struct Package {
    pub name: String,
    pub version: String,
    pub manifest_path: PathBuf,
}

fn no_cargo(error: std::io::Error) -> Error {
    let rust = env!("CARGO_PKG_RUST_VERSION");
    Error::not_done(format!("this needs Rust {rust} or later, and `cargo` cannot be run: {error}"))
}

/// Without its dependencies, for which cargo would write a lock file there.
pub(super) fn workspace_of(manifest: &Path) -> Result<Workspace> {
    let mut cargo = Command::new("cargo");
    cargo.args(["metadata", "--no-deps", "--format-version=1", "--manifest-path"]).arg(manifest);
    // Inside the checkout, rustup would take the toolchain that it pins, which the build does not use.
    let output = cargo.current_dir("/").stdin(Stdio::null()).output().map_err(no_cargo)?;
    serde_json::from_slice(&output.stdout).map_err(|_| {
        let cause = String::from_utf8_lossy(&output.stderr);
        Error::bad_input(format!("cargo cannot read {}: {}", manifest.display(), cause.trim()))
    })
}

/// Runs a `cargo build` of our sources in `ours`, and returns its programs. `on` names the checkouts.
pub(super) fn build(mut cargo: Command, ours: &Path, on: &str) -> Result<Vec<PathBuf>> {
    cargo.arg("--message-format=json").stdin(Stdio::null()).stdout(Stdio::piped());
    let mut child = cargo.spawn().map_err(no_cargo)?;
    let lines =
        child.stdout.take().into_iter().flat_map(|stdout| BufReader::new(stdout).lines().map_while(|it| it.ok()));
    let (mut programs, mut to_adapt) = (Vec::new(), Vec::new());
    for line in lines.filter_map(|line| serde_json::from_str::<Json>(&line).ok()) {
        programs.extend(line["executable"].as_str().map(PathBuf::from));
        let message = &line["message"];
        if message["level"] == "error" {
            eprint!("{}", message["rendered"].as_str().unwrap_or_default());
            to_adapt.extend(place_in(ours, &line));
        }
    }
    if child.wait().map_err(no_cargo)?.success() {
        return Ok(programs);
    }
    if to_adapt.is_empty() {
        return Err(Error::not_done(format!("cargo could not build {on}; its own words are above")));
    }
    let more = to_adapt.split_off(to_adapt.len().min(MOST_PLACES)).len();
    to_adapt.extend((more > 0).then(|| format!("and {more} more, which are above")));
    Err(Error::not_done(format!(
        "{on} has another API than the one that deltacheck calls. Adapt these places in a clone of deltacheck, and \
         install that:\n  {}",
        to_adapt.join("\n  ")
    )))
}

/// The file, the line and the words of a compiler's error, if it is in our sources.
fn place_in(ours: &Path, line: &Json) -> Option<String> {
    let package = Path::new(line["manifest_path"].as_str()?).parent()?.strip_prefix(ours).ok()?;
    let span = line["message"]["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
    // The path is from the root of the workspace that is built, and a package may be a workspace of its own.
    let file = Path::new(span["file_name"].as_str()?);
    let file = file.strip_prefix(ours).unwrap_or(file);
    let file = file.strip_prefix(package).unwrap_or(file);
    let file =
        if package == Path::new(KERNEL_ADAPTER) { Path::new(SHIPPED_KERNEL_ADAPTER) } else { package }.join(file);
    Some(format!("{}:{}: {}", file.display(), span["line_start"], line["message"]["message"].as_str()?))
}
