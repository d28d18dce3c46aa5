"""A user's own table on a store, through the package `deltalake`. `make URL` writes one, and `list URL` prints all paths."""

import sys

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake
from deltalake.fs import DeltaStorageHandler
from pyarrow.fs import FileSelector


def make(url: str) -> None:
    for key in range(3):
        write_deltalake(url, pa.table({"k": [key], "p": [f"a {key % 2}"]}), mode="append", partition_by=["p"])
    DeltaTable(url).create_checkpoint()
    DeltaTable(url).delete("k = 1")


def show(url: str) -> None:
    found = DeltaStorageHandler(url).get_file_info_selector(FileSelector("", True, True))
    # SeaweedFS shows an empty folder for a while. Only on HDFS is one a thing to delete.
    print(*sorted(each.path for each in found if each.is_file or url.startswith("hdfs:")), sep="\n")


if __name__ == "__main__":
    {"make": make, "list": show}[sys.argv[1]](sys.argv[2])
