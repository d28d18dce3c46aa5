"""The messages that any engine with a PySpark session answers in the same way."""

import datetime
from typing import Any

import pyarrow as pa
from pyspark.sql.types import StructType

from . import spark_sql as sql
from .arrow import read_rows, write_rows
from .loop import Adapter, Json

_METRICS = {
    "num_inserted_rows": "rows_inserted",
    "num_updated_rows": "rows_updated",
    "num_deleted_rows": "rows_deleted",
}


def timestamp(milliseconds: int) -> str:
    time = datetime.datetime(1970, 1, 1) + datetime.timedelta(milliseconds=milliseconds)
    return time.isoformat(" ", "milliseconds")


def table_properties(request: Json) -> dict[str, str]:
    """Those of a `create`, and the switch without which no column may have a default."""
    has_default = any(column["default"] for column in request["columns"])
    return {**request["properties"], **({"delta.feature.allowColumnDefaults": "supported"} if has_default else {})}


class SessionAdapter(Adapter):
    """Rows go through the DataFrame writer, which takes one batch by name. All else is SQL."""

    spark: Any

    def table(self, request: Json) -> str:
        return f"delta.{sql.name(request['table'])}"

    def run(self, statement: str) -> list[Any]:
        return list(self.spark.sql(statement).collect())

    def frame(self, rows: Json) -> Any:
        table = read_rows(rows)
        schema = StructType.fromJson({"fields": [{**column, "metadata": {}} for column in rows["columns"]]})
        if table.num_rows:
            return self.spark.createDataFrame(table, schema)
        # PySpark cannot convert a table of no rows.
        blank = pa.table([pa.nulls(1, field.type) for field in table.schema], names=table.column_names)
        return self.spark.createDataFrame(blank, schema).limit(0)

    def load(self, request: Json) -> Any:
        """The whole table, as a `read` asks for it."""
        reader = self.spark.read.format("delta")
        if request["version"] is not None:
            reader = reader.option("versionAsOf", request["version"])
        if request["time"] is not None:
            reader = reader.option("timestampAsOf", timestamp(request["time"]))
        return reader.load(request["table"])

    def scan(self, frame: Any, request: Json) -> Any:
        """Answers a `read`, and gives the frame that it ran."""
        if request["filter"]:
            frame = frame.where(sql.condition(request["filter"]))
        if request["columns"]:
            frame = frame.selectExpr(*map(sql.name, request["columns"]))
        self.answer(request, frame)
        return frame

    def answer(self, request: Json, frame: Any) -> None:
        write_rows(request, frame.toArrow())

    def writer(self, request: Json) -> Any:
        return self.frame(request["rows"]).write.format("delta")

    def save(self, request: Json, mode: str, **options: str) -> None:
        if request["schema_mode"]:
            options[f"{request['schema_mode']}Schema"] = "true"
        if transaction := request["transaction"]:
            options.update(txnAppId=transaction["app_id"], txnVersion=str(transaction["version"]))
        self.finish(self.writer(request).mode(mode).options(**options), request)

    def finish(self, writer: Any, request: Json) -> None:
        writer.save(request["table"])

    def append(self, request: Json) -> None:
        self.save(request, "append")

    def overwrite(self, request: Json) -> None:
        self.save(request, "overwrite")

    def replace_where(self, request: Json) -> None:
        self.save(request, "overwrite", replaceWhere=sql.condition(request["filter"]))

    def delete(self, request: Json) -> Json:
        return _counts(self.run(f"DELETE FROM {self.table(request)}{sql.where(request['filter'])}"), "rows_deleted")

    def update(self, request: Json) -> Json:
        changes = sql.assignments(request["assignments"])
        result = self.run(f"UPDATE {self.table(request)} SET {changes}{sql.where(request['filter'])}")
        return _counts(result, "rows_updated")

    def merge(self, request: Json) -> Json:
        self.frame(request["source"]).createOrReplaceTempView("source")
        merge = "MERGE WITH SCHEMA EVOLUTION" if request["schema_mode"] else "MERGE"
        on, clauses = sql.condition(request["on"]), " ".join(map(sql.merge_clause, request["clauses"]))
        return _counts(self.run(f"{merge} INTO {self.table(request)} AS t USING source AS s ON {on} {clauses}"))

    def alter(self, request: Json, change: str) -> None:
        self.run(f"ALTER TABLE {self.table(request)} {change}")

    def add_columns(self, request: Json) -> None:
        self.alter(request, f"ADD COLUMNS ({', '.join(map(sql.column, request['columns']))})")

    def rename_column(self, request: Json) -> None:
        self.alter(request, f"RENAME COLUMN {sql.path(request['column'])} TO {sql.name(request['name'])}")

    def drop_column(self, request: Json) -> None:
        self.alter(request, f"DROP COLUMN {sql.path(request['column'])}")

    def move_column(self, request: Json) -> None:
        place = "FIRST" if request["after"] is None else f"AFTER {sql.name(request['after'])}"
        self.alter(request, f"ALTER COLUMN {sql.path(request['column'])} {place}")

    def widen_column(self, request: Json) -> None:
        self.alter(request, f"ALTER COLUMN {sql.path(request['column'])} TYPE {sql.data_type(request['type'])}")

    def drop_not_null(self, request: Json) -> None:
        self.alter(request, f"ALTER COLUMN {sql.path(request['column'])} DROP NOT NULL")

    def alter_field(self, request: Json) -> None:
        parent, change = request["parent"], {**request, **request["change"]}
        if "columns" in change:
            change["columns"] = [{**field, "name": [*parent, field["name"]]} for field in change["columns"]]
        else:
            change["column"] = [*parent, change["column"]]
        getattr(self, change["op"].replace("-", "_"))(change)

    def set_default(self, request: Json) -> None:
        change = f"SET DEFAULT {request['default']['sql']}" if request["default"] else "DROP DEFAULT"
        self.alter(request, f"ALTER COLUMN {sql.name(request['column'])} {change}")

    def add_constraint(self, request: Json) -> None:
        self.alter(request, f"ADD CONSTRAINT {sql.name(request['name'])} CHECK ({sql.condition(request['check'])})")

    def drop_constraint(self, request: Json) -> None:
        self.alter(request, f"DROP CONSTRAINT {sql.name(request['name'])}")

    def set_properties(self, request: Json) -> None:
        self.alter(request, f"SET TBLPROPERTIES {sql.properties(request['properties'])}")

    def unset_properties(self, request: Json) -> None:
        self.alter(request, f"UNSET TBLPROPERTIES ({', '.join(map(sql.string, request['keys']))})")

    def cluster_by(self, request: Json) -> None:
        self.alter(
            request, f"CLUSTER BY ({sql.names(request['cluster_by'])})" if request["cluster_by"] else "CLUSTER BY NONE"
        )


def _counts(result: list[Any], affected: str | None = None) -> Json:
    """The counts in a statement's result. `affected` names the one that it calls its affected rows."""
    fields = {**_METRICS, "num_affected_rows": affected} if affected else _METRICS
    counts = result[0].asDict() if result else {}
    # -1 stands for a count that was not taken.
    return {ours: counts[theirs] for theirs, ours in fields.items() if counts.get(theirs) not in (None, -1)}
