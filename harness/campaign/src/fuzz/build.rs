//! Builds the targets with cargo.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use deltacheck_fuzz::{Release, Target};
use serde_json::Value as Json;

use super::options::FuzzOptions;
use super::subject::Subject;
use crate::checkout::{Programs, Sources};
use crate::error::{Error, Result};

/// The program that replays inputs, where the command cannot.
pub const JUDGE: &str = "judge";
/// Cargo calls rustc through this script, which gives counters to the parsers alone.
const WRAPPER: &str = "instrument";

#[derive(Default)]
pub struct Built {
    pub programs: BTreeMap<&'static str, PathBuf>,
    /// The folder `fuzz` that they come from.
    pub source: PathBuf,
    _copies: Option<Programs>,
}

pub fn build(options: &FuzzOptions, subject: &Subject, targets: &[Target]) -> Result<Built> {
    let names = targets.iter().map(|target| target.name).chain((!subject.is_linked()).then_some(JUDGE));
    let names: Vec<&'static str> = names.collect();
    if names.is_empty() {
        return Ok(Built::default());
    }
    if let Some(source) = &subject.source {
        let programs = in_a_clone(cargo(options, subject, source, &names)?, source, &names)?;
        return Ok(Built { programs, source: source.clone(), _copies: None });
    }
    let sources = Sources::unpack(subject.checkout.as_slice())?;
    let source = sources.root().join("fuzz");
    let wrapper = source.join(WRAPPER);
    fs::set_permissions(&wrapper, Permissions::from_mode(0o755))
        .map_err(|error| Error::not_done(format!("{}: {error}", wrapper.display())))?;
    let copies = sources.build("fuzz", cargo(options, subject, &source, &names)?)?;
    Ok(Built { programs: names.iter().map(|name| (*name, copies.path(name))).collect(), source, _copies: Some(copies) })
}

fn cargo(options: &FuzzOptions, subject: &Subject, source: &Path, names: &[&str]) -> Result<Command> {
    let sanitizer = options.sanitizer.iter().map(|name| format!("-Zsanitizer={name}"));
    let flags: Vec<String> =
        ["--cfg fuzzing".to_owned()].into_iter().chain(sanitizer).chain(std::env::var("RUSTFLAGS")).collect();
    let mut cargo = Command::new("cargo");
    cargo
        .args(options.sanitizer.as_ref().map(|_| "+nightly"))
        // With a target named, the flags and the counters do not apply to build scripts.
        .args(["build", "--target", "host-tuple", "--features=judge"])
        .args((!options.quick).then_some("--release"))
        .args(options.sanitizer.is_none().then_some("--features=mimalloc"))
        .args((subject.release == Release::KERNEL_RS).then_some("--features=kernel-rs"))
        .args(names.iter().flat_map(|name| ["--bin", name]))
        .env("RUSTFLAGS", flags.join(" "))
        .env("DELTACHECK_NEXT_WRAPPER", std::env::var_os("RUSTC_WRAPPER").unwrap_or_default())
        .env("RUSTC_WRAPPER", std::path::absolute(source.join(WRAPPER)).map_err(Error::not_done)?);
    Ok(cargo)
}

fn in_a_clone(mut cargo: Command, source: &Path, names: &[&'static str]) -> Result<BTreeMap<&'static str, PathBuf>> {
    cargo.args(["--message-format", "json-render-diagnostics", "--manifest-path"]).arg(source.join("Cargo.toml"));
    let output = cargo.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| Error::not_done(format!("cannot run cargo: {error}")))?;
    let lines = output.stdout.split(|byte| *byte == b'\n');
    let built: Vec<Json> = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
    let program = |name: &&'static str| {
        let mut own = built.iter().filter(|message| message["target"]["name"] == *name);
        own.find_map(|message| message["executable"].as_str()).map(|path| (*name, PathBuf::from(path)))
    };
    let programs = names.iter().map(program).collect::<Option<_>>().filter(|_| output.status.success());
    programs.ok_or_else(|| Error::not_done("cargo could not build the targets; libFuzzer needs a C++ compiler"))
}
