"""Prints how many lines of `deltalake-core` a campaign on the linked crate reaches, and the files with most left out.

    python3 benches/lines_reached.py [OPTIONS OF `deltacheck run`]

Without options it runs the README's gate. It shares cargo's target folder, and builds again only `deltalake-core` and
what stands on it. It needs `llvm-profdata` and `llvm-cov` of the LLVM that `rustc -vV` names: either
`rustup component add llvm-tools`, or those programs first on the PATH.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PARTS = {
    "operations": "operations/",
    "writer": "(writer|datafile)/",
    "transaction": "kernel/transaction/",
    "scan": "delta_datafusion/",
}
# Generic code is compiled in the crate that uses it, and the command links the code that writes the counters.
MEASURED = ["deltalake-core", "deltacheck-delta-rs", "deltacheck"]
# The setting keeps this build apart from the usual one, and tells the wrapper which crates to instrument.
MARK = "codegen-units=17"
# Workers are killed at the end, so the counters must live in the file.
WRAPPER = f"""#!/bin/sh
case " $* " in *" {MARK} "*) set -- "$@" -Cinstrument-coverage -Cllvm-args=-runtime-counter-relocation ;; esac
exec "$@"
"""


def output(*command: str | Path, **environment: str) -> str:
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | environment, stdout=subprocess.PIPE, text=True, check=True
    )
    return done.stdout


def build(scratch: Path) -> str:
    wrapper = scratch / "wrapper"
    wrapper.write_text(WRAPPER)
    wrapper.chmod(0o755)
    marks = [f"--config=profile.release.package.{crate}.{MARK}" for crate in MEASURED]
    command = ["cargo", "build", "--release", "--locked", "--workspace", "--message-format=json-render-diagnostics"]
    messages = map(json.loads, output(*command, *marks, RUSTC_WRAPPER=str(wrapper)).splitlines())
    programs = (Path(each["executable"]) for each in messages if each.get("executable"))
    return str(next(program for program in programs if program.name == "deltacheck"))


def lines_by_file(program: str, scratch: Path) -> dict[str, tuple[int, int]]:
    """Those reached, and all."""
    tools = Path(output("rustc", "--print", "target-libdir").strip()).parent / "bin"
    path, merged = f"{tools}{os.pathsep}{os.environ['PATH']}", scratch / "all.profdata"
    output("llvm-profdata", "merge", "--sparse", "--output", merged, *scratch.glob("*.profraw"), PATH=path)
    summary = json.loads(output("llvm-cov", "export", "--summary-only", "--instr-profile", merged, program, PATH=path))
    return {
        found[1]: (file["summary"]["lines"]["covered"], file["summary"]["lines"]["count"])
        for file in summary["data"][0]["files"]
        if (found := re.search(r"/(?:deltalake-core-[^/]*|crates/core)/src/(.*)", file["filename"]))
    }


def main() -> None:
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    options = sys.argv[1:] or ["--seed", "1", "--cases", re.findall(r"--seed 1 --cases (\d+)", readme)[0]]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        program = build(scratch)
        environment = os.environ | {"LLVM_PROFILE_FILE": str(scratch / "%m%c.profraw")}
        run = subprocess.run([program, "run", "--out", scratch / "out", *options], env=environment, check=False)
        if run.returncode > 1:
            sys.exit(run.returncode)
        files = lines_by_file(program, scratch)
    for name, pattern in [*PARTS.items(), ("these four", "|".join(PARTS.values())), ("the whole crate", "")]:
        reached, lines = map(sum, zip(*(counts for file, counts in files.items() if re.match(pattern, file))))
        print(f"{name:16} {reached:6} of {lines:6} lines  {reached / lines:.0%}")
    print()
    aimed = [(file, *counts) for file, counts in files.items() if re.match("|".join(PARTS.values()), file)]
    for file, reached, lines in sorted(aimed, key=lambda each: each[1] - each[2])[:20]:
        print(f"{file:60} {lines - reached:5} of {lines:5} not reached")


if __name__ == "__main__":
    main()
