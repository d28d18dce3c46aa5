"""Daft: `read_deltalake`, and `write_deltalake` to write."""

import logging
from typing import Any

import daft
from deltacheck_adapter import Adapter, Json, serve
from deltacheck_adapter.arrow import arrow_type, read_rows, write_rows
from deltacheck_adapter.frames import Builder, version_of
from deltacheck_adapter.stores import s3_settings

_READS = ["filtered-read", "time-travel", "timestamp-travel"]
_WRITES = [
    "append",
    "overwrite",
    "schema-replacement",
    "timestamp-ntz",
    "nested-types",
    "any-name",
    "change-data",
    "write-serializable",
]
_OTHER_ROWS = "write rows of another schema than the table's"
_LIMITS = [
    (_OTHER_ROWS, ["append|overwrite", "!replace-schema", "other-columns|refusal:fields-reordered"], []),
    (_OTHER_ROWS, ["append|overwrite", "!replace-schema"], ["given:other-type"]),
    ("write a BINARY partition column", ["append|overwrite"], ["partition", "type:binary"]),
]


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


def s3_access() -> Any:
    s3 = s3_settings()
    is_secure = not (s3.endpoint or "").startswith("http:")
    keys = {"key_id": s3.key, "access_key": s3.secret, "session_token": s3.token}
    return daft.io.IOConfig(daft.io.S3Config(s3.region, s3.endpoint, use_ssl=is_secure, **keys))


class Daft(Adapter):
    def hello(self, request: Json) -> Json:
        # It warns of every read of a partitioned table without a filter.
        logging.getLogger("daft.io.delta_lake").setLevel(logging.ERROR)
        self.access = s3_access() if request.get("store") else None
        return {
            "name": "daft",
            "version": daft.__version__,
            "capabilities": _READS + _WRITES,
            "limits": {
                "steps": [{"cannot": what, "when": {"step": step, "column": column}} for what, step, column in _LIMITS]
            },
            "float_order": {"nan_unordered": False, "signed_zeros": True},
            "refuses": ["deletionVectors"],
            "stores": ["s3"],
        }

    def read(self, request: Json) -> None:
        frame = daft.read_deltalake(request["table"], version=version_of(request), io_config=self.access)
        if request["filter"]:
            frame = frame.where(Expressions().build(request["filter"]["tree"]))
        if request["columns"]:
            frame = frame.select(*request["columns"])
        write_rows(request, frame.to_arrow())

    def append(self, request: Json) -> None:
        frame = daft.from_arrow(read_rows(request["rows"]))
        frame.write_deltalake(
            request["table"], mode=request["op"], schema_mode=request["schema_mode"], io_config=self.access
        )

    overwrite = append

    def classify(self, error: BaseException) -> str:
        if "panicked" in str(error):
            return "panic"
        return "unsupported" if isinstance(error, NotImplementedError) else "other"


serve(Daft)
