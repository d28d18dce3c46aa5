"""Runs the shards of one deltacheck campaign on a Ray cluster, and merges their reports.

    python tools/ray_campaign.py --address auto --shards 64 -- --engine deltalake --time 30m

Each node needs deltacheck and its engines. What follows `--` goes to `deltacheck run`.
"""

import argparse
import os
import random
import site
import subprocess
import sys
import tempfile
from pathlib import Path


def run_shard(command: list[str], files: dict[str, bytes], home: str | None) -> tuple[int, str, bytes | None]:
    """The status, the output and the report, which holds the text of its cases."""
    with tempfile.TemporaryDirectory(prefix="deltacheck-") as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        environment = {**os.environ, "HOME": home} if home else None
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
        report = Path(folder, "deltacheck-out", "report.json")
        return done.returncode, done.stderr, report.read_bytes() if report.exists() else None


def keep_ray_local(home: Path) -> None:
    """Has a new cluster listen on loopback alone, and ask nothing of the network."""
    # Unless it finds this file, Ray asks the clouds' metadata servers where it is, even with usage statistics off.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    os.environ.update(HOME=str(home), PYTHONUSERBASE=site.getuserbase(), RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--address", default="local", help="the cluster's, or `auto` [default: start one here]")
    parser.add_argument("--shards", type=int, help="[default: one for each CPU of the cluster]")
    parser.add_argument("--seed", type=int, default=random.getrandbits(32), help="[default: a fresh one]")
    parser.add_argument("--send", type=Path, action="append", default=[], help="a file that each shard needs")
    parser.add_argument("--deltacheck", default="deltacheck", help="the program, here and on each node")
    parser.add_argument("--out", type=Path, default=Path("deltacheck-report"))
    parser.add_argument("options", nargs="*", help="of `deltacheck run`")
    args = parser.parse_args()
    if args.shards is not None and args.shards < 1:
        parser.error("--shards takes a number from 1")
    for file in args.send:
        if not file.is_file() or file.is_absolute() or ".." in file.parts:
            parser.error(f"--send takes a file below the current folder, by its relative path, and not {file}")
    return args


def campaign(args: argparse.Namespace, scratch: Path) -> int:
    is_local = args.address == "local"
    home = str(Path.home()) if is_local else None
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if is_local:
        keep_ray_local(scratch)
    # Ray reads those variables as it is imported.
    import ray

    ray.init(args.address, **({"include_dashboard": False} if is_local else {}))
    shards = args.shards or max(1, int(ray.cluster_resources().get("CPU", 1)))
    files = {str(file): file.read_bytes() for file in args.send}
    program = os.path.abspath(args.deltacheck) if os.sep in args.deltacheck else args.deltacheck
    run = [program, "run", *args.options, f"--seed={args.seed}", "--jobs=1", "--out=deltacheck-out"]
    task = ray.remote(run_shard)
    results = [task.remote([*run, f"--shard={part}/{shards}"], files, home) for part in range(1, shards + 1)]

    reports, worst = [], 0
    for part, result in enumerate(results, 1):
        try:
            status, output, report = ray.get(result)
        except ray.exceptions.RayError as error:
            status, output, report = 3, str(error), None
        print(f"seed {args.seed}, shard {part}/{shards}: status {status}", file=sys.stderr)
        if status not in (0, 1):
            print(output, file=sys.stderr)
            worst = 2 if status == 2 else worst or 3
        if report:
            reports.append(scratch / f"{part}.json")
            reports[-1].write_bytes(report)
    ray.shutdown()
    if not reports:
        return worst or 3
    return subprocess.run([program, "report", "--gate", f"--out={args.out}", *reports], check=False).returncode or worst


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="deltacheck-") as scratch:
        sys.exit(campaign(arguments(), Path(scratch)))
