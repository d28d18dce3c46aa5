/// Whether a file or folder of this name is part of a program. The build script includes this file too.
fn is_shipped(name: &str) -> bool {
    !name.starts_with('.') && !["__pycache__", "target", "tests"].contains(&name)
}
