//! The supervisor's end: gives a worker its orders, watches it, and starts another when it dies.

use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Arc, Mutex, PoisonError};

use deltacheck_core::{Case, EngineInfo, Executor, Failure, Known, KnownFinding, Run, RunError};
use deltacheck_model::Step;

use super::process::{POLL, Process};
use super::{Answer, Order, send};
use crate::args::EngineArgs;
use crate::conform::TableTest;
use crate::engines::Lineup;
use crate::exit::Result;
use crate::interrupt;

/// Rust's exit status after a panic. An engine's panics are caught, so it means one of ours.
const PANICKED: i32 = 101;

/// How to start workers for one engine.
#[derive(Clone)]
pub struct Launcher {
    pub engine: Lineup,
    pub(super) args: EngineArgs,
    /// The process of a worker that is done. An adapter can take long to start, so the next worker takes it over.
    spare: Arc<Mutex<Option<Process>>>,
}

impl Launcher {
    pub fn new(args: &EngineArgs) -> Result<Self> {
        Ok(Self { engine: Lineup::of(args)?, args: args.clone(), spare: Arc::default() })
    }

    /// The reads that the worker's checks make up step around `known`.
    pub fn start(&self, known: &Known) -> Result<Worker> {
        let process = self.process(known)?;
        let (info, readers) = (process.writer.clone(), process.readers.clone());
        Ok(Worker { launcher: self.clone(), known: known.clone(), process: Some(process), info, readers })
    }

    fn process(&self, known: &Known) -> Result<Process> {
        let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner).take();
        let mut process = spare.map_or_else(|| Process::start(self), Ok)?;
        drop(send(&mut process.orders, &Order::Avoid(known.clone())));
        Ok(process)
    }
}

pub struct Worker {
    launcher: Launcher,
    known: Known,
    /// `None` after a death, until the next case.
    process: Option<Process>,
    pub info: EngineInfo,
    pub readers: Vec<EngineInfo>,
}

impl Worker {
    /// Drops the entries about engines that are not in this run, and those about other versions.
    pub fn keep_applicable(&self, known: &mut Known) {
        let reader =
            |name: &String| self.readers.iter().chain(self.info.co_writer.as_deref()).find(|own| own.name == *name);
        known.findings.retain(|entry| {
            entry.reader.as_ref().map_or(Some(&self.info), reader).is_some_and(|own| entry.applies_to(&own.version))
        });
    }

    /// Whether an entry's case gets as far as the engine that it is about.
    pub fn can_show(&self, entry: &KnownFinding) -> bool {
        let reads = |name: &String| entry.is_of_a_read() && self.readers.iter().any(|own| own.name == *name);
        entry.reader.as_ref().is_none_or(reads) || entry.case.steps.last().is_some_and(Step::is_by_co_writer)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        *self.launcher.spare.lock().unwrap_or_else(PoisonError::into_inner) = self.process.take();
    }
}

impl Executor for Worker {
    fn execute(&mut self, case: &Case, probes: bool) -> std::result::Result<Run, RunError> {
        self.carry_out(&Order::Execute { case: case.clone(), probes }, case)
    }

    fn try_out(&mut self, case: &Case) -> std::result::Result<Run, RunError> {
        self.carry_out(&Order::TryOut(case.clone()), case)
    }
}

impl Worker {
    /// `read` is the test as a case of one step.
    pub fn read_table(&mut self, test: &TableTest, read: &Case) -> std::result::Result<Run, RunError> {
        self.carry_out(&Order::ReadTable(test.clone()), read)
    }

    fn carry_out(&mut self, order: &Order, case: &Case) -> std::result::Result<Run, RunError> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.launcher.process(&self.known).map_err(|error| RunError(error.to_string()))?,
        };
        // If it has died, the answers say so.
        drop(send(&mut process.orders, order));
        let EngineArgs { step_timeout, memory_limit, .. } = self.launcher.args;
        let mut step = 0;
        let failure = loop {
            match process.answers.recv_timeout(POLL) {
                Ok(Answer::Step(next)) => step = next,
                Ok(Answer::Done(run)) => {
                    self.process = Some(process);
                    return run;
                }
                Ok(Answer::Hang) => {
                    let limit = step_timeout.saturating_mul(order.patience());
                    break Failure::new("crash", "hang", format!("The engine does not finish a step in {limit:?}"));
                }
                Ok(_) => {
                    let title = format!("The engine takes more than {memory_limit} MiB of memory");
                    break Failure::new("crash", "memory", title);
                }
                // Ctrl-C need not sit out a hang.
                Err(RecvTimeoutError::Timeout) if interrupt::asked() => return Ok(Run::default()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => match process.last_words() {
                    (Some(PANICKED), words) => return Err(RunError(format!("a bug in deltacheck: {words}\n\n{case}"))),
                    (_, words) => break Failure::new("crash", "abort", "The engine ends its process").detail(words),
                },
            }
        };
        Ok(Run::crashed(case, step, failure, self.info.float_order))
    }
}
