//! Builds the program through which a checkout runs as an engine.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use super::origin::{Checkout, Project};
use super::sources::{KERNEL_ADAPTER, Programs, Sources};
use crate::error::Result;

/// These are built again after each change to a checkout, and a worker spends next to no time in them.
const NOT_OPTIMISED: [&str; 3] = ["deltacheck", "deltacheck-campaign", "deltacheck-export"];

/// By the name of the checkout. Each is built once, so that all of a command tests the same code.
static BUILT: Mutex<BTreeMap<String, Programs>> = Mutex::new(BTreeMap::new());

/// Returns the folder whose `bin` has the program, for as long as this process runs. For delta-rs that is the command
/// itself, which then serves as the worker. For the kernel it is the adapter.
pub(crate) fn build_engine(checkout: Checkout) -> Result<PathBuf> {
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(programs) = built.get(&checkout.name) {
        return Ok(programs.home().to_owned());
    }
    let mut cargo = Command::new("cargo");
    cargo.arg("build");
    let folder = match checkout.project {
        Project::DeltaRs => {
            cargo.args(["--release", "--package=deltacheck", "--no-default-features", "--features=delta-rs"]);
            cargo.args(NOT_OPTIMISED.map(|name| format!("--config=profile.release.package.{name}.opt-level=0")));
            ""
        }
        Project::Kernel => KERNEL_ADAPTER,
    };
    let name = checkout.name.clone();
    eprintln!("Building {name}");
    let programs = Sources::unpack(&[checkout])?.build(folder, cargo)?;
    Ok(built.entry(name).or_insert(programs).home().to_owned())
}
