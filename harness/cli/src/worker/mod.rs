//! Cases run in worker processes, so that an abort, a hang or a runaway allocation in an engine is a finding and not
//! the end of the campaign. Both ends are this same program, and speak lines of JSON that are no public format.

mod process;
mod serve;
mod supervisor;

pub use serve::serve;
pub use supervisor::{Launcher, Worker};

use deltacheck_core::{Case, EngineInfo, Known, Run, RunError};
use serde::{Deserialize, Serialize};

use crate::conform::TableTest;

#[derive(Serialize, Deserialize)]
enum Order {
    Avoid(Known),
    Execute { case: Case, probes: bool },
    TryOut(Case),
    ReadTable(TableTest),
}

impl Order {
    fn patience(&self) -> u32 {
        match self {
            Self::Execute { case, .. } | Self::TryOut(case) => case.patience(),
            Self::Avoid(_) | Self::ReadTable(_) => 1,
        }
    }
}

#[derive(Serialize, Deserialize)]
enum Answer {
    Ready { writer: EngineInfo, readers: Vec<EngineInfo> },
    CannotStart { cause: String, is_bad_input: bool },
    Step(usize),
    OutOfMemory,
    Hang,
    Done(Result<Run, RunError>),
}

fn send(to: &mut impl std::io::Write, message: &impl Serialize) -> std::io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    to.write_all(&line)
}
