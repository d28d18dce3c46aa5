"""Writes docs/findings.md from specs/known. With --check, it fails if that page is out of date."""

import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import tomllib

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "findings.md"
SEVERITIES = ["violation", "divergence", "advisory"]

Entry = dict[str, Any]

HEAD = """\
# Findings

The bugs on record in the release of each engine that deltacheck installs or links by default. `tools/findings_page.py`
writes this page from [`specs/known`](../specs/known). An entry is one cause, as far as its symptoms and the engine's
source tell, and is counted under the engine in which it was first seen: the Python package has the crate's too.
[Checks](checks.md) says what each severity means. `deltacheck replay CASE --engine ENGINE --no-known` shows one.
"""
COUNT = """\
That is {entries} causes. An id that several engines have names the same mistake, which may lie in a library that they
share. With each id counted once, there are {ids}.
"""


def listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def current_version(engine: str, entries: list[Entry]) -> str:
    manifest = ROOT / "harness" / "adapters" / "programs" / engine / "engine.toml"
    if manifest.exists():
        return str(tomllib.loads(manifest.read_text(encoding="utf-8"))["default_version"])
    return Counter(version for entry in entries for version in listed(entry["versions"])).most_common(1)[0][0]


def text(words: str) -> str:
    """Outside its code spans, nothing in it is markup."""
    parts = words.split("`")
    return "`".join(part if place % 2 else re.sub(r"([\\*_<\[])", r"\\\1", part) for place, part in enumerate(parts))


def section(entry: Entry) -> str:
    links = "".join(f" [Upstream]({link})." for link in listed(entry.get("upstream", [])))
    reader = f" With `--reader {entry['reader']}`." if "reader" in entry else ""
    case = f"\n```sql\n{entry['case'].strip()}\n```\n" if "case" in entry else ""
    return f"**{text(entry['title'])}** (`{entry['id']}`, {entry['severity']}){reader}{links}\n{case}"


def page() -> str:
    rows, sections, totals, ids = [], [], Counter[str](), set[str]()
    for path in sorted((ROOT / "specs" / "known").glob("*.toml")):
        entries = tomllib.loads(path.read_text(encoding="utf-8")).get("finding", [])
        if not entries:
            continue
        version = current_version(path.stem, entries)
        entries = [entry for entry in entries if version in listed(entry.get("versions", version))]
        entries.sort(key=lambda entry: SEVERITIES.index(entry["severity"]))
        counts = Counter(entry["severity"] for entry in entries)
        totals += counts
        ids.update(entry["id"] for entry in entries)
        rows.append(f"| [{path.stem}](#{path.stem}) | {version} | {' | '.join(str(counts[s]) for s in SEVERITIES)} |")
        sections += [f"## {path.stem}\n", *map(section, entries)]
    table = [
        "| engine | version | violations | divergences | advisories |",
        "| --- | --- | --- | --- | --- |",
        *rows,
        f"| all | | {' | '.join(str(totals[severity]) for severity in SEVERITIES)} |\n",
    ]
    return "\n".join([HEAD, *table, COUNT.format(entries=totals.total(), ids=len(ids)), *sections])


def main() -> None:
    if sys.argv[1:] not in ([], ["--check"]):
        sys.exit("usage: findings_page.py [--check]")
    if not sys.argv[1:]:
        PAGE.write_text(page(), encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != page():
        sys.exit("docs/findings.md is out of date: run tools/findings_page.py")


if __name__ == "__main__":
    main()
