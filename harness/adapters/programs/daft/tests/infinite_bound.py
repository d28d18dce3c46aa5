"""The finding `infinite-bound-is-no-json`, through Daft's own API. It passes while the bug is there."""

import json
import math
import os
import tempfile
from pathlib import Path

os.environ.update(DAFT_ANALYTICS_ENABLED="0", DO_NOT_TRACK="true", SCARF_NO_ANALYTICS="true")

import daft

with tempfile.TemporaryDirectory() as folder:
    daft.from_pydict({"a": [math.inf]}).write_deltalake(folder)
    actions = map(json.loads, Path(folder, f"_delta_log/{0:020}.json").read_text().splitlines())
[statistics] = [action["add"]["stats"] for action in actions if "add" in action]
# Python reads a few words that JSON does not have, and reports each here.
words = []
json.loads(statistics, parse_constant=words.append)
assert words == ["Infinity"]
print("The statistics are", statistics)
