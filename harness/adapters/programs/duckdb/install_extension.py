"""Installs the delta extension into a folder: from DuckDB's repository, or the file in DELTACHECK_DUCKDB_EXTENSION."""

import os
import sys

import duckdb

source = os.environ.get("DELTACHECK_DUCKDB_EXTENSION") or "delta"
try:
    duckdb.connect(config={"extension_directory": sys.argv[1]}).install_extension(source)
except duckdb.Error as error:
    sys.exit(f"{error}\nWithout the internet, set DELTACHECK_DUCKDB_EXTENSION to a delta.duckdb_extension file.")
