//! The text of a GitHub workflow that runs a project's gate.

use deltacheck_campaign::engines::EngineName;

use super::project::Project;

const START: &str = "\
name: deltacheck

on:
  pull_request:
  # A pull request can use the caches of the default branch, and of no other.
  push:
    branches: [main, master]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
";
const SUBMODULES: &str = "        with:
          submodules: true
";
const CACHE_OF_BUILDS: &str = "      - uses: actions/cache@v5
        with:
          path: ~/.cache/deltacheck/builds
          key: deltacheck-builds-${{ hashFiles('**/Cargo.toml', '**/Cargo.lock', 'deltacheck.toml') }}
          restore-keys: deltacheck-builds-
";

pub fn text(project: &Project, action: &str) -> String {
    // A string of JSON is one of YAML.
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let (name, choice) = EngineName::split(&project.engine);
    let is_built = ["delta-rs", "kernel-rs"].contains(&name.as_str()) && choice.is_some() && !project.needs_install();

    let mut text = START.to_owned();
    text += if action.starts_with("./") { SUBMODULES } else { "" };
    text += if is_built { CACHE_OF_BUILDS } else { "" };
    project.preparation.iter().for_each(|line| text += &format!("      - run: {line}\n"));
    text += &format!("      - uses: {}\n", quoted(action));
    if project.needs_install() {
        text += &format!("        with:\n          install: {}\n", quoted(&project.engine));
    } else if name == "delta-rs" && choice.is_none() {
        text += "        with:\n          linked-engine: true\n";
    }
    text
}
