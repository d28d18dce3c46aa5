//! The command that starts an adapter.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::error::{SetupError, failed_at};
use super::manifest::{INSTALLED, Manifest};
use super::maven::UNPACKED;
use super::shipped;

/// How to start an adapter.
#[derive(Clone, Debug)]
pub struct Launch {
    /// As the user named it.
    pub(crate) label: String,
    pub(crate) slowness: u32,
    /// In MiB.
    pub(crate) memory_limit: Option<u64>,
    /// The URL below which it makes its tables, if not in folders.
    pub(crate) store: Option<String>,
    program: Program,
}

#[derive(Clone, Debug)]
enum Program {
    Shell(String),
    Shipped(Box<Environment>),
}

/// One version of a shipped adapter, and the user's own parts that it runs with.
#[derive(Clone, Debug)]
pub(super) struct Environment {
    pub manifest: Manifest,
    pub version: String,
    pub home: PathBuf,
    pub own: Own,
    /// Its `JAVA_HOME`, unless it runs on the Java of the `PATH`.
    pub java: Option<PathBuf>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Own {
    python: Option<PathBuf>,
    jars: Vec<PathBuf>,
    /// In the place of the archive.
    unpacked: Option<PathBuf>,
}

impl Launch {
    /// A command for `sh`, which runs in the current folder.
    pub fn shell(command: &str) -> Self {
        Self {
            label: format!("cmd:{command}"),
            slowness: 1,
            memory_limit: None,
            store: None,
            program: Program::Shell(command.to_owned()),
        }
    }

    /// `choice` is what follows the `@` in an engine's name: an installed version, paths of the user's own Python
    /// environment, jars and server, or both, joined by `:`.
    pub fn shipped(manifest: Manifest, choice: Option<&str>) -> Result<Self, SetupError> {
        let name = &manifest.name;
        let (mut own, mut version) = (Own::default(), None);
        for part in choice.iter().flat_map(|choice| choice.split(':')) {
            if part.contains('/') || part.starts_with('.') {
                own.add(Path::new(part), &manifest)?;
            } else if version.replace(part.to_owned()).is_some() {
                return Err(SetupError::Wrong(format!("{name} is given two versions; a path needs a `/`")));
            }
        }
        let wanted = version.as_ref().map_or_else(|| name.clone(), |version| format!("{name}@{version}"));
        let version = version.or(manifest.usual_version()?).unwrap_or_else(|| manifest.default_version.clone());
        let (home, release) = (manifest.home(&version)?, manifest.release(&version)?);
        let is_all_own = manifest.python.is_some() == own.python.is_some()
            && manifest.build.is_empty()
            && release.archive.is_some() == own.unpacked.is_some()
            && (release.maven.is_empty() || !own.jars.is_empty());
        let lacking = match fs::read_to_string(home.join(INSTALLED)) {
            _ if is_all_own => None,
            Ok(recipe) if recipe == manifest.recipe(&version)? => None,
            Ok(_) => Some((format!("{name}@{version}"), "was installed for another version of its adapter")),
            Err(_) => Some((wanted.clone(), "is not installed")),
        };
        if let Some((engine, state)) = lacking {
            return Err(SetupError::Failed(format!("{engine} {state}; run `deltacheck engines install {engine}`")));
        }
        let java = manifest.java_home(&home)?;
        Ok(Self {
            label: choice.map_or(wanted, |choice| format!("{name}@{choice}")),
            slowness: manifest.slowness.unwrap_or(1).max(1),
            memory_limit: None,
            store: None,
            program: Program::Shipped(Box::new(Environment {
                version: manifest.without_variant(&version).to_owned(),
                manifest,
                home,
                own,
                java,
            })),
        })
    }

    /// A shipped adapter that was built on a checkout of its engine, into `home`.
    pub fn built(manifest: Manifest, label: &str, home: &Path) -> Self {
        let (slowness, version) = (manifest.slowness.unwrap_or(1).max(1), manifest.default_version.clone());
        let environment = Environment { manifest, version, home: home.to_owned(), own: Own::default(), java: None };
        Self {
            label: label.to_owned(),
            slowness,
            memory_limit: None,
            store: None,
            program: Program::Shipped(Box::new(environment)),
        }
    }

    /// Has its tables lie on a user's store, each under a new prefix below `url`.
    #[must_use]
    pub fn on_store(self, url: Option<&str>) -> Self {
        Self { store: url.map(str::to_owned), ..self }
    }

    /// The Python of a shipped engine that has one, with the engine's settings and with nothing of the adapter's.
    pub fn python(&self) -> Option<Command> {
        let Program::Shipped(environment) = &self.program else { return None };
        let mut command = environment.command(&["{python}".to_owned()], &environment.home);
        command.env_remove("PYTHONPATH");
        environment.manifest.python.is_some().then_some(command)
    }

