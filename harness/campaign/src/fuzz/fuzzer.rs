//! Runs the libFuzzer program of one target, and starts it again whenever an input ends it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use deltacheck_fuzz::{Input, SIGHTINGS, Sighting, Target};

use super::build::Built;
use super::judge::cap_memory;
use super::options::{FuzzEvent, FuzzOptions, Observer};
use crate::error::{Error, Result};
use crate::report::TargetRecord;
use crate::{files, interrupt};

/// A log begins with the first. libFuzzer itself writes the second.
const LOG_MARKS: [&str; 2] = ["deltacheck fuzzes", "INFO: Seed: "];

const POLL: Duration = Duration::from_millis(200);

pub struct Fuzzer<'a> {
    pub options: &'a FuzzOptions,
    pub target: Target,
    pub built: &'a Built,
    /// The target's own folder.
    pub corpus: PathBuf,
    pub time: Duration,
    pub observer: Observer<'a>,
}

/// What a target has done and seen, each with the time at which it was first seen.
#[derive(Default)]
pub struct Harvest {
    pub record: TargetRecord,
    pub sightings: Vec<(Sighting, SystemTime)>,
    pub deaths: Vec<Death>,
}

/// An input that has ended the fuzzer.
pub struct Death {
    pub input: Input,
    pub time: SystemTime,
    /// The fuzzer's report of it. `None` where it ran into a cap, as a slow or swollen fuzzer may through no bug.
    pub crash: Option<String>,
}

/// The files of one target's run.
struct Place {
    sightings: PathBuf,
    artifacts: PathBuf,
    log: File,
    log_path: PathBuf,
}

