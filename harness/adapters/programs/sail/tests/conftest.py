"""A Sail server, and a table on it. Each test shows a finding of specs/known/sail.toml through PySpark alone, and
asserts the wrong behaviour."""

import json

import pytest
from pysail.spark import SparkConnectServer
from pyspark.sql import SparkSession


@pytest.fixture(scope="session")
def spark():
    server = SparkConnectServer("127.0.0.1", 0)
    server.start()
    session = SparkSession.builder.remote(f"sc://127.0.0.1:{server.listening_address[1]}").getOrCreate()
    yield session
    session.stop()
    server.stop()


class Table:
    def __init__(self, spark, path):
        self.spark, self.path = spark, path

    def create(self, columns, *batches, rest=""):
        """Each call makes a table of its own."""
        self.path = self.path.with_name(f"{self.path.name}t")
        self.spark.sql("DROP TABLE IF EXISTS t")
        self.spark.sql(f"CREATE TABLE t ({columns}) USING delta {rest} LOCATION '{self.path}'")
        for rows in batches:
            self.sql(f"INSERT INTO t VALUES {rows}")

    def sql(self, statement):
        """`@` is the table by its path."""
        return [tuple(row) for row in self.spark.sql(statement.replace("@", f"delta.`{self.path}`")).collect()]

    def write(self, select, mode="append", **options):
        self.spark.sql(f"SELECT {select}").write.format("delta").mode(mode).options(**options).save(str(self.path))

    def append(self, rows, columns, **options):
        self.spark.createDataFrame(rows, columns).write.format("delta").mode("append").options(**options).save(
            str(self.path)
        )

    def rows(self):
        return sorted(self.sql("SELECT * FROM @"), key=repr)

    def actions(self, kind):
        commits = sorted(self.path.glob("_delta_log/*.json"))
        actions = [json.loads(line) for commit in commits for line in commit.read_text().splitlines()]
        return [action[kind] for action in actions if kind in action]

    def fields(self):
        return json.loads(self.actions("metaData")[-1]["schemaString"])["fields"]

    def statistics(self):
        return json.loads(self.actions("add")[-1]["stats"])

    def fails(self, statement, message):
        with pytest.raises(Exception, match=message):
            self.sql(statement)


@pytest.fixture
def t(spark, tmp_path):
    return Table(spark, tmp_path / "t")
