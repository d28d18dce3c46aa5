//! What a run did and found, its verdict, and the files and text that show them.

mod conformance;
mod finding;
mod folder;
mod gaps;
mod grid;
mod junit;
pub mod markdown;
mod merge;
mod page;
mod pairs;
mod read;
mod record;
mod shards;
mod text;
mod verdict;

pub use folder::Folder;
pub use merge::merge;
pub use read::read_runs;
pub use record::{
    FORMAT, FileRecord, FileVerdict, FindingDetails, FindingRecord, OperationRecord, Report, TargetRecord, TestRecord,
    TestResult, Verdict, rounded,
};
pub use shards::missing_shards;
pub use verdict::Ending;
pub(crate) use verdict::{fails, is_thin};
