"""The package's two ways to read, which have different bugs."""

import functools
import operator
from typing import Any

import deltalake
import pyarrow as pa
import pyarrow.compute as pc
from datafusion_sql import identifier, sql
from deltacheck_adapter import Json, Skip
from deltacheck_adapter.arrow import arrow_type
from deltacheck_adapter.frames import Builder


def with_datafusion(table: deltalake.DeltaTable, request: Json) -> pa.Table | None:
    """None where it gives no batch, and so no schema."""
    columns = ", ".join(map(identifier, request["columns"])) if request["columns"] else "*"
    where = f" WHERE {sql(request['filter'])}" if request["filter"] else ""
    result = deltalake.QueryBuilder().register("t", table).execute(f"SELECT {columns} FROM t{where}")
    if hasattr(result, "__arrow_c_stream__"):
        return pa.RecordBatchReader.from_stream(result).read_all()
    batches = result.fetchall()
    return pa.Table.from_batches(batches) if batches else None


def with_pyarrow(table: deltalake.DeltaTable, request: Json) -> pa.Table:
    condition = request["filter"] and _Compute().build(request["filter"]["tree"])
    return table.to_pyarrow_dataset().to_table(columns=request["columns"], filter=condition)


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
