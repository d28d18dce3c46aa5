//! Our own reader, held to the protocol's rules for readers.

mod changes;
mod replay;
mod values;
