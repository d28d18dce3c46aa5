"""The findings of specs/known/presto.toml, through Presto's local query runner."""

import uuid

import pytest
from by_hand import DATE, INT
from java_program import running


@pytest.fixture(scope="module", autouse=True)
def _start(tmp_path_factory):
    global ask, folder
    folder = tmp_path_factory.mktemp("presto")
    with running("presto", "PrestoQueries", folder) as ask:
        yield


def read(table, where="true"):
    # Presto puts a path in lower case.
    link = folder / uuid.uuid4().hex
    link.symlink_to(table.folder)
    return ask(sql=f'SELECT * FROM "$path$"."{link.name}" WHERE {where}')


def test_date_partition_filter(t):
    assert read(t.partitioned(DATE, "2024-02-29")) == [[1, "2024-02-29"]]
    assert read(t, "p = DATE '2024-02-29'") == []


def test_empty_dictionary(t):
    with pytest.raises(RuntimeError, match="cannot use empty ranges"):
        read(t.of(INT, None), "x IS NULL")
