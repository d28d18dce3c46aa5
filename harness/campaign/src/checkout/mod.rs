//! Builds deltacheck's own code on a user's checkout of delta-rs or of the kernel, and changes neither.
//!
//! The command carries its sources. [`Sources::unpack`] writes them into the cache, with every dependency on the
//! project pointed at the [`Checkout`], and [`Sources::build`] runs cargo there.
//!
//! ```no_run
//! use deltacheck_campaign::checkout::{Checkout, Sources};
//!
//! let checkout = Checkout::named("delta-rs@../delta-rs")?;
//! let sources = Sources::unpack(checkout.as_slice())?;
//! let mut cargo = std::process::Command::new("cargo");
//! cargo.args(["build", "--release", "--bin", "commit_json"]);
//! let programs = sources.build("fuzz", cargo)?;
//! assert!(programs.path("commit_json").is_file());
//! # Ok::<(), deltacheck_campaign::Error>(())
//! ```

mod cargo;
mod engine;
mod manifests;
mod origin;
mod sources;

pub(crate) use engine::build_engine;
pub(crate) use manifests::WORKER;
pub use origin::{Checkout, Project};
pub use sources::{Programs, Sources, carry_sources};
