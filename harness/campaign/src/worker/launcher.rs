//! Starts workers for the engine under test, and starts another process when one dies.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use deltacheck_core::{Case, Engine, EngineInfo, Executor, Known, Run, RunError};

use super::orders::{How, Order};
use super::process::WorkerProcess;
use crate::engines::{EngineOptions, Lineup, Started};
use crate::error::Result;

const REMEMBERED_RUNS: usize = 1000;

type Factory = Arc<dyn Fn() -> Box<dyn Engine> + Send + Sync>;

/// An engine to run cases on.
#[derive(Clone)]
pub enum Target {
    /// Engines that deltacheck knows by name. They run in processes of their own: see [`serve`](super::serve()).
    Named(EngineOptions),
    /// An engine of the caller's, made once for each worker. It runs in this process, so its panic is a finding, but
    /// its abort or hang is the caller's.
    Own(Factory),
}

impl Target {
    /// A [`Target::Own`].
    pub fn own<E: Engine + 'static>(make: impl Fn() -> E + Send + Sync + 'static) -> Self {
        Self::Own(Arc::new(move || Box::new(make())))
    }
}

/// Starts workers for one target.
#[derive(Clone)]
pub struct Launcher(Source);

#[derive(Clone)]
enum Source {
    Named(Arc<Processes>),
    Own(Factory),
}

struct Processes {
    lineup: Lineup,
    /// The process of a worker that is done. An adapter can take long to start, so the next worker takes it over.
    spare: Mutex<Option<WorkerProcess>>,
}

impl Processes {
    fn take(&self, known: &Known) -> Result<WorkerProcess> {
        let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner).take();
        let process = spare.map_or_else(|| WorkerProcess::start(&self.lineup), Ok)?;
        process.avoid(known).map(|()| process)
    }
}

impl Launcher {
    /// Fails unless the engines are there to run.
    pub fn new(target: &Target) -> Result<Self> {
        Ok(Self(match target {
            Target::Named(options) => {
                Source::Named(Arc::new(Processes { lineup: Lineup::of(options)?, spare: Mutex::default() }))
            }
            Target::Own(make) => Source::Own(make.clone()),
        }))
    }

    pub(crate) fn lineup(&self) -> Option<&Lineup> {
        if let Source::Named(processes) = &self.0 { Some(&processes.lineup) } else { None }
    }

    /// The reads that the worker's checks make up step around `known`.
    pub fn start(&self, known: &Known) -> Result<Worker> {
        let ((info, readers), engines) = match &self.0 {
            Source::Named(processes) => {
                let process = processes.take(known)?;
                (process.info.clone(), Engines::Apart(processes.clone(), Some(Box::new(process))))
            }
            Source::Own(make) => {
                let started = Started { writer: make(), co_writer: None, readers: Vec::new() };
                (started.info(), Engines::Here(started))
            }
        };
        Ok(Worker { engines, known: known.clone(), tried: VecDeque::new(), info, readers })
    }
}

/// Runs cases on one set of engines.
pub struct Worker {
    engines: Engines,
    known: Known,
    /// The latest cases that were tried out. Failures of one case shrink along much the same way.
    tried: VecDeque<(String, Run)>,
    /// What the engine that writes declares.
    pub info: EngineInfo,
    /// What each reader declares.
    pub readers: Vec<EngineInfo>,
}

enum Engines {
    /// There is no process after a death, until the next case.
    Apart(Arc<Processes>, Option<Box<WorkerProcess>>),
    Here(Started),
}

impl Worker {
    pub(crate) fn carry_out(&mut self, case: &Case, how: How) -> std::result::Result<Run, RunError> {
        let order = Order { case: Cow::Borrowed(case), how };
        match &mut self.engines {
            Engines::Here(engines) => order.carry_out(engines, &self.known, None, |_| {}),
            Engines::Apart(processes, slot) => {
                let process = slot.take().map_or_else(|| processes.take(&self.known), |process| Ok(*process));
                let process = process.map_err(|error| RunError(error.to_string()))?;
                let (run, process) = process.carry_out(order, &processes.lineup)?;
                *slot = process.map(Box::new);
                Ok(run)
            }
        }
    }
}

impl Executor for Worker {
    fn execute(&mut self, case: &Case, probes: bool) -> std::result::Result<Run, RunError> {
        self.carry_out(case, How::Execute { probes })
    }

    fn try_out(&mut self, case: &Case) -> std::result::Result<Run, RunError> {
        let text = case.to_string();
        if let Some((_, run)) = self.tried.iter().find(|(tried, _)| *tried == text) {
            return Ok(run.clone());
        }
        let run = self.carry_out(case, How::TryOut)?;
        self.tried.push_front((text, run.clone()));
        self.tried.truncate(REMEMBERED_RUNS);
        Ok(run)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Engines::Apart(processes, slot) = &mut self.engines {
            *processes.spare.lock().unwrap_or_else(PoisonError::into_inner) = slot.take().map(|process| *process);
        }
    }
}
