//! Lists deltacheck's own sources, which the command carries so that it can build itself on a user's checkout.

use std::path::Path;
use std::{env, fs, io};

/// No build needs these, nor a name that starts with a dot.
const LEFT_OUT: [&str; 6] = ["__pycache__", "artifacts", "corpus", "examples", "target", "tests"];
const ROOT: &str = "../..";

fn main() -> io::Result<()> {
    let mut files = Vec::new();
    println!("cargo::rerun-if-changed=build.rs");
    // A packaged crate has no workspace around it, and the copy that the command unpacks need not carry another.
    if ["pyproject.toml", "harness/cli"].iter().all(|name| Path::new(ROOT).join(name).exists()) {
        let mut parts = vec!["Cargo.toml".to_owned(), "Cargo.lock".to_owned()];
        for folder in entries("harness")?.into_iter().chain(["fuzz".to_owned()]) {
            parts.extend(entries(&folder)?);
        }
        for part in parts {
            println!("cargo::rerun-if-changed={ROOT}/{part}");
            list(part, &mut files)?;
        }
    }
    files.sort();
    let entry = |file: &String| {
        format!("({file:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{ROOT}/\", {file:?}))),")
    };
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&out).join("sources.rs"), format!("&[{}]", files.iter().map(entry).collect::<String>()))
}

fn entries(folder: &str) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(Path::new(ROOT).join(folder))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && !LEFT_OUT.contains(&name.as_str()) {
            names.push(format!("{folder}/{name}"));
        }
    }
    Ok(names)
}

fn list(path: String, files: &mut Vec<String>) -> io::Result<()> {
    if Path::new(ROOT).join(&path).is_dir() {
        return entries(&path)?.into_iter().try_for_each(|entry| list(entry, files));
    }
    files.push(path);
    Ok(())
}
