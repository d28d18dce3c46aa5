//! What `deltacheck export --as rust` writes, but for `should_panic` on those that show a bug. The tests of
//! `harness/export` keep them so.

#[rustfmt::skip]
mod evolution;
#[rustfmt::skip]
mod images;
#[rustfmt::skip]
mod nan;
#[rustfmt::skip]
mod operations;
#[rustfmt::skip]
mod overwrites;
#[rustfmt::skip]
mod values;
