//! Where checks report, and how they end a step or a case.

use std::collections::{BTreeMap, BTreeSet};

use deltacheck_model::Unjudged;

use crate::engine::{EngineError, ErrorClass};
use crate::failure::{Check, Failure};

/// What a check returns. With `Ok`, the case goes on.
pub(crate) type Checked = Result<(), Stop>;

/// Takes what the checks find. The runner adds the step, its facts, the reader and a race's timeline.
#[derive(Default)]
pub(crate) struct Sink {
    pub failures: Vec<Failure>,
    /// By rule of the protocol, how often the files held something that it could not judge.
    pub not_checked: BTreeMap<String, u64>,
    /// The rules of the protocol that met something in the files that they are about.
    pub rules_applied: BTreeSet<String>,
}

impl Sink {
    /// Takes a failure after which the case goes on.
    pub fn report(&mut self, failure: Failure) {
        self.failures.push(failure);
    }

    /// Whether a write has broken a must of the protocol, after which a wrong read is no reader's fault.
    pub fn has_broken_files(&self) -> bool {
        self.failures.iter().any(Failure::spoils_the_files)
    }

    /// Takes the outcome of a read that the case can do without. Only the end of the engine's process ends the case.
    pub fn go_on_after(&mut self, outcome: Checked) -> Checked {
        match outcome {
            Err(Stop::Failed(failure)) => {
                let outcome = if failure.ended_the_process() { Err(Stop::Reported) } else { Ok(()) };
                self.report(*failure);
                outcome
            }
            Err(Stop::Unjudged(_) | Stop::Skipped(_)) => Ok(()),
            Ok(()) | Err(Stop::Reported | Stop::Environment(_)) => outcome,
        }
    }
}

/// Why a step ends early.
pub(crate) enum Stop {
    /// A failure that leaves the table in doubt.
    Failed(Box<Failure>),
    /// A failure that is reported already leaves nothing to check.
    Reported,
    /// The model cannot judge the step, and so cannot follow the case any further.
    Unjudged(Unjudged),
    /// This step alone cannot be judged, and has not run. The case goes on.
    Skipped(String),
    /// The case cannot be run, through no fault of the engine.
    Environment(String),
}

impl Stop {
    /// `None` for an error that is the engine's answer, right or wrong.
    pub fn at(EngineError { class, message }: &EngineError) -> Option<Self> {
        let crash = |rule: &str, title: &str| Failure::new(Check::Crash, rule, title);
        Some(match class {
            ErrorClass::Panic => crash("panic", "The engine panics").error(message).into(),
            ErrorClass::Abort => crash("abort", "The engine ends its process").detail(message).into(),
            ErrorClass::Hang => crash("hang", "The engine does not finish a step in time").detail(message).into(),
            ErrorClass::OutOfMemory => crash("memory", message).into(),
            ErrorClass::BrokenPromise => {
                Failure::new(Check::Form, "promise", "A call does not do what the engine documents")
                    .error(message)
                    .into()
            }
            ErrorClass::Skipped => Self::Skipped(message.clone()),
            ErrorClass::Environment => Self::Environment(message.clone()),
            ErrorClass::Conflict | ErrorClass::Unsupported | ErrorClass::Invalid | ErrorClass::Other => return None,
        })
    }

    pub fn skipped(cause: Unjudged) -> Self {
        Self::Skipped(cause.to_string())
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(Box::new(failure))
    }
}

impl From<Box<Failure>> for Stop {
    fn from(failure: Box<Failure>) -> Self {
        Self::Failed(failure)
    }
}

impl From<Unjudged> for Stop {
    fn from(cause: Unjudged) -> Self {
        Self::Unjudged(cause)
    }
}
