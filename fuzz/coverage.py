"""Prints how much of the code that each fuzz target aims at its corpus reaches.

    python3 fuzz/coverage.py fuzz/target/x86_64-unknown-linux-gnu/release fuzz/corpus [TARGET]...

It reads the counters of the fuzzer's own build, so nothing is built again. A line counts if one of the program's edges
starts on it, and is reached if one of those is. It needs x86-64 Linux and `llvm-symbolizer`.
"""

import os
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

KERNEL = r"kernel[^/]*/src/"
CORE = r"core[^/]*/src/"
REPLAY = rf"{KERNEL}(log_segment|log_replay|log_reader|scan/log_replay|actions/visitors)|{CORE}kernel/snapshot/"

# For each target, the files that it aims at.
AIMS = {
    "commit_json": rf"{CORE}kernel/models/|arrow-json-[^/]*/src/reader/tape",
    "checkpoint_parquet": rf"{KERNEL}engine/(arrow_utils|parquet_row_group_skipping)"
    r"|/parquet-[^/]*/src/(file/|parquet_thrift|column/reader)",
    "last_checkpoint": rf"{KERNEL}last_checkpoint_hint",
    "schema_string": rf"{KERNEL}(schema/|engine/arrow_conversion)",
    "statistics": r"arrow-json-[^/]*/src/reader/(tape|primitive|string_array|struct|boolean)",
    "partition_value": rf"{KERNEL}expressions/scalars|{CORE}kernel/scalars",
    "deletion_vector": rf"{KERNEL}actions/deletion_vector|roaring-.*/serialization",
    "log_names": rf"{KERNEL}path",
    "case_text": r"harness/model/src/sql/",
    "valid_log": REPLAY,
    "mutated_log": REPLAY,
    "whole_case": r"harness/model/src/",
}


def edges(program: Path) -> list[int]:
    """The address of each edge, in the order of libFuzzer's table. The loader fills that in from relocations."""
    elf = program.read_bytes()
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    size, count, names = struct.unpack_from("<HHH", elf, 0x3A)
    headers = [struct.unpack_from("<I12xQQQ", elf, table + index * size) for index in range(count)]
    strings = headers[names][2]
    sections = {elf[strings + name : elf.index(0, strings + name)]: rest for name, *rest in headers}
    _, offset, length = sections[b".rela.dyn"]
    filled = {place: value for place, _, value in struct.iter_unpack("<QQq", elf[offset : offset + length])}
    start, _, length = sections[b"__sancov_pcs"]
    return [filled.get(place, 0) for place in range(start, start + length, 16)]


def reached(program: Path, corpus: Path) -> set[int]:
    """The indexes of the edges that a corpus reaches, which libFuzzer lists when it merges one."""
    with tempfile.TemporaryDirectory() as folder:
        control, merged = Path(folder, "control"), Path(folder, "merged")
        merged.mkdir()
        command = [str(program), "-merge=1", f"-merge_control_file={control}", str(merged), str(corpus)]
        subprocess.run(
            command, env={**os.environ, "DELTACHECK_FUZZ_SIGHTINGS": folder}, capture_output=True, check=True
        )
        lines = control.read_text().splitlines()
    return {int(index) for line in lines if line.startswith("COV ") for index in line.split()[2:]}


def source_lines(program: Path) -> list[list[str]]:
    """For each edge, its line and the lines of the calls through which it was inlined."""
    addresses = "\n".join(map(hex, edges(program)))
    command = ["llvm-symbolizer", "--functions=none", "--inlines", f"--obj={program}"]
    found = subprocess.run(command, input=addresses, capture_output=True, text=True, check=True).stdout
    return [[place.rsplit(":", 1)[0] for place in places.splitlines()] for places in found.split("\n\n")]


def share(aim: str, lines: set[str], reached_lines: set[str]) -> str:
    aimed = {line for line in lines if re.search(aim, line) and not line.endswith(":0")}
    return f"{len(aimed & reached_lines) / len(aimed):.0%} of {len(aimed)}"


def main() -> None:
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= set(AIMS):
        sys.exit(f"{__doc__}\nThe targets are {', '.join(AIMS)}.")
    programs, corpus = Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute()
    for target in sys.argv[3:] or AIMS:
        by_edge = source_lines(programs / target)
        lines = {line for places in by_edge for line in places}
        reached_lines = {line for index in reached(programs / target, corpus / target) for line in by_edge[index]}
        print(f"{target:20} {share(AIMS[target], lines, reached_lines):>14}", flush=True)


if __name__ == "__main__":
    main()
