"""Polars: `scan_delta`, and `sink_delta` to append."""

from typing import Any

import polars as pl
import pyarrow as pa
from deltacheck_adapter import Adapter, Json, Skip, serve
from deltacheck_adapter.arrow import arrow_type, read_rows
from deltacheck_adapter.frames import Builder, version_of

_READS = ["filtered-read", "time-travel", "timestamp-travel"]
_APPENDS = ["append", "timestamp-ntz", "nested-types", "change-data", "deletion-vectors"]
_REFUSES = [
    "columnMapping",
    "v2Checkpoint",
    "typeWidening",
    "typeWidening-preview",
    "vacuumProtocolCheck",
    "variantShredding",
]


def polars_type(delta: str) -> Any:
    return pl.from_arrow(pa.array([], arrow_type(delta))).dtype


class Expressions(Builder):
    def column(self, name: str) -> Any:
        return pl.col(name)

    def field(self, operand: Any, name: str) -> Any:
        return operand.struct.field(name)

    def values(self, values: list[Any], of: str) -> Any:
        return pl.Series(values, dtype=polars_type(of)).implode()

    def literal(self, value: Any, of: str) -> Any:
        return pl.lit(value, polars_type(of))

    def cast(self, operand: Any, own: str, to: str) -> Any:
        if own.startswith("decimal") and to.startswith("decimal"):
            # A cast rounds halves to even.
            operand = operand.round(polars_type(to).scale, mode="half_away_from_zero")
        elif own.startswith("decimal") and polars_type(to).is_integer():
            operand = operand.truncate()
        elif own == "string" and (to == "boolean" or polars_type(to).is_temporal()):
            raise Skip(f"Polars does not cast text to {to}")
        return operand.cast(polars_type(to))

    def remainder(self, left: Any, right: Any) -> Any:
        raise Skip("Polars' % has the sign of the divisor")

    def null_safe_equal(self, left: Any, right: Any) -> Any:
        return left.eq_missing(right)

    def is_not_null(self, operand: Any) -> Any:
        return operand.is_not_null()

    def between(self, operand: Any, low: Any, high: Any) -> Any:
        return operand.is_between(low, high)

    def coalesce(self, operands: list[Any]) -> Any:
        return pl.coalesce(operands)

    def when(self, condition: Any, then: Any, otherwise: Any) -> Any:
        return pl.when(condition).then(then).otherwise(otherwise)


class Polars(Adapter):
    def hello(self, request: Json) -> Json:
        return {
            "name": "polars",
            "version": pl.__version__,
            "capabilities": _READS + _APPENDS,
            "refuses": _REFUSES,
        }

    def read(self, request: Json) -> None:
        frame = pl.scan_delta(request["table"], version=version_of(request))
        if request["filter"]:
            frame = frame.filter(Expressions().build(request["filter"]["tree"]))
        frame.select(request["columns"] or pl.all()).collect().write_ipc_stream(request["into"])

    def append(self, request: Json) -> None:
        pl.LazyFrame(read_rows(request["rows"])).sink_delta(request["table"], mode="append")

    def classify(self, error: BaseException) -> str:
        refused = isinstance(error, NotImplementedError) or type(error).__name__ == "DeltaProtocolError"
        return "unsupported" if refused else "other"


serve(Polars)
