//! An adapter's `engine.toml`, and the versions of its engine that are installed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Deserialize;

use super::error::{SetupError, failed_at};
use super::shipped;

/// Holds the recipe. It is written last, so that an install that was cut off does not count.
pub(super) const INSTALLED: &str = "installed";
const NOTE: &str = "note.txt";

/// An adapter that ships with deltacheck.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// The name of its folder, which is the engine's.
    #[serde(skip)]
    pub name: String,
    /// What the engine is, in a few words.
    pub about: String,
    /// The version that is installed unless another is named.
    pub default_version: String,
    /// Further requirements of pip's for the default version, so that a dependency's release changes no verdict.
    #[serde(default)]
    pins: Vec<String>,
    /// Another engine, to which this one hands some of its writes.
    pub writes_through: Option<String>,
    pub(super) python: Option<String>,
    pub(super) java: Option<String>,
    pub(super) newest_java: Option<String>,
    #[serde(default)]
    pub(super) jdk: bool,
    pub(super) cargo: Option<String>,
    pub(super) run: Vec<String>,
    #[serde(default)]
    pub(super) env: BTreeMap<String, String>,
    pub(super) slowness: Option<u32>,
    #[serde(default)]
    pub(super) build: Vec<Vec<String>>,
    #[serde(default, rename = "release")]
    releases: Vec<Release>,
}

/// What to fetch for the versions from one on.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Release {
    from: String,
    /// It is only for a version that ends in `+` and this word.
    variant: Option<String>,
    pub pip: Vec<String>,
    pub maven: Vec<String>,
    /// Further jars, which come without their dependencies.
    pub maven_alone: Vec<String>,
    pub archive: Option<Archive>,
}

/// A `.tar.gz` in Maven's repository, with one folder at its top.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Archive {
    /// `GROUP:ARTIFACT`.
    pub maven: String,
    /// The folders in it that the engine needs.
    pub keep: Vec<String>,
    /// By version.
    #[serde(default)]
    pub sha256: BTreeMap<String, String>,
}

impl Archive {
    /// Whether `folder` is such an archive, unpacked.
    pub fn is_in(&self, folder: &Path) -> bool {
        self.keep.iter().all(|part| folder.join(part).is_dir())
    }
}

impl Manifest {
    /// Those of all the adapters that ship, in the order of their names.
    pub fn all() -> Result<Vec<Self>, SetupError> {
        shipped::manifests()?.into_iter().map(Self::parse).collect()
    }

    /// `None` if no adapter of this name ships.
    pub fn named(name: &str) -> Result<Option<Self>, SetupError> {
        shipped::manifests()?.into_iter().find(|(own, _)| own == name).map(Self::parse).transpose()
    }

    fn parse((name, text): (String, String)) -> Result<Self, SetupError> {
        let wrong = |cause: &dyn std::fmt::Display| SetupError::Wrong(format!("{name}/engine.toml: {cause}"));
        let manifest: Self = toml::from_str(&text).map_err(|error| wrong(&error))?;
        if manifest.run.is_empty() || manifest.build.iter().any(Vec::is_empty) {
            return Err(wrong(&"a command is empty"));
        }
        Ok(Self { name, ..manifest })
    }

    /// The versions that are installed, oldest first.
    pub fn installed(&self) -> Result<Vec<String>, SetupError> {
        let homes = fs::read_dir(self.folder()?).into_iter().flatten().flatten();
        let complete = homes.filter(|home| home.path().join(INSTALLED).is_file());
        let mut versions: Vec<String> = complete.filter_map(|home| home.file_name().into_string().ok()).collect();
        versions.sort_by_key(|version| numbers(version));
        Ok(versions)
    }

    /// The installed version that the bare name stands for: the default, or else the newest.
    pub fn usual_version(&self) -> Result<Option<String>, SetupError> {
        let installed = self.installed()?;
        Ok(installed.iter().find(|version| **version == self.default_version).or(installed.last()).cloned())
    }

    /// The engine's own package on PyPI, if it has one.
    pub fn python_package(&self) -> Option<String> {
        self.releases.last()?.pip.iter().find_map(|each| each.strip_suffix("=={version}")).map(str::to_owned)
    }

    pub(super) fn archive(&self) -> Option<&Archive> {
        self.releases.last()?.archive.as_ref()
    }

    /// Whether the adapter can run this version of its engine.
    pub fn supports(&self, version: &str) -> bool {
        self.release(version).is_ok()
    }

