//! Finds a Java on which an engine runs. Engines differ in the versions that they take, and one run may have several.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::error::SetupError;
use super::manifest::{Manifest, numbers};
use super::tools::version_of;

/// In an engine's home, it names the `JAVA_HOME` of its install.
pub(super) const KEPT: &str = "java-home";

impl Manifest {
    /// The first that suits of `JAVA_HOME`, the `PATH`'s, and the one with which the engine in `home` was installed.
    /// `None` is the `PATH`'s, or an engine that needs none.
    pub(super) fn java_home(&self, home: &Path) -> Result<Option<PathBuf>, SetupError> {
        let Some(least) = &self.java else { return Ok(None) };
        let named = env::var_os("JAVA_HOME").and_then(|path| std::path::absolute(path).ok());
        let kept = fs::read_to_string(home.join(KEPT)).ok().map(PathBuf::from);
        let mut unfit = Vec::new();
        for place in named.map(Some).into_iter().chain([None]).chain(kept.map(Some)) {
            let java = tool(place.as_deref(), "java");
            let Some(version) = version_of(&java, "-version") else {
                unfit.push(format!("there is no `{}`", java.display()));
                continue;
            };
            let is_too_new = self.newest_java.as_ref().is_some_and(|most| numbers(&version)[0] > numbers(most)[0]);
            if numbers(&version) >= numbers(least) && !is_too_new {
                return Ok(place);
            }
            unfit.push(format!("`{}` is {version}", java.display()));
        }
        let range = self.newest_java.as_ref().map_or("or later".to_owned(), |most| format!("to {most}"));
        let (name, unfit) = (&self.name, unfit.join(", and "));
        Err(SetupError::Failed(format!(
            "{name} needs Java {least} {range}, and {unfit}; set JAVA_HOME to name another"
        )))
    }
}

/// A program of the Java in `home`, or else on the `PATH`.
pub(super) fn tool(home: Option<&Path>, name: &str) -> PathBuf {
    home.map_or_else(|| name.into(), |home| home.join("bin").join(name))
}
