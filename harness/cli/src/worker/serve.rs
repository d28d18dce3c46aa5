//! The worker's end: runs each case that it is sent.

use std::fs::File;
use std::io::{self, BufRead};
use std::os::fd::AsFd;
use std::os::unix::process::parent_id;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use deltacheck_core::{EngineInfo, Executor, Known, Run, RunError, Runner, time_in_engine, watch_panics};

use super::{Answer, Order, send};
use crate::args::WorkerArgs;
use crate::conform::read_with_each;
use crate::engines::{Lineup, Started};
use crate::exit::{Error, Result, Status};

/// That of the case in progress, for the thread that watches the process.
static PATIENCE: AtomicU32 = AtomicU32::new(1);

pub fn serve(args: &WorkerArgs) -> Result<Status> {
    let mut answers = private_stdout().map_err(Error::not_done)?;
    watch_panics();
    let limit = Duration::from_millis(args.timeout_millis);
    let started = Lineup::parse(&args.engine, args.co_writer.as_deref(), &args.readers)
        .and_then(|all| all.start(args.folder.as_deref(), args.prefix.as_deref(), limit));
    let Started { mut writer, mut co_writer, mut readers } = started.inspect_err(|error| {
        let is_bad_input = error.status == Status::BadInput;
        drop(send(&mut answers, &Answer::CannotStart { cause: error.to_string(), is_bad_input }));
    })?;
    let info = EngineInfo { co_writer: co_writer.as_ref().map(|engine| Box::new(engine.info())), ..writer.info() };
    let ready = Answer::Ready { writer: info, readers: readers.iter().map(|reader| reader.info()).collect() };
    send(&mut answers, &ready).map_err(Error::not_done)?;
    // Only now, since a worker that ends before it is ready has failed to start.
    watch_process(args.memory_limit, limit, answers.try_clone().map_err(Error::not_done)?);

    let mut known = Known::default();
    for line in io::stdin().lock().lines() {
        let order = serde_json::from_str(&line.map_err(Error::not_done)?);
        PATIENCE.store(order.as_ref().map_or(1, Order::patience), Ordering::Relaxed);
        let mut with_runner = |job: &dyn Fn(&mut Runner<'_>) -> std::result::Result<Run, RunError>| {
            // If the supervisor has gone, the last `send` says so.
            let on_step = |step| drop(send(&mut answers, &Answer::Step(step)));
            let runner = Runner::new(writer.as_mut(), &known).with_readers(&mut readers);
            let runner = co_writer.iter_mut().fold(runner, |runner, engine| runner.with_co_writer(engine.as_mut()));
            job(&mut runner.on_step(on_step))
        };
        let run = match order {
            Err(cause) => Err(RunError(format!("a bug in deltacheck: a worker cannot read its order: {cause}"))),
            Ok(Order::Avoid(findings)) => {
                known = findings;
                continue;
            }
            Ok(Order::ReadTable(test)) => {
                let scratch = args.folder.clone().unwrap_or_else(std::env::temp_dir);
                read_with_each(&test, std::iter::once(&mut writer).chain(&mut readers).collect(), &scratch)
            }
            Ok(Order::Execute { case, probes }) => with_runner(&|runner| runner.execute(&case, probes)),
            Ok(Order::TryOut(case)) => with_runner(&|runner| runner.try_out(&case)),
        };
        send(&mut answers, &Answer::Done(run)).map_err(Error::not_done)?;
    }
    Ok(Status::NothingNew)
}

/// Takes standard output for the answers, and sends whatever an engine prints to standard error.
fn private_stdout() -> io::Result<File> {
    let answers = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: both descriptors stay open for the life of the process.
    if unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(answers.into())
}

/// Ends the process if it outgrows its memory, hangs in the engine, or outlives its supervisor.
fn watch_process(limit_mib: u64, timeout: Duration, mut answers: File) {
    let supervisor = parent_id();
    std::thread::spawn(move || {
        while parent_id() == supervisor {
            let limit = timeout.saturating_mul(PATIENCE.load(Ordering::Relaxed));
            let hang = time_in_engine().filter(|time| *time > limit).map(|_| Answer::Hang);
            if let Some(end) = hang.or((peak_memory_mib() > limit_mib).then_some(Answer::OutOfMemory)) {
                drop(send(&mut answers, &end));
                break;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        std::process::exit(Status::NotDone as i32);
    });
}

fn peak_memory_mib() -> u64 {
    // SAFETY: `rusage` is plain numbers, for which zero is valid, and `getrusage` only writes to it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &raw mut usage);
        usage
    };
    // macOS counts bytes, the others KiB.
    u64::try_from(usage.ru_maxrss).unwrap_or(0) >> if cfg!(target_os = "macos") { 20 } else { 10 }
}
