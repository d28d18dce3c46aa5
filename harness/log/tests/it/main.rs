//! One binary for all the tests, so that Parquet is linked once.

mod auditor;
mod bad_input;
mod catalogue;
mod corpus;
mod reader;
mod rules;
mod storage;
mod tables;
