import json
import os
import re
from pathlib import Path

import pytest
from conftest import CASES, call, deltacheck, home_of, python_of

OLD, NEW = "deltalake@1.5.0", "deltalake@1.6.0"
AMBIGUOUS = """CREATE TABLE t (k BIGINT, v BIGINT); INSERT INTO t VALUES (1, 0);
    MERGE INTO t USING (VALUES (1, 5), (1, 6)) AS s (k, v) ON t.k = s.k WHEN MATCHED THEN UPDATE SET *"""
MISCOUNTED = """CREATE TABLE t (k INT, p INT) PARTITIONED BY (p); INSERT INTO t VALUES (1, 1);
    DELETE FROM t WHERE p = 1"""


def exported(case, *options, status=0):
    if isinstance(case, str):
        Path("case.sql").write_text(case)
    case = case if isinstance(case, Path) else "case.sql"
    return deltacheck("export", case, "--out", "script.py", *options, status=status).stderr


def failure(python, script="script.py", **options):
    return call(python, script, status=1, **options).stderr.rsplit("\nAssertionError: ", 1)[1]


@pytest.mark.parametrize("name", ["values", "operations", "evolution"])
def test_a_script_passes_where_the_engine_is_right(name):
    exported(CASES / f"{name}.sql", "--as", "python", "--no-run")
    call(python_of(NEW), "script.py")


@pytest.mark.parametrize(("name", "words"), [("nan", "[]"), ("overwrites", "{'k': 1}"), ("images", "update_preimage")])
def test_a_script_fails_while_the_bug_is_there_and_export_has_seen_that(name, words):
    home_of(NEW)
    assert "The script: fails with AssertionError" in exported(CASES / f"{name}.sql", "--engine", NEW)
    assert words in failure(python_of(NEW))


@pytest.mark.parametrize(("case", "words"), [(AMBIGUOUS, "must be refused"), (MISCOUNTED, "'num_deleted_rows': 0")])
def test_a_script_passes_once_the_bug_is_fixed(case, words):
    home_of(OLD)
    exported(case, "--engine", OLD)
    assert words in failure(python_of(OLD))
    call(python_of(NEW), "script.py")


def test_a_script_holds_the_log_to_the_files_when_the_case_names_such_a_rule():
    case = "-- It breaks stats.bounds-hold\nCREATE TABLE t (k INT); INSERT INTO t VALUES (1), (2)"
    exported(case, "--as", "python", "--no-run")
    call(python_of(NEW), "script.py")
    script = Path("script.py")
    script.write_text(script.read_text().replace('add["stats"]', """add["stats"].replace('"k":1', '"k":2')"""))
    assert "1 is outside" in failure(python_of(NEW))


def test_a_spark_script_passes_and_sees_a_planted_fault():
    environment = {**os.environ, "DELTA_JARS": str(home_of("spark") / "jars/*")}
    exported(CASES / "nan.sql", "--as", "pyspark", "--no-run")
    right = Path("script.py").read_text()
    # One JVM for both: a new one takes longer than they do.
    Path("both.py").write_text(right + "print('It passes.')\n" + right.replace("WHERE x <= ", "WHERE x > "))
    done = call(python_of("spark"), "both.py", status=1, env=environment)
    assert "It passes." in done.stdout and "AssertionError: [{'k': 1, 'x': 1.0}]" in done.stderr


def test_a_dat_folder_reads_as_it_says_in_another_engine():
    Path("case.sql").write_text(
        "CREATE TABLE t (k INT, p STRING) PARTITIONED BY (p); INSERT INTO t VALUES (1, 'a b'), (2, NULL);"
        "DELETE FROM t WHERE k = 2"
    )
    deltacheck("export", "case.sql", "--as", "dat")
    reader = """if True:
        import deltalake, json, pathlib, pyarrow.parquet as pq
        for folder in sorted(pathlib.Path("case/expected").iterdir()):
            about = json.loads((folder / "table_version_metadata.json").read_text())
            table = deltalake.DeltaTable("case/delta", version=about["version"])
            assert table.protocol().min_reader_version == about["min_reader_version"]
            expected = pq.read_table(folder / "table_content").sort_by("k").to_pylist()
            assert table.to_pyarrow_table().sort_by("k").to_pylist() == expected
            print(folder.name, [row["k"] for row in expected])"""
    assert call(python_of(NEW), "-c", reader).stdout == "latest [1]\nv0 []\nv1 [1, 2]\n"
    assert json.loads(Path("case/test_case_info.json").read_text())["name"] == "case"
    assert "exists" in deltacheck("export", "case.sql", "--as", "dat", status=2).stderr


def test_a_bug_report_has_versions_results_the_rule_and_a_program_that_fails():
    home_of(NEW)
    report = deltacheck("export", CASES / "nan.sql", "--as", "report", "--engine", NEW).stdout
    for words in [
        "deltalake 1.6.0",
        "pyarrow 22",
        "| 2 | CAST('NaN' AS DOUBLE) |",
        "missing     2   NaN",
        "the rows that SQL gives",
    ]:
        assert words in report
    Path("script.py").write_text(re.search(r"```python\n(.*?)\n```", report, re.DOTALL)[1])
    assert "[]" in failure(python_of(NEW))


def test_bisect_names_the_release_that_fixed_a_bug():
    Path("case.sql").write_text(AMBIGUOUS)
    found = deltacheck("bisect", "case.sql", "--releases", "1.6.0,1.7.0,1.5.0").stdout
    assert "First passes again on 1.6.0, and fails on 1.5.0" in found and 'versions = ["<1.6.0"]' in found
    assert "name a release" in deltacheck("bisect", "case.sql", "--releases", "1.6.0", status=3).stderr
    report = deltacheck("export", "case.sql", "--as", "report", "--engine", OLD, "--bisect", "--releases", "1.6.0")
    assert "It fails on 1.5.0, and passes on 1.6.0." in report.stdout


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("DELETE FROM t WHERE k = 1 WITH FORM (codec = 'gzip')", "ZSTD"),
        ("UPDATE t SET v = 'a\\'s and b\\'s' WITH FORM (assignments = 'values')", "'v': 'a'"),
    ],
)
def test_a_script_makes_its_calls_in_their_forms(step, words):
    home_of(NEW)
    exported(f"CREATE TABLE t (k BIGINT, v STRING); INSERT INTO t VALUES (1, ''), (2, ''); {step}", "--engine", NEW)
    assert words in failure(python_of(NEW))
