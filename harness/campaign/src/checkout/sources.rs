//! The copy of our own sources in the cache, and the programs that are built from it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use tempfile::TempDir;
use toml_edit::DocumentMut;

use super::origin::{Checkout, Project};
use super::{cargo, manifests};
use crate::error::{Error, Result};

const LOCK_FILE: &str = "Cargo.lock";
/// Where the kernel's adapter ships, and where it is built. The first must stay as it is, because a worker embeds it.
pub(super) const SHIPPED_KERNEL_ADAPTER: &str = "harness/adapters/programs/kernel-rs";
pub(super) const KERNEL_ADAPTER: &str = "kernel-rs";
const PROGRAMS: &str = "programs-";
/// It is locked for as long as its folder is in use.
const IN_USE: &str = ".lock";

type Files = &'static [(&'static str, &'static [u8])];

static CARRIED: OnceLock<Files> = OnceLock::new();

/// Hands over the sources that this program carries, by their paths in deltacheck's repository. It is the program
/// that embeds them, so that this crate is not built again whenever one of them changes.
pub fn carry_sources(files: Files) {
    CARRIED.get_or_init(|| files);
}

/// Our sources, unpacked. Every build uses the same folder, so that they share all that they can, and waits its turn
/// until this value is dropped.
pub struct Sources {
    home: PathBuf,
    root: PathBuf,
    files: BTreeMap<PathBuf, Vec<u8>>,
    checkouts: Vec<Checkout>,
    _turn: File,
}

/// Copies of what was built, which a later build does not change. They are deleted with this value, or else by a
/// later build.
#[derive(Debug)]
pub struct Programs {
    folder: TempDir,
    _in_use: File,
}

impl Programs {
    /// Call it only during a build's turn.
    fn copy(programs: &[PathBuf], below: &Path) -> io::Result<Self> {
        for entry in fs::read_dir(below)?.flatten() {
            let is_left = || File::open(entry.path().join(IN_USE)).is_ok_and(|file| file.try_lock().is_ok());
            if entry.file_name().to_string_lossy().starts_with(PROGRAMS) && is_left() {
                drop(fs::remove_dir_all(entry.path()));
            }
        }
        let folder = TempDir::with_prefix_in(PROGRAMS, below)?;
        let (in_use, bin) = (File::create(folder.path().join(IN_USE))?, folder.path().join("bin"));
        in_use.lock()?;
        fs::create_dir(&bin)?;
        for program in programs {
            fs::copy(program, bin.join(program.file_name().unwrap_or_default()))?;
        }
        Ok(Self { folder, _in_use: in_use })
    }

    /// The program of this name.
    pub fn path(&self, name: &str) -> PathBuf {
        self.home().join("bin").join(name)
    }

    pub(crate) fn home(&self) -> &Path {
        self.folder.path()
    }
}

