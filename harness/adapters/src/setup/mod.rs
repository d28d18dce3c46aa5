//! Which adapters there are, how each is installed, and how it is started.

mod error;
mod install;
mod java;
mod launch;
mod manifest;
mod maven;
mod shipped;
mod tools;

pub use error::SetupError;
pub use launch::Launch;
pub use manifest::{Manifest, cache_folder};
pub use shipped::shipped_known_findings;
