//! Why an operation fails.

use std::io::ErrorKind;

use deltacheck_core::{EngineError, ErrorClass};
use deltacheck_model::Fault;

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) struct Error(EngineError);

impl Error {
    pub fn new(class: ErrorClass, message: impl ToString) -> Self {
        Self(EngineError::new(class, message))
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(ErrorClass::Invalid, message)
    }
}

impl From<Error> for EngineError {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        // A file that is there, or is not, says nothing of the machine.
        let is_of_a_file = matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::NotFound);
        let class = if is_of_a_file { ErrorClass::Other } else { ErrorClass::Environment };
        Self::new(class, format!("the reference engine cannot use its storage: {error}"))
    }
}

impl From<deltacheck_log::Error> for Error {
    fn from(error: deltacheck_log::Error) -> Self {
        match error {
            deltacheck_log::Error::Storage { source, .. } => source.into(),
            deltacheck_log::Error::Unsupported { .. } => Self::new(ErrorClass::Unsupported, error),
            _ => Self::new(ErrorClass::Other, error),
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::invalid(fault)
    }
}
