//! Exit statuses, and the errors that end a command.

use std::io::ErrorKind;

use deltacheck_core::RunError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    NothingNew = 0,
    Failed = 1,
    BadInput = 2,
    NotDone = 3,
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub status: Status,
    message: String,
}

impl Error {
    pub fn bad_input(message: impl ToString) -> Self {
        Self { status: Status::BadInput, message: message.to_string() }
    }

    pub fn not_done(message: impl ToString) -> Self {
        Self { status: Status::NotDone, message: message.to_string() }
    }
}

impl From<RunError> for Error {
    fn from(error: RunError) -> Self {
        Self::not_done(error)
    }
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<deltacheck_log::Error> for Error {
    fn from(error: deltacheck_log::Error) -> Self {
        use deltacheck_log::Error::{NotRead, Storage, Unsupported};
        let is_wrong_place =
            |kind| matches!(kind, ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidInput);
        match &error {
            Storage { source, .. } if is_wrong_place(source.kind()) => Self::bad_input(error),
            Storage { .. } | NotRead { .. } | Unsupported { .. } => Self::not_done(error),
            _ => Self::bad_input(error),
        }
    }
}
