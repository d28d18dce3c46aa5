//! Shows a want of memory without the harness. It ends a process, so the test runs again in one of its own.

use std::process::Command;

const IS_CAPPED: &str = "DELTACHECK_TEST_IS_CAPPED";

/// `test` is the name of the caller. Only Linux refuses memory that is asked for and never touched.
pub fn assert_asks_for_16_gib(test: &str, load: impl FnOnce()) {
    if std::env::var_os(IS_CAPPED).is_some() {
        return load();
    }
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -c 0 && ulimit -d 4194304 && exec "$0" --exact "$1" --nocapture"#]);
    let output = command.arg(std::env::current_exe().unwrap()).arg(test).env(IS_CAPPED, "1").output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(stderr.contains("memory allocation of 17179869176 bytes failed"), "{stderr}");
}