    /// The shipped programs are written out below `folder`.
    pub(crate) fn command(&self, folder: &Path, scratch: &Path) -> Result<Command, SetupError> {
        let programs = shipped::programs(folder)?;
        let mut command = match &self.program {
            Program::Shell(line) => {
                let mut command = Command::new("sh");
                command.args(["-c", line]).env("PYTHONPATH", python_path(&programs, true));
                command
            }
            Program::Shipped(environment) => {
                let mut command = environment.command(&environment.manifest.run, &programs);
                // What an engine leaves in its temporary folder goes with the run, even if it is killed.
                command.current_dir(scratch).env("TMPDIR", scratch).env("PYTHONDONTWRITEBYTECODE", "1");
                command
            }
        };
        command.env("TZ", "UTC");
        // As our own client assumes. Some engines would ask Amazon for the region, whatever the endpoint.
        if self.store.is_some() && !deltacheck_log::store_settings().any(|(name, _)| name.ends_with("_REGION")) {
            command.env("AWS_REGION", "us-east-1");
        }
        if !deltacheck_log::may_use_instance_credentials() {
            command.env("AWS_EC2_METADATA_DISABLED", "true").env("NO_GCE_CHECK", "true");
        }
        Ok(command)
    }
}

impl Environment {
    pub fn python(&self) -> PathBuf {
        self.own.python.clone().unwrap_or_else(|| self.home.join("venv/bin/python"))
    }

    /// A command of the manifest's, with its placeholders filled in.
    pub fn command(&self, words: &[String], programs: &Path) -> Command {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let jars = self.own.jars.iter().cloned().chain(jars_in(&self.home.join("jars")));
        let classpath = jars.map(|jar| text(&jar)).collect::<Vec<_>>().join(":");
        let values = [
            ("{version}", self.version.clone()),
            ("{program}", text(&programs.join(&self.manifest.name))),
            ("{home}", text(&self.home)),
            ("{python}", text(&self.python())),
            ("{classpath}", classpath.clone()),
        ];
        let mut words = words.iter().map(|word| fill(word, &values));
        let mut command = Command::new(words.next().unwrap_or_default());
        command
            .args(words)
            .env("DELTACHECK_HOME", &self.home)
            .env("DELTACHECK_CLASSPATH", classpath)
            .env("PYTHONPATH", python_path(programs, self.own.python.is_some()))
            .envs(self.manifest.env.iter().map(|(name, value)| (name, fill(value, &values))));
        if self.manifest.archive().is_some() {
            command.env("DELTACHECK_UNPACKED", self.own.unpacked.clone().unwrap_or_else(|| self.home.join(UNPACKED)));
        }
        if let Some(java) = &self.java {
            let mut path = java.join("bin").into_os_string();
            path.extend([":".into(), std::env::var_os("PATH").unwrap_or_default()]);
            command.env("JAVA_HOME", java).env("PATH", path);
        } else if self.manifest.java.is_some() {
            command.env_remove("JAVA_HOME");
        }
        command
    }
}

impl Own {
    fn add(&mut self, path: &Path, manifest: &Manifest) -> Result<(), SetupError> {
        let wrong = |cause: &str| Err(SetupError::Wrong(format!("{}: {cause}", path.display())));
        // Not canonical: the interpreter of a virtual environment is a link, and knows the environment by its path.
        let full = std::path::absolute(path).map_err(failed_at(path))?;
        let jars = if is_jar(&full) { vec![full.clone()] } else { jars_in(&full) };
        let python = [full.join("bin/python"), full.clone()].into_iter().find(|python| python.is_file());
        match python {
            _ if !full.exists() => return wrong("there is no such file or folder"),
            _ if manifest.archive().is_some_and(|archive| archive.is_in(&full)) => self.unpacked = Some(full),
            _ if !jars.is_empty() && manifest.java.is_none() => return wrong("this engine takes no jars"),
            _ if !jars.is_empty() => self.jars.extend(jars),
            Some(_) if manifest.python.is_none() => return wrong("this engine takes no Python"),
            Some(python) => self.python = Some(python),
            None => {
                let server = manifest.archive().map(|archive| format!(", nor {}", archive.keep.join(" with ")));
                return wrong(&format!(
                    "it is no Python interpreter or environment, and holds no jars{}",
                    server.unwrap_or_default()
                ));
            }
        }
        Ok(())
    }
}

fn is_jar(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jar")
}

fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut jars: Vec<PathBuf> = files.map(|file| file.path()).filter(|path| is_jar(path)).collect();
    jars.sort();
    jars
}

/// The user's `PYTHONPATH` is kept from an environment that deltacheck installed, where it could hide the engine.
fn python_path(programs: &Path, with_the_users: bool) -> std::ffi::OsString {
    let mut path = std::env::var_os("PYTHONPATH").filter(|_| with_the_users).unwrap_or_default();
    if !path.is_empty() {
        path.push(":");
    }
    path.push(programs);
    path
}

/// In one pass, so that a value that looks like a placeholder stays as it is.
pub(super) fn fill(text: &str, values: &[(&str, String)]) -> String {
    let found = values.iter().filter_map(|(name, value)| Some((text.find(name)?, name.len(), value))).min();
    match found {
        Some((start, length, value)) => format!("{}{value}{}", &text[..start], fill(&text[start + length..], values)),
        None => text.to_owned(),
    }
}
