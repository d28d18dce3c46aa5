//! What a fuzzer's process does with a failure.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use deltacheck_core::Failure;
use serde::{Deserialize, Serialize};

use crate::input::Input;
use crate::known::KnownInputs;
use crate::release::Release;
use crate::targets::{Oracle, Target};
use crate::trial::fingerprint;

/// The variable that names a folder for [`Sighting`]s.
pub const SIGHTINGS: &str = "DELTACHECK_FUZZ_SIGHTINGS";
/// A sighting's file starts with its count, so that a hit costs one small write.
const COUNT_DIGITS: usize = 20;

/// The smallest input that has failed in one way.
#[derive(Serialize, Deserialize)]
pub struct Sighting {
    #[serde(skip)]
    pub hits: u64,
    pub input: Input,
    pub failure: Failure,
}

impl Sighting {
    pub fn read(path: &Path) -> io::Result<Self> {
        let text = fs::read_to_string(path)?;
        let (hits, json) = text.split_at_checked(COUNT_DIGITS).ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(Self { hits: hits.parse().map_err(io::Error::other)?, ..serde_json::from_str(json)? })
    }
}

/// The body of a libFuzzer target.
///
/// In a campaign, which sets [`SIGHTINGS`], it records each failure and goes on. Otherwise it passes over the known
/// findings that ship, and ends the process at any other, so that the fuzzer keeps the input.
///
/// All work of deltacheck's own goes through `uncounted`, which hides it from the fuzzer.
pub fn drive(oracle: Oracle, input: &[u8], uncounted: fn(&mut dyn FnMut())) {
    static KNOWN: OnceLock<KnownInputs> = OnceLock::new();
    static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::var_os(SIGHTINGS).map(PathBuf::from));
    let (concrete, failures) = oracle.judge_in_fuzzer(input, uncounted);
    for failure in failures {
        let shipped = KNOWN.get_or_init(|| Release::of(oracle.engine).map(Release::known).unwrap_or_default());
        let known = shipped.explaining(&failure).map(|entry| entry.id.as_str());
        if let Some(folder) = &*FOLDER {
            // A new failure must not be lost behind a smaller, known one that has the same fingerprint.
            let path = folder.join(format!("{}-{}", fingerprint(&failure), known.unwrap_or("new")));
            if let Err(error) = record(&path, oracle.target, &concrete, failure) {
                eprintln!("cannot write {}: {error}", path.display());
                std::process::exit(3);
            }
        } else if known.is_none() {
            eprintln!("{}\n{}", failure.title, failure.detail);
            std::process::abort();
        }
    }
}

struct Open {
    file: File,
    hits: u64,
    shortest: usize,
}

fn record(path: &Path, target: Target, bytes: &[u8], failure: Failure) -> io::Result<()> {
    static OPEN: Mutex<BTreeMap<PathBuf, Open>> = Mutex::new(BTreeMap::new());
    let mut all = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    if !all.contains_key(path) {
        // An earlier process of the campaign may have begun it.
        let (hits, shortest) = Sighting::read(path).map_or((0, usize::MAX), |seen| (seen.hits, seen.input.bytes.len()));
        let file = File::options().create(true).write(true).truncate(false).open(path)?;
        all.insert(path.to_owned(), Open { file, hits, shortest });
    }
    let open = all.get_mut(path).ok_or(io::ErrorKind::NotFound)?;
    open.hits += 1;
    open.file.write_all_at(format!("{:0COUNT_DIGITS$}", open.hits).as_bytes(), 0)?;
    if bytes.len() < open.shortest {
        open.shortest = bytes.len();
        let input = Input { target: target.name.to_owned(), bytes: bytes.to_vec() };
        let json = serde_json::to_vec(&Sighting { hits: open.hits, input, failure })?;
        open.file.write_all_at(&json, COUNT_DIGITS as u64)?;
        open.file.set_len((COUNT_DIGITS + json.len()) as u64)?;
    }
    Ok(())
}
