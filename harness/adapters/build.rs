//! Lists the adapters' programs and the known findings, for `src/setup/shipped.rs` to embed.

use std::path::Path;
use std::{env, fs, io};

include!("src/setup/is_shipped.rs");

fn main() -> io::Result<()> {
    let mut files = Vec::new();
    for folder in ["programs", "known"] {
        println!("cargo::rerun-if-changed={folder}");
        list(folder, &mut files)?;
    }
    files.sort();
    let entry =
        |file: &String| format!("({file:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {file:?}))),");
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&out).join("shipped.rs"), format!("&[{}]", files.iter().map(entry).collect::<String>()))
}

fn list(folder: &str, files: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !is_shipped(&name) {
            continue;
        }
        let path = format!("{folder}/{name}");
        if entry.path().is_dir() { list(&path, files)? } else { files.push(path) }
    }
    Ok(())
}
