"""Delta's connector for Hive, as a reader. It has no time travel, and a filter would need Hive's planner."""

from deltacheck_adapter import Json, serve
from deltacheck_adapter.java_reader import STANDALONE_REFUSES, JavaReader

_ODD_NAME = {"cannot": "declare a name that needs quotes", "when": {"column": ["name:odd"]}}


class Hive(JavaReader):
    def hello(self, request: Json) -> Json:
        declared = {"refuses": STANDALONE_REFUSES, "limits": {"steps": [_ODD_NAME]}}
        return {"name": "hive", **self.start("HiveScans"), **declared}

    def read(self, request: Json) -> None:
        self.answer(request, {"table": request["table"], "columns": request["columns"]})


if __name__ == "__main__":
    serve(Hive)
