"""Daft: `read_deltalake`, and `write_deltalake` to append."""

import logging
from typing import Any

import daft
from deltacheck_adapter import Adapter, Json, serve
from deltacheck_adapter.arrow import arrow_type, read_rows, write_rows
from deltacheck_adapter.frames import Builder, version_of

_READS = ["filtered-read", "time-travel", "timestamp-travel"]
_APPENDS = ["append", "timestamp-ntz", "nested-types"]


def daft_type(delta: str) -> Any:
    return daft.DataType.from_arrow_type(arrow_type(delta))


class Expressions(Builder):
    def column(self, name: str) -> Any:
        return daft.col(name)

    def field(self, operand: Any, name: str) -> Any:
        return operand[name]

    def values(self, values: list[Any], of: str) -> Any:
        return [self.literal(value, of) for value in values]

    def literal(self, value: Any, of: str) -> Any:
        # As its users write it, unless Python's value does not tell the type.
        plain = value is not None and not of.startswith(("float", "decimal"))
        return daft.lit(value) if plain else daft.lit(value).cast(daft_type(of))

    def cast(self, operand: Any, own: str, to: str) -> Any:
        return operand.cast(daft_type(to))

    def negate(self, operand: Any) -> Any:
        return operand.negate()

    def null_safe_equal(self, left: Any, right: Any) -> Any:
        return left.eq_null_safe(right)

    def is_not_null(self, operand: Any) -> Any:
        return operand.not_null()

    def between(self, operand: Any, low: Any, high: Any) -> Any:
        return operand.between(low, high)

    def coalesce(self, operands: list[Any]) -> Any:
        return daft.functions.coalesce(*operands)

    def when(self, condition: Any, then: Any, otherwise: Any) -> Any:
        return daft.functions.when(condition, then).otherwise(otherwise)


class Daft(Adapter):
    def hello(self, request: Json) -> Json:
        # It warns of every read of a partitioned table without a filter.
        logging.getLogger("daft.io.delta_lake").setLevel(logging.ERROR)
        return {
            "name": "daft",
            "version": daft.__version__,
            "capabilities": _READS + _APPENDS,
            "float_order": {"nan_unordered": False, "signed_zeros": True},
            "refuses": ["deletionVectors"],
        }

    def read(self, request: Json) -> None:
        frame = daft.read_deltalake(request["table"], version=version_of(request))
        if request["filter"]:
            frame = frame.where(Expressions().build(request["filter"]["tree"]))
        if request["columns"]:
            frame = frame.select(*request["columns"])
        write_rows(request, frame.to_arrow())

    def append(self, request: Json) -> None:
        daft.from_arrow(read_rows(request["rows"])).write_deltalake(request["table"], mode="append")

    def classify(self, error: BaseException) -> str:
        if "panicked" in str(error):
            return "panic"
        return "unsupported" if isinstance(error, NotImplementedError) else "other"


serve(Daft)
