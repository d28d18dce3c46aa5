"""The same as test_known.py, through deltalake 1.6.0, for the findings that 1.7 no longer has."""

import datetime
import json
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, QueryBuilder, TableFeatures, WriterProperties, write_deltalake
from deltalake.exceptions import DeltaError
from deltalake.fs import DeltaStorageHandler
from deltalake.transaction import AddAction
from test_known import table_of


def statistics(path):
    actions = map(json.loads, (path / "_delta_log" / f"{0:020}.json").read_text().splitlines())
    return json.loads(next(each["add"]["stats"] for each in actions if "add" in each), parse_float=Decimal)


def merge(table, source, on):
    return table.merge(source, on, source_alias="s", target_alias="t")


@pytest.mark.parametrize("predicate", ["x = CAST('0.0' AS DECIMAL(1, 1))", "x IN (0)"])
def test_dml_compares_unlike_types(tmp_path, predicate):
    with pytest.raises(DeltaError, match="Invalid comparison operation"):
        table_of(tmp_path, [0], of=pa.int32()).delete(predicate)


def test_filter_on_column_without_bounds(tmp_path):
    table = table_of(tmp_path, [False])
    with pytest.raises(DeltaError, match="No such field: minValues"):
        table.update({"x": "false"}, predicate="x")
    with pytest.raises(Exception, match="No such field: minValues"):
        QueryBuilder().register("t", table).execute("SELECT * FROM t WHERE x").read_all()

    write_deltalake(tmp_path / "wide", pa.table({"x": [b"a"]} | {f"c{place}": [0] for place in range(33)}))
    query = QueryBuilder().register("t", DeltaTable(tmp_path / "wide"))
    for column, value in [("x", "X'61'"), ("c32", "0")]:
        with pytest.raises(Exception, match=f"Kernel error: Schema error: No such field: {column}"):
            query.execute(f"SELECT * FROM t WHERE c0 = 0 AND {column} = {value}").read_all()


def test_delete_takes_null_for_true(tmp_path):
    table = table_of(tmp_path, [0])
    table.delete("x = NULL")
    assert table.to_pyarrow_table().num_rows == 0


def test_constraint_misreads_decimal_literal(tmp_path):
    table = DeltaTable.create(tmp_path, pa.schema({"x": pa.decimal128(5, 5)}))
    with pytest.raises(ValueError, match="1.00000 is too large to store"):
        table.alter.add_constraint({"k": "x = CAST('0.00001' AS DECIMAL(5, 5))"})


def test_replace_where_folds_its_column_away(tmp_path):
    table = DeltaTable.create(tmp_path, pa.schema([pa.field("x", pa.int64(), nullable=False)]))
    for predicate in ["x IS NOT NULL", "0 * 0 = CAST('0' AS DECIMAL(2, 2)) OR x = 0"]:
        with pytest.raises(DeltaError, match="unknown column"):
            write_deltalake(table, pa.table({"x": [0]}), mode="overwrite", predicate=predicate)


def test_date_meets_timestamp_overflows(tmp_path):
    query = QueryBuilder().register("t", table_of(tmp_path, [datetime.date(2024, 1, 1)]))
    with pytest.raises(DeltaError, match="Arithmetic overflow"):
        query.execute("SELECT * FROM t WHERE x = arrow_cast('0001-01-01', 'Timestamp(Microsecond, None)')").read_all()


def test_merge_repeats_a_matched_row(tmp_path):
    table = table_of(tmp_path, [0, 1])
    merge(table, pa.table({"x": [0, 0]}), "t.x = 0").when_not_matched_by_source_delete().execute()
    assert table.to_pyarrow_table()["x"].to_pylist() == [0, 0]


def test_decimal_bounds_pass_through_a_double(tmp_path):
    table_of(tmp_path, [Decimal("92233720368547.75")], of=pa.decimal128(20, 2))
    assert statistics(tmp_path)["minValues"]["x"] > Decimal("92233720368547.75")

    table_of(tmp_path / "tiny", [Decimal("1e-38")], of=pa.decimal128(38, 38))
    assert statistics(tmp_path / "tiny")["maxValues"]["x"] < Decimal("1e-38")


def test_timestamp_bounds_not_cut(tmp_path):
    table_of(tmp_path, [946684800999999], of=pa.timestamp("us", "UTC"))
    assert ".999999" in statistics(tmp_path)["minValues"]["x"]


