//! The engines that a user can name: what their names mean, and how each is started.

mod lineup;
pub mod linked;
mod name;
mod options;
pub mod wheel;

pub use lineup::{Lineup, Started, WRITING};
pub(crate) use lineup::{can_read, can_share};
pub use linked::{DEFAULT_ENGINE, LINKED};
pub use name::EngineName;
pub use options::{EngineOptions, Store};
