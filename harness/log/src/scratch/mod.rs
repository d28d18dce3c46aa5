//! Tables that deltacheck made for a case, and the changes that it makes to them behind an engine's back.

mod age;
mod age_parquet;
mod folder;
mod plant;
mod remote;
mod rewrite;

pub use age::age;
pub use folder::ScratchFolder;
pub use plant::{lay_out_parquet, point_to_lost_checkpoint, require_unknown_feature};
pub use remote::ScratchPrefix;
pub use rewrite::Scratch;