def test_read_tests_struct_for_null(tmp_path):
    query = QueryBuilder().register("t", table_of(tmp_path, [{"a": 0}]))
    with pytest.raises(Exception, match="unknown column"):
        query.execute("SELECT * FROM t WHERE x IS NULL").read_all()


def test_required_field_unreadable(tmp_path):
    DeltaTable.create(tmp_path, pa.schema({"x": pa.struct([pa.field("a", pa.int64(), nullable=False)])}))
    with pytest.raises(Exception, match="Cannot cast nullable struct field"):
        QueryBuilder().register("t", table_of(tmp_path, [{"a": 0}])).execute("SELECT * FROM t").read_all()


@pytest.mark.parametrize("array", [[], [None]])
def test_empty_array_counted_as_null(tmp_path, array):
    table_of(tmp_path, [array], of=pa.list_(pa.field("element", pa.int64())))
    assert statistics(tmp_path)["nullCount"]["x"] == 1


def test_count_includes_deleted_rows(tmp_path):
    table_of(tmp_path, [0, 1], configuration={"delta.enableDeletionVectors": "true"})
    commit = tmp_path / "_delta_log" / f"{0:020}.json"
    vector = {"storageType": "u", "pathOrInlineDv": "0" * 20, "offset": 1, "sizeInBytes": 34, "cardinality": 1}
    commit.write_text(commit.read_text().replace('"add":{', f'"add":{{"deletionVector":{json.dumps(vector)},'))
    assert DeltaTable(tmp_path).count() == 2


def test_delete_ignores_writer_properties(tmp_path):
    table = table_of(tmp_path, [0, 1])
    table.delete("x = 0", writer_properties=WriterProperties(compression="GZIP"))
    [file] = table.file_uris()
    assert pq.ParquetFile(file).metadata.row_group(0).column(0).compression == "ZSTD"


def test_z_order_forgets_unfiltered_partitions(tmp_path):
    write_deltalake(tmp_path, pa.table({"x": [0], "p": ["a"], "q": [0]}), partition_by=["p", "q"])
    DeltaTable(tmp_path).optimize.z_order(["x"], partition_filters=[("p", "=", "a")])
    assert DeltaTable(tmp_path).to_pyarrow_table()["q"].to_pylist() == [None]


def test_new_values_end_at_a_quote(tmp_path):
    table = table_of(tmp_path, ["a"])
    table.update(new_values={"x": "It's so, isn't it"})
    assert table.to_pyarrow_table()["x"].to_pylist() == ["It"]


def test_optimize_optional_field(tmp_path):
    required = pa.struct([pa.field("a", pa.int64(), nullable=False)])
    table = DeltaTable.create(tmp_path, pa.schema([("x", required)]))
    for name in ("one.parquet", "two.parquet"):
        pq.write_table(pa.table({"x": [{"a": 0}]}), tmp_path / name)
        action = AddAction(name, (tmp_path / name).stat().st_size, {}, 0, True, '{"numRecords": 1}')
        DeltaTable(tmp_path).create_write_transaction([action], "append", table.schema())
    with pytest.raises(DeltaError, match="Cannot cast nullable struct field"):
        DeltaTable(tmp_path).optimize.compact()


def test_merge_needs_source_alias(tmp_path):
    merger = table_of(tmp_path, [0]).merge(pa.table({"id": [0]}), "t.x = id", target_alias="t")
    with pytest.raises(DeltaError, match="Predicate references unknown column"):
        merger.when_matched_delete().execute()


def test_file_system_cannot_copy(tmp_path):
    (tmp_path / "one").touch()
    with pytest.raises(TypeError, match="unexpected keyword argument"):
        DeltaStorageHandler(str(tmp_path)).copy_file("one", "two")


def test_log_compaction_brings_deleted_rows_back(tmp_path):
    table_of(tmp_path, [1], configuration={"delta.deletedFileRetentionDuration": "interval 0 seconds"}).delete()
    table_of(tmp_path, [2], [3]).compact_logs(1, 3)
    DeltaTable(tmp_path).create_checkpoint()
    assert 1 in DeltaTable(tmp_path).to_pyarrow_table()["x"].to_pylist()


def test_add_feature_drops_legacy_features(tmp_path):
    table = table_of(tmp_path, [0], configuration={"delta.enableChangeDataFeed": "true"})
    table.alter.add_feature(TableFeatures.AppendOnly, allow_protocol_versions_increase=True)
    assert "changeDataFeed" not in DeltaTable(tmp_path).protocol().writer_features
