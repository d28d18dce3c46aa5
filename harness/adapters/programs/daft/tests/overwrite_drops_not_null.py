"""The finding `overwrite-drops-not-null`, through Daft's own API. It passes while the bug is there."""

import os
import tempfile

os.environ.update(DAFT_ANALYTICS_ENABLED="0", DO_NOT_TRACK="true", SCARF_NO_ANALYTICS="true")

import daft
import pyarrow as pa
from deltalake import DeltaTable

schema = pa.schema([pa.field("a", pa.int32(), nullable=False)])
with tempfile.TemporaryDirectory() as folder:
    assert not DeltaTable.create(folder, schema).schema().fields[0].nullable
    daft.from_arrow(pa.table({"a": [1]}, schema)).write_deltalake(folder, mode="overwrite")
    assert DeltaTable(folder).schema().fields[0].nullable
print("After the overwrite, the column is nullable.")