impl Fuzzer<'_> {
    pub fn run(self, seeds: &[Vec<u8>], out: &Path) -> Result<Harvest> {
        let name = self.target.name;
        let log = out.join("logs").join(name).with_extension("log");
        files::require_marked(&log, &LOG_MARKS)?;
        self.fuzz(seeds, log).map_err(|cause| Error::not_done(format!("cannot fuzz {name}: {cause}")))
    }

    fn fuzz(mut self, seeds: &[Vec<u8>], log_path: PathBuf) -> io::Result<Harvest> {
        let scratch = tempfile::TempDir::with_prefix("deltacheck-")?;
        let [sightings, artifacts, copy] = ["sightings", "artifacts", "corpus"].map(|name| scratch.path().join(name));
        let kept = self.options.short.then(|| std::mem::replace(&mut self.corpus, copy));
        for folder in [&self.corpus, &sightings, &artifacts, log_path.parent().unwrap_or(&log_path)] {
            fs::create_dir_all(folder).map_err(|error| io::Error::other(format!("{}: {error}", folder.display())))?;
        }
        // libFuzzer runs every seed before it looks at the clock, and without optimisation a slow target does few.
        let step = seeds.len().div_ceil(self.time.as_secs().max(1) as usize * 2).max(1);
        (0..)
            .zip(seeds)
            .step_by(step)
            .try_for_each(|(index, seed)| fs::write(self.corpus.join(format!("seed-{index}")), seed))?;
        let mut log = File::options().create(true).read(true).write(true).truncate(true).open(&log_path)?;
        writeln!(log, "{} {}", LOG_MARKS[0], self.target.name)?;
        let mut place = Place { sightings, artifacts, log, log_path };

        let (start, mut harvest) = (Instant::now(), Harvest::default());
        self.target.name.clone_into(&mut harvest.record.name);
        let loading = kept.map(|kept| self.replay(&kept, &mut place, &mut harvest)).transpose()?;
        (self.observer)(FuzzEvent::Fuzzing(self.target.name, self.time));
        let (fuzzing, time) = (Instant::now(), self.time + loading.unwrap_or_default());
        while let Some(left) = time.checked_sub(fuzzing.elapsed()) {
            // To libFuzzer, zero means no limit.
            let limit = format!("-max_total_time={}", left.as_secs_f64().ceil().max(1.0));
            if self.run_once(&limit, &mut place, &mut harvest)? {
                break;
            }
        }
        harvest.record.seconds = start.elapsed().as_secs_f64();
        for file in files_in(&place.sightings)? {
            let times = file.metadata()?;
            harvest.sightings.push((Sighting::read(&file)?, times.created().or_else(|_| times.modified())?));
        }
        Ok(harvest)
    }

    /// Runs a copy of every input that is `kept`. The fuzzer will do so again when it starts, so this gives the time.
    fn replay(&self, kept: &Path, place: &mut Place, harvest: &mut Harvest) -> io::Result<Duration> {
        let inputs = if kept.exists() { files_in(kept)? } else { Vec::new() };
        for (index, input) in inputs.iter().enumerate() {
            fs::copy(input, self.corpus.join(format!("kept-{index}")))?;
        }
        (self.observer)(FuzzEvent::Replaying(self.target.name, inputs.len()));
        loop {
            let (start, before) = (Instant::now(), files_in(&self.corpus)?.len());
            // A death that takes no input out of the corpus would only come again.
            if self.run_once("-runs=0", place, harvest)? || files_in(&self.corpus)?.len() == before {
                return Ok(start.elapsed());
            }
        }
    }

    /// Whether it got to its `limit`, or was interrupted. Otherwise an input has ended it.
    fn run_once(&self, limit: &str, place: &mut Place, harvest: &mut Harvest) -> io::Result<bool> {
        if interrupt::asked() {
            return Ok(true);
        }
        let (record, log) = (&mut harvest.record, &mut place.log);
        let mut command = self.command(limit, record.restarts, &place.artifacts);
        let begin = log.stream_position()?;
        let child = command.env(SIGHTINGS, &place.sightings).stderr(log.try_clone()?).spawn()?;
        let (succeeded, cpu_time) = wait(child)?;
        log.seek(io::SeekFrom::Start(begin))?;
        let mut printed = Vec::new();
        io::Read::read_to_end(log, &mut printed)?;
        let printed = String::from_utf8_lossy(&printed);
        record.cpu_seconds += cpu_time;
        record.executions += number_after("stat::number_of_executed_units:", &printed);
        record.edges = record.edges.max(number_after(" cov:", &printed));
        match self.death(&place.artifacts, &printed)? {
            Some(death) => harvest.deaths.push(death),
            None if succeeded || interrupt::asked() => return Ok(true),
            None => return Err(io::Error::other(format!("the fuzzer has failed; see {}", place.log_path.display()))),
        }
        record.restarts += 1;
        Ok(false)
    }

    fn command(&self, limit: &str, restarts: u64, artifacts: &Path) -> Command {
        let FuzzOptions { input_timeout, memory_limit, seed, sanitizer, .. } = self.options;
        let path_flag = |flag: &str, path: PathBuf| OsString::from_iter([flag.as_ref(), path.as_os_str()]);
        let dictionary = self.target.dictionary.map(|name| self.built.source.join(format!("dictionaries/{name}.dict")));
        let mut command = Command::new(&self.built.programs[self.target.name]);
        command
            .arg(limit)
            .arg(format!("-timeout={}", input_timeout.as_secs_f64().ceil()))
            .arg(format!("-rss_limit_mb={memory_limit}"))
            .arg(format!("-max_len={}", self.target.most_bytes))
            .args(["-print_final_stats=1", "-print_funcs=0", "-report_slow_units=1000000"])
            // Of two inputs that reach as much, the quicker is mutated more often.
            .arg("-entropic_scale_per_exec_time=1")
            // With the same seed, it would run into the same input again.
            .args(seed.map(|seed| format!("-seed={}", u64::from(seed) + restarts)))
            .args(dictionary.map(|path| path_flag("-dict=", path)))
            .arg(path_flag("-artifact_prefix=", artifacts.join("")))
            .arg(Path::new(".").join(&self.corpus))
            .env("RUST_BACKTRACE", "0")
            .env("RUST_LIB_BACKTRACE", "0")
            .stdin(Stdio::null())
            .stdout(Stdio::null());
        // A sanitizer maps terabytes that it never touches, and libFuzzer then watches each allocation itself.
        if sanitizer.is_none() {
            cap_memory(&mut command, *memory_limit);
        }
        command
    }

    /// Takes the input that the fuzzer has left behind, if any.
    fn death(&self, artifacts: &Path, printed: &str) -> io::Result<Option<Death>> {
        let Some(artifact) = files_in(artifacts)?.pop() else { return Ok(None) };
        let bytes = fs::read(&artifact)?;
        fs::remove_file(&artifact)?;
        // In the corpus, it would end every later run at its start.
        let aside = self.corpus.with_extension("fatal");
        for file in files_in(&self.corpus)? {
            if file.metadata()?.len() == bytes.len() as u64 && fs::read(&file)? == bytes {
                fs::create_dir_all(&aside)?;
                fs::rename(&file, aside.join(artifact.file_name().unwrap_or_default()))?;
            }
        }
        let is_cap = ["libFuzzer: timeout", "libFuzzer: out-of-memory", "memory allocation of"];
        let mut lines = printed.lines().filter(|line| line.contains("ERROR: ") || line.starts_with("SUMMARY: "));
        let crash = lines.next_back().filter(|_| !is_cap.iter().any(|words| printed.contains(words)));
        let input = Input { target: self.target.name.to_owned(), bytes };
        Ok(Some(Death { input, time: SystemTime::now(), crash: crash.map(str::to_owned) }))
    }
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}

/// The number after the last `label`.
fn number_after(label: &str, text: &str) -> u64 {
    text.rsplit_once(label).and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok()).unwrap_or(0)
}

/// Whether it has ended well, and its CPU seconds, which `Child::wait` does not tell. Ctrl-C is passed on.
fn wait(child: Child) -> io::Result<(bool, f64)> {
    let (id, mut is_told) = (child.id() as libc::pid_t, false);
    loop {
        // SAFETY: `rusage` is plain numbers, `wait4` only writes to its arguments, and the id is that of our child
        // until it has been waited for.
        let (ended, status, usage) = unsafe {
            if interrupt::asked() && !std::mem::replace(&mut is_told, true) {
                libc::kill(id, libc::SIGINT);
            }
            let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
            (libc::wait4(id, &raw mut status, libc::WNOHANG, &raw mut usage), status, usage)
        };
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        match ended {
            0 => std::thread::sleep(POLL),
            -1 => return Err(io::Error::last_os_error()),
            _ => return Ok((status == 0, seconds(usage.ru_utime) + seconds(usage.ru_stime))),
        }
    }
}
