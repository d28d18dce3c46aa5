"""Cases that the Python package gets right, and that an adapter once got wrong."""

from pathlib import Path

import pytest
from conftest import deltacheck, home_of

RELEASE = "deltalake@1.7.0"
CASES = {
    "a long chain of terms": f"CREATE TABLE t (a INT); SELECT * FROM t WHERE {' AND '.join(['a = 0'] * 60)}",
    "a writer that stays at an old schema": """
        CREATE TABLE t (a STRUCT<b INT>);
        INSERT INTO t VALUES (named_struct('b', 0));
        OPEN w;
        INSERT WITH SCHEMA EVOLUTION INTO t VALUES (named_struct('d', 0));
        w: VACUUM t FULL""",
}


@pytest.mark.parametrize("name", CASES)
def test_it_passes(name):
    home_of(RELEASE)
    Path("case.sql").write_text(CASES[name])
    assert "passes" in deltacheck("replay", "case.sql", "--engine", RELEASE, "--no-known").stdout