    /// Keeps a text beside an installed version.
    pub fn keep_note(&self, version: &str, text: &str) -> Result<(), SetupError> {
        let path = self.home(version)?.join(NOTE);
        fs::write(&path, text).map_err(failed_at(&path))
    }

    /// The text that [`Manifest::keep_note`] kept.
    pub fn note(&self, version: &str) -> Option<String> {
        fs::read_to_string(self.home(version).ok()?.join(NOTE)).ok()
    }

    pub(super) fn home(&self, version: &str) -> Result<PathBuf, SetupError> {
        // It goes into a path, a requirement of pip's and XML.
        let is_plain = version.chars().all(|letter| letter.is_ascii_alphanumeric() || ".-+_".contains(letter));
        if !is_plain || !version.starts_with(|letter: char| letter.is_ascii_digit()) {
            return Err(SetupError::Wrong(format!("`{version}` is not a version, such as {}", self.default_version)));
        }
        Ok(self.folder()?.join(version))
    }

    /// What an install is made from. One that was made from something else is out of date.
    pub(super) fn recipe(&self, version: &str) -> Result<String, SetupError> {
        let Release { pip, maven, maven_alone, archive, .. } = self.release(version)?;
        let source = (!self.build.is_empty()).then(|| shipped::digest(&self.name));
        let archive = archive.map(|archive| format!("{} {}", archive.maven, archive.keep.join(" ")));
        Ok(pip
            .into_iter()
            .chain(maven)
            .chain(maven_alone)
            .chain(archive)
            .chain(source)
            .map(|line| line + "\n")
            .collect())
    }

    pub(super) fn release(&self, version: &str) -> Result<Release, SetupError> {
        let Some(first) = self.releases.first() else { return Ok(Release::default()) };
        let variant = self.variant(version);
        let mut releases = self.releases.iter().filter(|release| release.variant.as_deref() == variant);
        let first = releases.clone().next().unwrap_or(first);
        let too_old = || SetupError::Wrong(format!("the adapter for {} starts at version {}", self.name, first.from));
        let mut release =
            releases.rfind(|release| numbers(&release.from) <= numbers(version)).ok_or_else(too_old)?.clone();
        if version == self.default_version {
            release.pip.extend(self.pins.iter().cloned());
        }
        Ok(release)
    }

    /// Any other word after a `+` is a part of the engine's own version.
    fn variant<'a>(&self, version: &'a str) -> Option<&'a str> {
        let (_, word) = version.rsplit_once('+')?;
        self.releases.iter().any(|release| release.variant.as_deref() == Some(word)).then_some(word)
    }

    /// The version as the engine's own packages have it.
    pub(super) fn without_variant<'a>(&self, version: &'a str) -> &'a str {
        self.variant(version).map_or(version, |word| &version[..version.len() - word.len() - 1])
    }

    fn folder(&self) -> Result<PathBuf, SetupError> {
        Ok(cache_folder()?.join("engines").join(&self.name))
    }
}

/// The folder in which deltacheck keeps what it installs and builds.
pub fn cache_folder() -> Result<PathBuf, SetupError> {
    let variable = |name| env::var_os(name).and_then(|path| std::path::absolute(path).ok());
    variable("DELTACHECK_CACHE")
        .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("deltacheck")))
        .or_else(|| Some(env::home_dir()?.join(".cache/deltacheck")))
        .ok_or_else(|| SetupError::Failed("there is no home folder: set DELTACHECK_CACHE".to_owned()))
}

/// The first three numbers of a version, by which versions are ordered.
pub(super) fn numbers(version: &str) -> [u64; 3] {
    let mut parts = version.split(|letter: char| !letter.is_ascii_digit()).map_while(|part| part.parse().ok()).fuse();
    std::array::from_fn(|_| parts.next().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pins_hold_for_the_default_version_alone() {
        let text = "about = ''\ndefault_version = '2'\npins = ['core==7']\nrun = ['x']\nrelease = [{ pip = ['a'] }]";
        let manifest = Manifest::parse(("a".into(), text.into())).unwrap();
        assert_eq!(manifest.recipe("2").unwrap(), "a\ncore==7\n");
        assert_eq!(manifest.recipe("3").unwrap(), "a\n");
    }

    #[test]
    fn an_engine_that_reads_through_another_package_pins_it() {
        for (engine, package) in
            [("chdb", "chdb-core=="), ("daft", "deltalake=="), ("deltalake", "pyarrow=="), ("polars", "deltalake==")]
        {
            let manifest = Manifest::named(engine).unwrap().unwrap();
            assert!(manifest.recipe(&manifest.default_version).unwrap().contains(package), "{engine}");
        }
    }
}
