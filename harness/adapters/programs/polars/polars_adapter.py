"""Polars: `scan_delta`, and `sink_delta` to write."""

from typing import Any

import polars as pl
import pyarrow as pa
from deltacheck_adapter import Adapter, Json, Skip, serve
from deltacheck_adapter.arrow import arrow_type, read_rows
from deltacheck_adapter.datafusion import assignments, sql
from deltacheck_adapter.frames import Builder, version_of
from deltacheck_adapter.stores import CLOUDS
from deltalake import CommitProperties, DeltaTable, Transaction

_READS = ["filtered-read", "time-travel", "timestamp-travel"]
_WRITES = [
    "append", "overwrite", "replace-where", "merge", "merge-by-source", "transactions", "schema-evolution",
    "merge-schema-evolution", "schema-replacement", "timestamp-ntz", "nested-types", "any-name", "change-data",
    "deletion-vectors", "write-serializable", "check-constraints", "invariants", "generated-columns",
]  # fmt: skip
_LIMITS = [{"cannot": "add a constraint", "when": {"step": ["add-constraint"]}}]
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


def _given(**options: Any) -> Json:
    return {name: value for name, value in options.items() if value is not None}


def _sink(request: Json, rows: str, **options: Any) -> Any:
    return pl.LazyFrame(read_rows(request[rows])).sink_delta(request["table"], credential_provider=None, **options)


def _commit(request: Json) -> Any:
    own = request["transaction"]
    return own and CommitProperties(app_transactions=[Transaction(own["app_id"], own["version"])])


def _is_repeated(request: Json) -> bool:
    """A write records its transaction, and leaves it to its caller to skip one that is repeated."""
    own = request["transaction"]
    done = own and DeltaTable(request["table"]).transaction_version(own["app_id"])
    return done is not None and bool(done >= own["version"])


class Polars(Adapter):
    def hello(self, request: Json) -> Json:
        return {
            "name": "polars",
            "version": pl.__version__,
            "capabilities": _READS + _WRITES,
            "limits": {"steps": _LIMITS},
            "refuses": _REFUSES,
            "stores": CLOUDS,
        }

    def read(self, request: Json) -> None:
        # With no provider, credentials come from the environment alone.
        frame = pl.scan_delta(request["table"], version=version_of(request), credential_provider=None)
        if request["filter"]:
            frame = frame.filter(Expressions().build(request["filter"]["tree"]))
        frame.select(request["columns"] or pl.all()).collect().write_ipc_stream(request["into"])

    def append(self, request: Json) -> None:
        if _is_repeated(request):
            return
        # With any of these Polars hands the rows to the `deltalake` package, and with none it writes the files itself.
        options = _given(
            schema_mode=request["schema_mode"], predicate=sql(request.get("filter")), commit_properties=_commit(request)
        )
        mode = "append" if request["op"] == "append" else "overwrite"
        _sink(request, "rows", mode=mode, delta_write_options=options)

    overwrite = replace_where = append

    def merge(self, request: Json) -> None:
        if _is_repeated(request):
            return
        options = {"predicate": sql(request["on"]), "source_alias": "s", "target_alias": "t"}
        options |= _given(merge_schema=request["schema_mode"] == "merge" or None, commit_properties=_commit(request))
        merger = _sink(request, "source", mode="merge", delta_merge_options=options)
        for clause in request["clauses"]:
            verb = "delete" if clause["then"] == "delete" else "insert" if clause["when"] == "not-matched" else "update"
            method = f"when_{clause['when'].replace('-', '_')}_{verb}{'_all' * (clause['then'] == 'set-all')}"
            updates = [assignments(clause["assignments"])] if clause["then"] == "set" else []
            merger = getattr(merger, method)(*updates, predicate=sql(clause["condition"]))
        merger.execute()

    def classify(self, error: BaseException) -> str:
        refused = isinstance(error, NotImplementedError) or type(error).__name__ == "DeltaProtocolError"
        return "unsupported" if refused else "other"


serve(Polars)
