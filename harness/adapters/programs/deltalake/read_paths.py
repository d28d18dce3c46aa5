"""The package's two ways to read, which have different bugs."""

import functools
import operator
from typing import Any

import deltalake
import listings
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pyarrow.fs
import release
from as_values import terse_filters, tuple_filters
from deltacheck_adapter import Json, Skip
from deltacheck_adapter.arrow import arrow_type
from deltacheck_adapter.datafusion import identifier, sql
from deltacheck_adapter.frames import Builder
from deltalake import DeltaTable
from handles import moment
from options import given
from promises import expect

_PARALLEL = {"datafusion.execution.target_partitions": "4", "datafusion.execution.batch_size": "2"}


def read(table: DeltaTable, request: Json) -> pa.Table | None:
    """None where it gives no batch, and so no schema."""
    form = request["form"]
    if "answer" in form and not {field.name for field in table.schema().fields}.issuperset(request["columns"] or []):
        raise Skip("such an answer has no projection, in which the package could miss a column")
    match form.get("answer"):
        case "files":
            return listings.files(table, request)
        case "partitions":
            return listings.partitions(table, request)
        case "estimate":
            return pa.table({"_count": [table.count()]})
        case "deleted":
            masks = _whole(table.deletion_vectors())["selection_vector"].to_pylist()
            return pa.table({"_count": [sum(mask.count(False) for mask in masks)]})
        case "count":
            return _query(table, request, 'COUNT(*) AS "_count"')
        case "bounds":
            return _bounds(table, request)
    if request["read_path"] is not None or not release.HAS_DATAFUSION or form.get("via") == "pruned":
        return _with_pyarrow(table, request)
    if "limit" in form or form.get("via") in (None, "parallel"):
        return _query(table, request, ", ".join(map(identifier, request["columns"] or [])) or "*")
    columns, condition = request["columns"], sql(request["filter"])
    if form["via"] == "scan":
        return _in_order(_whole(table.scan(**given(columns=columns, predicate=condition))), columns)
    filters: Any = None
    if condition and form.get("filters") == "terse":
        filters = terse_filters(request["filter"]["tree"], table.schema().fields[0].name)
    elif condition and form["via"] == "tuples":
        filters = tuple_filters(request["filter"]["tree"], of_rows=True)
    return _materialised(table, form, columns=columns, filters=filters or condition, engine="datafusion")


def changes(table: DeltaTable, request: Json) -> pa.Table:
    arguments: Json = {}
    for theirs, ours in {"starting": "from", "ending": "to"}.items():
        # The default start is version 0.
        if request[ours] is not None and (ours, request[ours]) != ("from", 0):
            arguments[f"{theirs}_version"] = request[ours]
        if request[f"{ours}_time"] is not None:
            spelling = {"time": "zoned"} if request["form"].get("time") == "zoned" else {}
            arguments[f"{theirs}_timestamp"] = moment(request[f"{ours}_time"], spelling).isoformat()
    if request["form"].get("checks") == "relaxed":
        arguments["allow_out_of_range"] = True
    via = request["form"].get("via")
    if via == "columns":
        names = [field.name for field in table.schema().fields]
        arguments["columns"] = ["_commit_version", *reversed(names), "_change_type"]
    if via == "halves" and (names := _primitive_columns(table)):
        tests = [f"{identifier(names[0])} {test}" for test in ("IS NULL", "IS NOT NULL")]
        return pa.concat_tables(_whole(table.load_cdf(**arguments, predicate=test)) for test in tests)
    rows = _whole(table.load_cdf(**arguments))
    if via == "columns":
        expect("whether the feed has a column that was not asked for", "_commit_timestamp" in rows.column_names, False)
    return rows


def _in_order(rows: pa.Table, columns: list[str] | None) -> pa.Table:
    """deltacheck takes columns in any order, but the package promises that of the projection."""
    if columns and sorted(columns) == sorted(rows.column_names):
        expect("the order of the columns", rows.column_names, columns)
    return rows


def _whole(stream: Any) -> pa.Table:
    return pa.RecordBatchReader.from_stream(stream).read_all()


def _primitive_columns(table: DeltaTable) -> list[str]:
    return [field.name for field in release.arrow_schema(table.schema()) if not pa.types.is_nested(field.type)]


def _query(table: DeltaTable, request: Json, selected: str) -> pa.Table | None:
    form = request["form"]
    where = f" WHERE {sql(request['filter'])}" if request["filter"] else ""
    limit = f" LIMIT {int(form['limit'])}" if "limit" in form and "answer" not in form else ""
    session = deltalake.QueryBuilder(_PARALLEL) if form.get("via") == "parallel" else deltalake.QueryBuilder()
    result = session.register("t", table).execute(f"SELECT {selected} FROM t{where}{limit}")
    if hasattr(result, "__arrow_c_stream__"):
        return _whole(result)
    batches = result.fetchall()
    return pa.Table.from_batches(batches) if batches else None


def _bounds(table: DeltaTable, request: Json) -> pa.Table | None:
    """A row of minima, and one of maxima."""
    names = [name for name in _primitive_columns(table) if name in (request["columns"] or [name])]
    if not names:
        raise Skip("no column has an order")
    calls = [f"{function}({identifier(name)})" for function in ("MIN", "MAX") for name in names]
    row = _query(table, request, ", ".join(f'{call} AS "{index}"' for index, call in enumerate(calls)))
    if row is None:
        return None
    return pa.concat_tables(pa.table(half, names) for half in (row.columns[: len(names)], row.columns[len(names) :]))