impl Sources {
    /// Writes them out, pointed at `checkouts`. With none, they depend on the releases that deltacheck pins.
    pub fn unpack(checkouts: &[Checkout]) -> Result<Self> {
        let carried = CARRIED.get().filter(|files| !files.is_empty()).ok_or_else(|| {
            Error::not_done("this deltacheck does not carry its sources; install it from a wheel, a clone or a git URL")
        })?;
        let home = deltacheck_adapters::cache_folder()?.join("builds");
        // Cargo names files by their real paths.
        let home = fs::create_dir_all(&home).and_then(|()| home.canonicalize()).map_err(failed_at(&home))?;
        let turn = File::create(home.join(IN_USE)).map_err(failed_at(&home))?;
        if turn.try_lock().is_err() {
            eprintln!("Waiting for another build in {}", home.display());
            turn.lock().map_err(failed_at(&home))?;
        }

        let (root, mut files) = (home.join("sources"), BTreeMap::new());
        let adapter = carried.iter().filter_map(|(name, bytes)| {
            // It ships with its manifest under another name, or `cargo package` would leave it out.
            let rest = name.strip_prefix(SHIPPED_KERNEL_ADAPTER)?.replace("/manifest.toml", "/Cargo.toml");
            Some((PathBuf::from(format!("{KERNEL_ADAPTER}{rest}")), *bytes))
        });
        for (path, bytes) in carried.iter().map(|(name, bytes)| (PathBuf::from(name), *bytes)).chain(adapter) {
            let mut bytes = bytes.to_vec();
            if path.ends_with("Cargo.toml") {
                let mut manifest: DocumentMut = String::from_utf8_lossy(&bytes).parse().map_err(Error::not_done)?;
                manifests::rewrite(&mut manifest, checkouts, &digest(&root));
                bytes = manifest.to_string().into_bytes();
            }
            files.insert(root.join(path), bytes);
        }
        remove_others(&root, &files).map_err(failed_at(&root))?;
        for (path, bytes) in files.iter().filter(|(path, _)| !path.ends_with(LOCK_FILE)) {
            update(path, bytes)?;
        }
        Ok(Self { home, root, files, checkouts: checkouts.to_vec(), _turn: turn })
    }

    /// The folder that stands for the root of deltacheck's repository.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Runs `cargo`, which is a `cargo build` with its options, in the workspace at `folder` below the root. The
    /// target folder is `$CARGO_TARGET_DIR`, or else one in the cache. Where a checkout's API has moved, the error
    /// lists the places to adapt.
    pub fn build(&self, folder: &str, mut cargo: Command) -> Result<Programs> {
        let workspace = self.root.join(folder);
        // The first build on a checkout starts from our lock file, and later ones from what cargo made of that.
        let lock = workspace.join(LOCK_FILE);
        let places: Vec<String> = self.checkouts.iter().map(|checkout| checkout.places[0].1.to_string()).collect();
        let kept = self.home.join("locks").join(digest(&(folder, self.files.get(&lock), places)));
        match fs::read(&kept).ok().as_ref().or(self.files.get(&lock)) {
            Some(bytes) => update(&lock, bytes)?,
            None => drop(fs::remove_file(&lock)),
        }

        let target = std::env::var_os("CARGO_TARGET_DIR").and_then(|folder| std::path::absolute(folder).ok());
        cargo.current_dir(&workspace).env("CARGO_TARGET_DIR", target.unwrap_or_else(|| self.home.join("target")));
        let delta_rs = self.checkouts.iter().find(|checkout| checkout.project == Project::DeltaRs);
        cargo.envs(delta_rs.map(|checkout| ("DELTACHECK_DELTA_RS_VERSION", &checkout.version)));
        let names: Vec<&str> = self.checkouts.iter().map(|checkout| checkout.name.as_str()).collect();
        let on = if names.is_empty() { "the pinned release".to_owned() } else { names.join(" with ") };
        let built = cargo::build(cargo, &self.root, &on)?;
        update(&kept, &fs::read(&lock).map_err(failed_at(&lock))?)?;
        Programs::copy(&built, &self.home).map_err(failed_at(&self.home))
    }
}

fn digest(value: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

fn failed_at(path: &Path) -> impl Fn(io::Error) -> Error + '_ {
    move |error| Error::not_done(format!("{}: {error}", path.display()))
}

/// A file that keeps its time is not built again.
fn update(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) { Ok(()) } else { crate::files::replace(path, bytes) }
}

/// Removes what another version of deltacheck unpacked, which a build script might embed.
fn remove_others(folder: &Path, files: &BTreeMap<PathBuf, Vec<u8>>) -> io::Result<()> {
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let (path, is_folder) = entry.and_then(|entry| Ok((entry.path(), entry.file_type()?.is_dir())))?;
        if is_folder {
            remove_others(&path, files)?;
        } else if !files.contains_key(&path) && !path.ends_with(LOCK_FILE) {
            fs::remove_file(&path)?;
        }
    }
    Ok(())
}
