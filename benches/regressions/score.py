"""Scores the README's gate on planted slips, on reported regressions, or on mined bugs."""

import argparse
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

import bugs
import slips
from gate import HERE, Deltacheck, Reach


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("deltacheck", type=Path, help="the binary to score")
    parser.add_argument("set", choices=["slips", "reported", "mined"])
    parser.add_argument("--only", nargs="+", default=["*"], metavar="NAME", help="names, which may have * in them")
    parser.add_argument("--pair", nargs=2, metavar=("GOOD", "BAD"), help="only the bugs between these releases")
    parser.add_argument("--held-out", action="store_true", help="include the third that is held out")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--cases", help="by default, as many as the README's gate has")
    parser.add_argument("--most", type=int, default=20, help="cases to replay for one slip (default: 20; 0: all)")
    parser.add_argument("--plain", action="store_true", help="run one whole gate for each slip")
    parser.add_argument("--reuse", action="store_true", help="do not run a gate again that --out holds")
    parser.add_argument("--prove", action="store_true", help="run no gate, but check that each bug is one")
    parser.add_argument("--out", type=Path, default=Path("deltacheck-out/regressions"))
    return parser.parse_args()


def _print_table(rows: Iterable[tuple[str, ...]]) -> None:
    outcomes: Counter[str] = Counter()
    print("| name | outcome | note |\n| --- | --- | --- |")
    for row in rows:
        outcomes[row[1]] += 1
        print("|", " | ".join(row), "|", flush=True)
    others = "".join(f"; {count} {outcome}" for outcome, count in sorted(outcomes.items()) if outcome != "detected")
    print(f"\n{outcomes['detected']} of {outcomes.total()} detected{others}.")


def main() -> None:
    args = _arguments()
    deltacheck = Deltacheck(args.deltacheck.absolute())
    cases = args.cases or re.findall(r"--seed 1 --cases (\d+)", (HERE.parents[1] / "README.md").read_text())[0]
    gate = ["run", "--seed", args.seed, "--cases", cases]
    out = args.out.absolute() / f"seed-{args.seed}-cases-{cases}"

    def is_chosen(name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in args.only)

    if args.set == "slips":
        every = slips.load(args.held_out)
        chosen = [slip for slip in every if is_chosen(slip.name)] or sys.exit("no slip has such a name")
        if args.prove:
            command = [str(deltacheck.python(slips.RELEASE)), "-B", str(HERE / "prove.py")]
            sys.exit(subprocess.run([*command, *(slip.name for slip in chosen)], check=False).returncode)
        if args.plain:
            return _print_table(slips.score_plainly(deltacheck, chosen, gate, out))
        reaches = slips.trace(deltacheck, every, gate, out, args.reuse)
        most = args.most or None
        rows = ((it.name, *slips.score(deltacheck, it, reaches.get(it.name, Reach()), most, out)) for it in chosen)
        return _print_table(rows)

    found = bugs.reported() if args.set == "reported" else bugs.mined(args.held_out)
    found = [bug for bug in found if is_chosen(bug.name) and args.pair in (None, [bug.good, bug.bad])]
    if not found:
        sys.exit("no bug has such a name and such releases")
    if args.prove:
        found = [bug for bug in found if bug.case]
        flaws = [f"{bug.name}: {text}" for bug in found if (text := bugs.flaw(deltacheck, bug, args.out.absolute()))]
        print(*flaws, f"{len(found) - len(flaws)} of {len(found)} cases show their bugs.", sep="\n")
        sys.exit(bool(flaws))
    _print_table(bugs.score(deltacheck, found, gate, args.out.absolute() / args.set, out.name, args.reuse))


if __name__ == "__main__":
    main()
