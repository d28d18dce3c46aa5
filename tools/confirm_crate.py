"""Builds the exported tests of all findings in the deltalake crate together, and checks that each fails by its bug.

Its arguments are the deltacheck that exports them, and then the command that stands for `cargo test`.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import tomllib

ROOT = Path(__file__).resolve().parent.parent
# Cargo takes any folder here that has a main.rs for a test of the package.
FOLDER = ROOT / "harness/delta-rs/tests/on_record"
# A test's own error would be shown in its debug form, and the words on record are those of its text.
TEST = """\
#[path = "{file}"]
mod {name};
#[test]
fn {name}() {{
    for _ in 0..{tries} {{
        {name}::repro().unwrap_or_else(|error| panic!("{{error}}"));
    }}
}}
"""


def shows_its_bug(entry: dict[str, Any], source: str, output: str) -> bool:
    """A failed assertion is the bug. An error is, if a call must not fail and the words are those on record."""
    if re.search(rf"panicked at \S*/delta-rs-{entry['id']}\.rs", output):
        return True
    words = [part for each in entry["signature"] for part in each.get("error", "").split("|")]
    may_raise = "must not fail" in source or "return Err(error" in source
    return may_raise and bool(output) and any(part in output for part in words)


def main() -> None:
    deltacheck, *cargo_test = sys.argv[1:]
    entries = tomllib.loads((ROOT / "specs/known/delta-rs.toml").read_text(encoding="utf-8"))["finding"]
    FOLDER.mkdir()
    try:
        subprocess.run([deltacheck, "export", "--on-record", "delta-rs", "--out", FOLDER], check=True)
        files = {entry["id"]: FOLDER / f"delta-rs-{entry['id']}.rs" for entry in entries}
        sources = {name: file.read_text(encoding="utf-8") for name, file in files.items() if file.exists()}
        for name, source in sources.items():
            function = source.replace("#[tokio::test(", "#[tokio::main(", 1).replace("async fn", "pub async fn", 1)
            files[name].write_text(function, encoding="utf-8")
        tries = {entry["id"]: 50 if entry.get("flaky") else 1 for entry in entries}
        tests = (TEST.format(file=files[it].name, name=it.replace("-", "_"), tries=tries[it]) for it in sources)
        (FOLDER / "main.rs").write_text("".join(tests), encoding="utf-8")
        # One at a time, since a test may listen for panics on any thread.
        command = [*cargo_test, "--test", FOLDER.name, "--", "--test-threads=1"]
        printed = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=False).stdout
    finally:
        shutil.rmtree(FOLDER)
    outputs = dict(
        re.findall(r"^---- (\w+) stdout ----\n(.*?)(?=^---- |^failures:)", printed, re.DOTALL | re.MULTILINE)
    )
    wrong = 0
    for entry in (entry for entry in entries if entry["id"] in sources):
        output = outputs.get(entry["id"].replace("-", "_"), "")
        is_right = shows_its_bug(entry, sources[entry["id"]], output)
        wrong += not is_right
        print(f"{'shows' if is_right else 'DOES NOT SHOW'} {entry['id']}: {' '.join(output.split())[:400]}")
    sys.exit(f"{wrong} of {len(sources)} tests do not show their bug" if wrong else 0)


if __name__ == "__main__":
    main()
