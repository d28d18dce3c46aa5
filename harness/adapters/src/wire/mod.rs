//! The messages of the protocol.

mod alike;
mod expressions;
mod replies;
mod requests;

pub(crate) use expressions::{expression, has_expression};
pub(crate) use replies::{Answer, Hello, HistoryReply, Ignored, ReadReply};
pub(crate) use requests::{changes, rows, write};

pub(crate) const PROTOCOL: u64 = 1;
