"""Polars: `scan_delta`, and `sink_delta` to append."""

from typing import Any

import polars as pl
import pyarrow as pa
from deltacheck_adapter import Adapter, Json, serve
from deltacheck_adapter.arrow import arrow_type, read_rows
from deltacheck_adapter.frames import Builder, version_of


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
        return operand.cast(polars_type(to))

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
            "capabilities": ["append", "time-travel", "filtered-read", "timestamp-ntz"],
            "refuses": ["columnMapping", "v2Checkpoint", "typeWidening", "typeWidening-preview", "vacuumProtocolCheck"],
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
