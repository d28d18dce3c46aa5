//! Runs a case on an engine and on the model, step by step.
//!
//! Only this module calls engines and updates the model. It hands what it observes to the [checks](crate::checks),
//! which do neither.

mod clones;
mod engines;
mod file_system;
mod filters;
mod probes;
mod race;
mod reads;
mod recovery;
mod session;
mod staging;
mod steps;
mod writes;

use crate::case::Case;
use crate::engine::Engine;
use crate::known::Known;
use crate::run::{Executor, Run, RunError};
use engines::Engines;
use session::{Depth, Session};

/// Runs cases in this process.
pub struct Runner<'a> {
    engine: &'a mut dyn Engine,
    readers: &'a mut [Box<dyn Engine>],
    co_writer: Option<&'a mut dyn Engine>,
    known: &'a Known,
    spares_readers: bool,
    on_step: Box<dyn FnMut(usize) + 'a>,
}

impl<'a> Runner<'a> {
    /// A runner whose probes step around the triggers of `known`.
    pub fn new(engine: &'a mut dyn Engine, known: &'a Known) -> Self {
        Self { engine, readers: &mut [], co_writer: None, known, spares_readers: false, on_step: Box::new(|_| {}) }
    }

    /// Has other engines make each read too. The engine's tables must be in folders.
    pub fn with_readers(mut self, readers: &'a mut [Box<dyn Engine>]) -> Self {
        self.readers = readers;
        self
    }

    /// For generated cases: a reader sits out each read that has the trigger of an avoided finding of its own.
    pub fn sparing_readers(mut self) -> Self {
        self.spares_readers = true;
        self
    }

    /// Has a second engine do the steps that are marked for it. The first one's tables must be in folders.
    pub fn with_co_writer(mut self, co_writer: &'a mut dyn Engine) -> Self {
        self.co_writer = Some(co_writer);
        self
    }

    /// Calls `on_step` before each step, so that a supervisor can tell where an abort or a hang happened.
    pub fn on_step(mut self, on_step: impl FnMut(usize) + 'a) -> Self {
        self.on_step = Box::new(on_step);
        self
    }
}

impl Executor for Runner<'_> {
    fn execute(&mut self, case: &Case, probes: bool) -> Result<Run, RunError> {
        self.run(case, if probes { Depth::Probing } else { Depth::Plain })
    }

    fn try_out(&mut self, case: &Case) -> Result<Run, RunError> {
        self.run(case, Depth::Quick)
    }
}

impl Runner<'_> {
    fn run(&mut self, case: &Case, depth: Depth) -> Result<Run, RunError> {
        let tables = case.tables();
        if tables.len() <= 1 {
            return self.run_table(case, &tables.concat(), depth);
        }
        let mut run = Run::default();
        for places in &tables {
            run.add_table(self.run_table(&case.of_table(places), places, depth)?, places);
        }
        Ok(run)
    }

    /// The steps of `case` stand at `places` in the case that the caller knows.
    fn run_table(&mut self, case: &Case, places: &[usize], depth: Depth) -> Result<Run, RunError> {
        let co_writer = self.co_writer.as_mut().map(|engine| &mut **engine as &mut dyn Engine);
        let engines = Engines::new(self.engine, co_writer, self.readers, case.time_factor());
        let mut session = Session::begin(case, engines, self.known, depth, self.spares_readers)?;
        for (index, place) in places.iter().enumerate() {
            (self.on_step)(*place);
            if session.step(index)?.is_break() {
                break;
            }
        }
        Ok(session.end())
    }
}
