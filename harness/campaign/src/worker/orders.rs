//! What a worker is asked to do, and how it does that.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use deltacheck_core::{Case, EngineInfo, Executor, Known, Run, RunError, Runner};
use serde::{Deserialize, Serialize};

use crate::conform::{TableTest, read_with_each};
use crate::engines::{EngineOptions, Started};
use crate::error::Result;

/// The first line that a worker's process gets.
#[derive(Serialize, Deserialize)]
pub(super) struct Setup {
    pub options: EngineOptions,
    pub places: BTreeMap<String, PathBuf>,
    pub folder: Option<PathBuf>,
    pub prefix: Option<String>,
}

/// Each later line.
#[derive(Serialize, Deserialize)]
pub(super) enum Message<'a> {
    Avoid(Cow<'a, Known>),
    Do(Order<'a>),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Order<'a> {
    pub case: Cow<'a, Case>,
    pub how: How,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum How {
    Execute {
        probes: bool,
    },
    /// The same, with readers that step around their known bugs.
    Generated {
        probes: bool,
    },
    TryOut,
    /// The case is the one read of this table.
    ReadTable(TableTest),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    Ready(Result<(EngineInfo, Vec<EngineInfo>)>),
    Step(usize),
    OutOfMemory,
    Hang,
    Done(std::result::Result<Run, RunError>),
}

impl Order<'_> {
    /// The copy of a given table goes below `folder`.
    pub fn carry_out(
        &self,
        engines: &mut Started,
        known: &Known,
        folder: Option<&Path>,
        on_step: impl FnMut(usize),
    ) -> std::result::Result<Run, RunError> {
        let Started { writer, co_writer, readers } = engines;
        if let How::ReadTable(test) = &self.how {
            let scratch = folder.map_or_else(std::env::temp_dir, Path::to_owned);
            return read_with_each(test, std::iter::once(writer).chain(readers).collect(), &scratch);
        }
        let runner = Runner::new(writer.as_mut(), known).with_readers(readers).on_step(on_step);
        let mut runner = co_writer.iter_mut().fold(runner, |runner, engine| runner.with_co_writer(engine.as_mut()));
        match self.how {
            How::Execute { probes } => runner.execute(&self.case, probes),
            How::Generated { probes } => runner.sparing_readers().execute(&self.case, probes),
            _ => runner.try_out(&self.case),
        }
    }
}
