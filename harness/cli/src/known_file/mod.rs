//! Files of known findings: the user's own, those that ship, and what they include.

mod editor;

use std::path::Path;

use deltacheck_core::Known;

pub use editor::Editor;

use crate::exit::{Error, Result};
use crate::{engines, inputs};

/// How deep files may include each other. It also ends a circle.
const MOST_DEPTH: usize = 4;

pub fn read(path: &Path) -> Result<Known> {
    parse(&inputs::text(path)?, path, 0)
}

/// Those that ship for an engine, if any do.
pub fn shipped(engine: &str) -> Result<Known> {
    engines::shipped_known(engine).map_or_else(|| Ok(Known::default()), |text| parse(&text, Path::new(engine), 0))
}

fn parse(text: &str, path: &Path, depth: usize) -> Result<Known> {
    let known = Known::parse_with(text, |name| included(name, path, depth + 1).map_err(|error| error.to_string()));
    known.map_err(|error| Error::bad_input(format!("{}: {error}", path.display())))
}

fn included(name: &str, by: &Path, depth: usize) -> Result<Known> {
    if depth > MOST_DEPTH {
        return Err(Error::bad_input(format!("files include each other in a circle, or over {MOST_DEPTH} deep")));
    }
    let lower = name.to_ascii_lowercase();
    if lower.ends_with(".toml") {
        let path = by.parent().unwrap_or(by).join(name);
        return parse(&inputs::text(&path)?, &path, depth);
    }
    let unknown = || Error::bad_input("it is neither a .toml file nor an engine with known findings");
    parse(&engines::shipped_known(&lower).ok_or_else(unknown)?, Path::new(name), depth)
}
