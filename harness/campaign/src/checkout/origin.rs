//! Where the code of delta-rs or of the kernel comes from: a folder of the user's, or a release.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, InlineTable, Item, Value};

use super::cargo::{self, Package};
use crate::error::{Error, Result};
use crate::inputs;

/// The crate `deltalake` only exports what is in this one, and takes its newest release whatever its own is.
const CORE: &str = "deltalake-core";
const KERNEL: &str = "delta_kernel";
const KERNEL_ENGINE: &str = "delta_kernel_default_engine";
/// The keys of a dependency that say where it comes from.
pub(super) const PLACE: [&str; 8] = ["package", "version", "path", "git", "branch", "tag", "rev", "registry"];

/// A project whose checkout can be tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Project {
    /// The engine `delta-rs`.
    DeltaRs,
    /// The engine `kernel-rs`.
    Kernel,
}

/// A working tree of a project, an unpacked crate of it, or a release of delta-rs.
#[derive(Clone, Debug)]
pub struct Checkout {
    /// As the user named it.
    pub name: String,
    /// What it is a checkout of.
    pub project: Project,
    /// The version in its manifest.
    pub version: String,
    /// Each package that our manifests name, and where to take it from instead.
    pub(super) places: Vec<(&'static str, InlineTable)>,
    /// Cargo heeds only the `[patch]` of the workspace that it builds. Each is a registry, a name and a place.
    pub(super) patches: Vec<(String, String, InlineTable)>,
}

impl Checkout {
    /// Takes `delta-rs@PATH`, `delta-rs@VERSION` and `kernel-rs@PATH`. Any other name of an engine gives `None`.
    pub fn named(engine: &str) -> Result<Option<Self>> {
        let Some((name, choice)) = engine.split_once('@') else { return Ok(None) };
        let is_path = choice.contains('/') || choice.starts_with('.');
        match name.to_ascii_lowercase().as_str() {
            "delta-rs" if is_path => Self::in_folder(engine, Project::DeltaRs, Path::new(choice)).map(Some),
            "delta-rs" => Self::release(engine, choice).map(Some),
            "kernel-rs" if is_path => Self::in_folder(engine, Project::Kernel, Path::new(choice)).map(Some),
            _ => Ok(None),
        }
    }

    fn release(name: &str, version: &str) -> Result<Self> {
        let numbers = version.split(['-', '+']).next().unwrap_or_default().split('.');
        if numbers.map(|number| number.parse::<u64>().is_ok()).ne([true; 3]) {
            return Err(Error::not_done(format!(
                "delta-rs takes a release such as 1.1.1, or a path with a `/`, and not {version}"
            )));
        }
        let place = InlineTable::from_iter([("package", CORE), ("version", &format!("={version}"))]);
        let (name, version, places) = (name.to_owned(), version.to_owned(), vec![("deltalake", place)]);
        Ok(Self { name, project: Project::DeltaRs, version, places, patches: Vec::new() })
    }

    fn in_folder(name: &str, project: Project, folder: &Path) -> Result<Self> {
        let wrong = |cause: &str| Error::bad_input(format!("{}: {cause}", folder.display()));
        let manifest = folder.join("Cargo.toml").canonicalize();
        let workspace = cargo::workspace_of(&manifest.map_err(|_| wrong("it is no folder with a Cargo.toml"))?)?;
        let member = |name: &str| workspace.packages.iter().find(|package| package.name == name);
        let wanted = if project == Project::DeltaRs { CORE } else { KERNEL };
        let main = member(wanted).ok_or_else(|| wrong(&format!("its workspace has no package `{wanted}`")))?;
        let root = Manifest::read(workspace.workspace_root.join("Cargo.toml"))?;

        let (mut places, mut patches) = (Vec::new(), root.patches());
        if project == Project::DeltaRs {
            places.push(("deltalake", place_of(main)));
            // The log parsers call the kernel too, and it must be the one that the checkout links.
            let own = Manifest::read(main.manifest_path.clone())?;
            for (ours, theirs) in [("buoyant_kernel", KERNEL), ("buoyant_kernel_engine", KERNEL_ENGINE)] {
                let place = own.place(&["dependencies"], theirs);
                let place = place.or_else(|| root.place(&["workspace", "dependencies"], theirs));
                places.extend(place.map(|place| (ours, place)));
            }
        } else if let Some(engine) = member(KERNEL_ENGINE) {
            places.extend([(KERNEL, place_of(main)), (KERNEL_ENGINE, place_of(engine))]);
        } else {
            // An unpacked crate goes with the published engine of its version.
            let engine = InlineTable::from_iter([("version", format!("={}", main.version))]);
            places.extend([(KERNEL, place_of(main)), (KERNEL_ENGINE, engine)]);
            patches.push(("crates-io".to_owned(), KERNEL.to_owned(), place_of(main)));
        }
        Ok(Self { name: name.to_owned(), project, version: main.version.clone(), places, patches })
    }
}

/// A path, and not a `[patch]`, which cargo would pass over without a word if the version differed.
fn place_of(package: &Package) -> InlineTable {
    let folder = package.manifest_path.with_file_name("");
    InlineTable::from_iter([("package", package.name.as_str()), ("path", &folder.to_string_lossy())])
}

/// A `Cargo.toml` of the user's.
struct Manifest {
    path: PathBuf,
    document: DocumentMut,
}

impl Manifest {
    fn read(path: PathBuf) -> Result<Self> {
        let document = inputs::text(&path)?.parse();
        Ok(Self { document: document.map_err(|error| Error::bad_input(format!("{}: {error}", path.display())))?, path })
    }

    /// Where the dependency `name` of this table comes from. `None` if it is not there, or is left to the workspace.
    fn place(&self, table: &[&str], name: &str) -> Option<InlineTable> {
        let item = table.iter().chain([&name]).try_fold(self.document.as_item(), |item, key| item.get(key))?;
        let given = |key: &'static str| {
            let text = item.get(key).and_then(Item::as_str).or(item.as_str().filter(|_| key == "version"))?;
            let whole = self.path.with_file_name("").join(text);
            Some((key, Value::from(if key == "path" { whole.to_string_lossy() } else { text.into() }.as_ref())))
        };
        let mut place = PLACE.into_iter().filter_map(given).collect::<InlineTable>();
        let is_given = !place.is_empty();
        place.get_or_insert("package", name);
        is_given.then_some(place)
    }

    fn patches(&self) -> Vec<(String, String, InlineTable)> {
        let keys = |item: Option<&Item>| -> Vec<String> {
            let entries = item.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter());
            entries.map(|(key, _)| key.to_owned()).collect()
        };
        let (all, mut patches) = (self.document.get("patch"), Vec::new());
        for registry in keys(all) {
            for name in keys(all.and_then(|all| all.get(&registry))) {
                patches.extend(self.place(&["patch", &registry], &name).map(|place| (registry.clone(), name, place)));
            }
        }
        patches
    }
}
