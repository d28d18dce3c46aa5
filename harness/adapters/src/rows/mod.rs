//! Rows as files of Arrow or Parquet.

mod arrays;
mod decode;
mod encode;

pub(crate) use decode::{Unfit, decode};
pub(crate) use encode::{Format, encode};
