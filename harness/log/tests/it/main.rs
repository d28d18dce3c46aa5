//! One binary for all the tests, so that Parquet is linked once.

mod corpus;