def _materialised(table: DeltaTable, form: Json, **arguments: Any) -> pa.Table:
    arguments = given(**arguments)
    if form["via"] != "pandas":
        return _in_order(table.to_pyarrow_table(**arguments), arguments.get("columns"))
    import pandas  # It is slow to import, and seldom needed.

    # Only these types tell NULL from NaN.
    frame = table.to_pandas(**arguments, types_mapper=pandas.ArrowDtype)
    expect(
        "whether the frame has the mapped types", all(isinstance(own, pandas.ArrowDtype) for own in frame.dtypes), True
    )
    return _in_order(pa.table({name: pa.array(frame[name]) for name in frame}), arguments.get("columns"))


def _with_pyarrow(table: DeltaTable, request: Json) -> pa.Table:
    form, columns, tree = request["form"], request["columns"], request["filter"] and request["filter"]["tree"]
    via, more = form.get("via"), dict[str, Any]()
    if form.get("filesystem") == "local":
        more["filesystem"] = pyarrow.fs.SubTreeFileSystem(request["table"], pyarrow.fs.LocalFileSystem())
    tuples = (tree and via and tuple_filters(tree)) or []
    terms = [term for terms in tuples for term in terms]
    # A filter on partition columns selects files exactly, so that no row is left to filter.
    if partitions := listings.partition_terms(table, tuples):
        if via == "pruned":
            is_deprecated = form.get("filters") == "deprecated"
            more |= (
                {"partitions": partitions} if is_deprecated else listings.pruning(table.to_pyarrow_dataset, partitions)
            )
            return table.to_pyarrow_dataset(**more).to_table(columns=columns)
        if via in ("table", "pandas"):
            return _materialised(table, form, partitions=partitions, columns=columns, **more)
    # pyarrow's `not in` keeps NULL, and it takes a dot in a name for a path.
    if via == "tuples" and tuples and all(op != "not in" and "." not in column for column, op, _ in terms):
        return table.to_pyarrow_table(columns=columns, filters=tuples, **more)
    condition = tree and _Compute().build(tree)
    if via in ("table", "pandas") and (condition is None or release.VERSION >= (1, 0)):
        return _materialised(table, form, columns=columns, filters=condition, **more)
    if via == "large":
        more["as_large_types"] = True
    if via == "options":
        more["schema"] = release.arrow_schema(table.schema())
        more["parquet_read_options"] = pyarrow.dataset.ParquetReadOptions(coerce_int96_timestamp_unit="us")
    return table.to_pyarrow_dataset(**more).to_table(columns=columns, filter=condition)


class _Compute(Builder):
    def column(self, name: str) -> Any:
        # As a tuple, so that a dot in the name is no path.
        return pc.field((name,))

    def field(self, operand: Any, name: str) -> Any:
        return pc.struct_field(operand, [name])

    def literal(self, value: Any, of: str) -> Any:
        return pc.scalar(pa.scalar(value, arrow_type(of)))

    def cast(self, operand: Any, own: str, to: str) -> Any:
        # Other casts of pyarrow's round or refuse where SQL's cut.
        if not _widens(arrow_type(own), arrow_type(to)):
            raise Skip("pyarrow has no cast with SQL's meaning")
        return operand.cast(arrow_type(to))

    def null_safe_equal(self, left: Any, right: Any) -> Any:
        return pc.coalesce(left == right, left.is_null() & right.is_null())

    def is_not_null(self, operand: Any) -> Any:
        return operand.is_valid()

    def between(self, operand: Any, low: Any, high: Any) -> Any:
        return (operand >= low) & (operand <= high)

    def coalesce(self, operands: list[Any]) -> Any:
        return pc.coalesce(*operands)

    def when(self, condition: Any, then: Any, otherwise: Any) -> Any:
        return pc.if_else(pc.coalesce(condition, False), then, otherwise)

    def _build(self, node: Json) -> Any:
        if node["op"] == "%" or (node["op"] in ("+", "-", "*") and node["type"].startswith("decimal")):
            raise Skip("pyarrow has no such arithmetic")
        if node["op"] == "negate":
            return pc.negate_checked(self.build(node["args"][0], node["type"]))
        return super()._build(node)

    def _is_in(self, operands: list[Any], items: list[Json]) -> Any:
        # `isin` is no IN: it is false for NULL, and holds NaN equal to itself.
        return functools.reduce(operator.or_, (operands[0] == other for other in operands[1:]))


def _widens(own: pa.DataType, to: pa.DataType) -> bool:
    if pa.types.is_null(own) or (pa.types.is_date(own) and pa.types.is_timestamp(to)):
        return True
    if pa.types.is_decimal(own) and pa.types.is_decimal(to):
        return bool(own.scale <= to.scale and own.precision - own.scale <= to.precision - to.scale)
    if pa.types.is_integer(own) and pa.types.is_decimal(to):
        return bool(to.precision - to.scale >= 19)
    is_number = pa.types.is_integer(own) or pa.types.is_floating(own)
    is_wider = pa.types.is_float64(to) or (pa.types.is_integer(own) and pa.types.is_integer(to))
    return bool(is_number and is_wider and own.bit_width < to.bit_width)
