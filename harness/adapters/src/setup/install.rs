//! Installs one version of an engine in the user's cache, through pip, Maven and the manifest's own commands.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::error::{SetupError, failed_at};
use super::launch::{Environment, Own, fill};
use super::manifest::{INSTALLED, Manifest, Release, numbers};
use super::tools::{run, version_of};
use super::{java, maven, shipped};

const PYTHONS: [&str; 6] = ["python3", "python3.14", "python3.13", "python3.12", "python3.11", "python3.10"];

impl Manifest {
    /// Installs a version, or brings its install up to date, and returns where. `progress` hears of each step, and
    /// the tools print to standard error.
    pub fn install(&self, version: &str, progress: &dyn Fn(&str)) -> Result<PathBuf, SetupError> {
        let (home, release) = (self.home(version)?, self.release(version)?);
        let java = self.java_home(&home)?;
        let python = self.require_tools(&release, java.as_deref())?;
        let parent = home.parent().unwrap_or(&home);
        fs::create_dir_all(parent).map_err(failed_at(parent))?;
        let lock = parent.join(".lock");
        let turn = File::create(&lock).map_err(failed_at(&lock))?;
        if turn.try_lock().is_err() {
            progress(&format!("waiting for another install of {}", self.name));
            turn.lock().map_err(failed_at(&lock))?;
        }

        let marker = home.join(INSTALLED);
        let is_new = !marker.is_file();
        if is_new {
            drop(fs::remove_dir_all(&home));
        }
        fs::create_dir_all(&home).map_err(failed_at(&home))?;
        let environment = Environment {
            manifest: self.clone(),
            version: self.without_variant(version).to_owned(),
            home: home.clone(),
            own: Own::default(),
            java,
        };
        let outcome = fetch_and_build(&environment, &release, python.as_deref(), progress);
        // One that worked before is kept: the cause may be no more than a registry that is down.
        if outcome.is_err() && is_new {
            drop(fs::remove_dir_all(&home));
        }
        outcome?;
        if let Some(java) = &environment.java {
            fs::write(home.join(java::KEPT), java.as_os_str().as_encoded_bytes()).map_err(failed_at(&home))?;
        }
        fs::write(&marker, self.recipe(version)?).map_err(failed_at(&marker))?;
        Ok(home)
    }

    /// Returns the Python to make an environment with, if it needs one.
    fn require_tools(&self, release: &Release, java: Option<&Path>) -> Result<Option<String>, SetupError> {
        let find = |what: &str, least: &str, programs: &[&str], flag: &str| {
            let mut found = programs.iter().filter_map(|program| Some((*program, version_of(program, flag)?)));
            let has = found.clone().next().map_or_else(
                || format!("there is no `{}` on the PATH", programs[0]),
                |(program, version)| format!("`{program}` is {version}"),
            );
            let enough = found.find(|(_, version)| numbers(version) >= numbers(least));
            enough
                .map(|(program, _)| program.to_owned())
                .ok_or_else(|| SetupError::Failed(format!("{} needs {what} {least} or later, and {has}", self.name)))
        };
        let javac = java::tool(java, "javac");
        if self.jdk && version_of(&javac, "-version").is_none() {
            let (name, javac) = (&self.name, javac.display());
            return Err(SetupError::Failed(format!("{name} needs a JDK, and there is no `{javac}`")));
        }
        self.cargo.as_ref().map(|least| find("Rust", least, &["cargo"], "--version")).transpose()?;
        if !release.maven.is_empty() || release.archive.is_some() {
            find("Maven", "3.6.3", &["mvn"], "--version")?;
        }
        self.python.as_ref().map(|least| find("Python", least, &PYTHONS, "--version")).transpose()
    }
}

fn fetch_and_build(
    environment: &Environment,
    release: &Release,
    python: Option<&str>,
    progress: &dyn Fn(&str),
) -> Result<(), SetupError> {
    let home = &environment.home;
    let versioned = |names: &[String]| -> Vec<String> {
        names.iter().map(|name| fill(name, &[("{version}", environment.version.clone())])).collect()
    };
    if let Some(python) = python.filter(|_| !environment.python().is_file()) {
        progress("making a Python environment");
        run(Command::new(python).args(["-m", "venv", "--clear"]).arg(home.join("venv")), "`python -m venv`")?;
    }
    if !release.pip.is_empty() {
        let packages = versioned(&release.pip);
        progress(&format!("fetching {} with pip", packages.join(", ")));
        let mut pip = Command::new(environment.python());
        pip.args(["-m", "pip", "install", "--disable-pip-version-check", "--no-input"]).args(packages);
        run(pip.env_remove("PYTHONPATH").current_dir(home), "pip")?;
    }
    if !release.maven.is_empty() {
        maven::fetch_jars(&versioned(&release.maven), &versioned(&release.maven_alone), home, progress)?;
    }
    if let Some(archive) = &release.archive {
        maven::fetch_archive(archive, &environment.version, home, progress)?;
    }
    for words in &environment.manifest.build {
        progress("building the adapter");
        let programs = shipped::programs(home)?;
        run(environment.command(words, &programs).current_dir(home), &format!("`{}`", words.join(" ")))?;
    }
    Ok(())
}
