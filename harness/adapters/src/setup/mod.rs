//! Which adapters there are, how each is installed, and how it is started.

mod install;
mod launch;
mod manifest;
mod shipped;

use std::path::Path;

pub use launch::Launch;
pub use manifest::Manifest;
pub use shipped::shipped_known_findings;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The call names something that cannot be.
    #[error("{0}")]
    Wrong(String),
    /// Something is missing from this machine, or failed on it.
    #[error("{0}")]
    Failed(String),
}

fn failed_at(path: &Path) -> impl Fn(std::io::Error) -> SetupError + '_ {
    move |error| SetupError::Failed(format!("{}: {error}", path.display()))
}
