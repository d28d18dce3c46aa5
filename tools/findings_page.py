"""Writes docs/findings.md from specs/known. With --check, it fails if that page is out of date."""

import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomllib

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "findings.md"

# Worst first, each with its heading and its meaning.
HARMS = {
    "data-loss": ("Loses or corrupts data", "A write leaves wrong rows or values, or destroys what must be kept."),
    "unreadable-table": ("Unreadable table", "A write leaves a table that cannot be read."),
    "wrong-read": ("Wrong read", "A read gives wrong rows or values, with no error."),
    "crash": ("Crash", "The engine panics, or ends in an internal error."),
    "valid-call-fails": ("Valid call fails", "A valid read or write ends in an error, and the table is unharmed."),
    "other": ("Other", "Anything else, such as an invalid statement that is accepted, or wrong metadata."),
}

HEAD = """\
# Findings

These are the bugs on record in the release of each engine that deltacheck installs or links by default, worst first.
`tools/findings_page.py` writes this page from [`specs/known`](../specs/known). To see a bug, save its case to a file and
run `deltacheck replay CASE --engine ENGINE --no-known`. [`deltacheck export`](export.md) makes a script of it. A reader
is given as `--engine reference --reader ENGINE`.

The harms, the shared causes and the verdicts of "not a bug" are model-labelled, from the protocol and from each engine's
documentation, source and issues. No maintainer has confirmed them, except where a linked thread says so.

A cause is counted once, however many engines or symptoms show it, and under the worst harm that it does. It counts as
reported if one of its entries links to a thread upstream. Others may have been reported in threads that were not found.
"""


@dataclass
class Entry:
    """One `[[finding]]` of an engine's file."""

    engine: str
    fields: dict[str, Any]

    @property
    def name(self) -> str:
        return f"{self.engine}/{self.fields['id']}"

    @property
    def cause(self) -> str:
        return str(self.fields.get("cause", self.name))

    @property
    def rank(self) -> int:
        return list(HARMS).index(self.fields["harm"])

    @property
    def links(self) -> list[str]:
        return listed(self.fields.get("upstream", []))


def listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def current_version(engine: str, entries: list[Entry]) -> str:
    manifest = ROOT / "harness" / "adapters" / "programs" / engine / "engine.toml"
    if manifest.exists():
        return str(tomllib.loads(manifest.read_text(encoding="utf-8"))["default_version"])
    versions = Counter(version for entry in entries for version in listed(entry.fields["versions"]))
    return versions.most_common(1)[0][0]


def read_entries() -> tuple[list[Entry], dict[str, str]]:
    """The entries of the current releases, and each engine's current version."""
    every, versions = list[Entry](), dict[str, str]()
    for path in sorted((ROOT / "specs" / "known").glob("*.toml")):
        own = [Entry(path.stem, each) for each in tomllib.loads(path.read_text(encoding="utf-8")).get("finding", [])]
        if own:
            every += own
            versions[path.stem] = current_version(path.stem, own)
    check_labels(every)
    current = [each for each in every if versions[each.engine] in listed(each.fields["versions"])]
    # Such an entry needs another version of a dependency than the one that deltacheck installs.
    return [each for each in current if "dependencies" not in each.fields], versions


def check_labels(entries: list[Entry]) -> None:
    """A label that points nowhere would make the counts wrong without a word."""
    named = {entry.name: entry for entry in entries}
    for entry in entries:
        first = named.get(entry.cause)
        if entry.fields.get("harm") not in HARMS:
            sys.exit(f"{entry.name} needs a harm: one of {', '.join(HARMS)}")
        if first is None or "cause" in first.fields:
            sys.exit(f"the cause of {entry.name} must be another entry, which names no cause itself")
        if ("not_a_bug" in first.fields) != ("not_a_bug" in entry.fields):
            sys.exit(f"{entry.name} and its cause must agree on whether they are a bug")


def text(words: str) -> str:
    """Outside its code spans, nothing in it is markup."""
    parts = words.split("`")
    return "`".join(part if place % 2 else re.sub(r"([\\*_<\[])", r"\\\1", part) for place, part in enumerate(parts))


def line(entry: Entry) -> str:
    reader = f" It shows with `--reader {entry.fields['reader']}`." if "reader" in entry.fields else ""
    links = "".join(f" [Upstream]({link})." for link in entry.links)
    return f"{text(entry.fields['title'])} (`{entry.name}`, {entry.fields['severity']}).{reader}{links}"


def section(cause: list[Entry]) -> str:
    first, *others = cause
    case = first.fields["case"].strip()
    # The input of a fuzz target may be a whole Parquet file.
    parts = [f"**{first.engine}:** {line(first)}", *([] if "deltacheck fuzz" in case else [f"```sql\n{case}\n```"])]
    if others:
        parts.append("The same cause also shows as:\n\n" + "\n".join(f"- {line(each)}" for each in others))
    return "\n\n".join(parts) + "\n"


def table(head: list[str], rows: list[list[Any]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in [head, ["---"] * len(head), *rows])


def counts(causes: list[list[Entry]]) -> list[int]:
    return [len(causes), sum(any(entry.links for entry in cause) for cause in causes)]


def page() -> str:
    entries, versions = read_entries()
    bugs = [entry for entry in entries if "not_a_bug" not in entry.fields]
    excused = [entry for entry in entries if "not_a_bug" in entry.fields]
    by_cause = dict[str, list[Entry]]()
    for entry in sorted(bugs, key=lambda entry: (entry.rank, entry.cause != entry.name)):
        by_cause.setdefault(entry.cause, []).append(entry)
    causes = list(by_cause.values())
    by_harm = {harm: [cause for cause in causes if cause[0].fields["harm"] == harm] for harm in HARMS}

    harm_rows = [
        [f"[{title}](#{title.lower().replace(' ', '-')})", meaning, *counts(by_harm[harm])]
        for harm, (title, meaning) in HARMS.items()
    ]
    engine_rows = [
        [engine, version, *(sum(cause[0].engine == engine for cause in by_harm[harm]) for harm in HARMS)]
        for engine, version in versions.items()
    ]
    parts = [
        HEAD,
        table(["harm", "meaning", "causes", "already reported"], [*harm_rows, ["All", "", *counts(causes)]]),
        f"Those causes have {len(bugs)} entries. Another {len(excused)} entries are [not bugs](#not-bugs).\n",
        (
            "The next table counts each cause under one engine. `delta-rs` is the crate, and `delta-rs-fuzz` is what the fuzz\n"
            "targets find in it. `deltalake` is the Python package, which has the crate's bugs too.\n"
        ),
        table(["engine", "version", *(title.lower() for title, _ in HARMS.values())], engine_rows),
    ]
    for harm, (title, _) in HARMS.items():
        parts += [f"## {title}\n", *map(section, by_harm[harm])]
    parts += [
        "## Not bugs\n",
        (
            "Each of these is a documented limit, a matter of dialect, or a choice that upstream made or disputes. They stay on\n"
            "record so that they fail no gate.\n"
        ),
        "".join(f"- {line(entry)} {text(entry.fields['not_a_bug'])}\n" for entry in excused),
    ]
    return "\n".join(parts)


def main() -> None:
    if sys.argv[1:] not in ([], ["--check"]):
        sys.exit("usage: findings_page.py [--check]")
    if not sys.argv[1:]:
        PAGE.write_text(page(), encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != page():
        sys.exit("docs/findings.md is out of date: run tools/findings_page.py")


if __name__ == "__main__":
    main()
