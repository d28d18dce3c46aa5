//! The bounds that keep bad input from taking all of the time or memory. `docs/log-reader.md` lists them.

const MIB: u64 = 1 << 20;

/// One line of a JSON log file, `_last_checkpoint`, or a checksum file.
pub(crate) const JSON_BYTES: u64 = 64 * MIB;
/// The JSON parser's own bound, which we also apply to text that we walk ourselves.
pub(crate) const JSON_DEPTH: usize = 128;
pub(crate) const PARQUET_FILE_BYTES: u64 = 2048 * MIB;
pub(crate) const PARQUET_PAGE_BYTES: u64 = 512 * MIB;
pub(crate) const PARQUET_DEPTH: usize = 100;
/// The values of one data file that the checker holds at once, and of one batch of rows that a scan does.
pub(crate) const DECODED_VALUES: u64 = 20_000_000;
pub(crate) const DECODED_BYTES: u64 = 1024 * MIB;
pub(crate) const DELETION_VECTOR_BYTES: u64 = 256 * MIB;
/// Decoded data files that the checker keeps for later versions.
pub(crate) const CACHE_BYTES: u64 = 256 * MIB;
/// Entries that one report lists for one rule. The rest are counted.
pub(crate) const ENTRIES_PER_RULE: usize = 100;
