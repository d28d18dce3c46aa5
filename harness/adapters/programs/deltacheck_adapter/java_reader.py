"""An adapter whose engine is a small Java program, which answers each line of JSON with one of rows."""

import json
import os
import subprocess
from pathlib import Path

from .arrow import write_rows
from .loop import Adapter, Json
from .text_rows import to_arrow

# The quick compiler alone: a campaign is many small reads, and ends before the other one would pay.
_FLAGS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx1g", "-Duser.timezone=UTC"]
_OPENED = ["java.io", "java.lang", "java.lang.reflect", "java.net", "java.nio", "java.util", "sun.nio.ch"]

# Delta Standalone reads only a table whose `minReaderVersion` is 1, so it refuses every feature that readers need.
STANDALONE_REFUSES = [
    "columnMapping",
    "deletionVectors",
    "readerFeatures",
    "timestampNtz",
    "typeWidening",
    "v2Checkpoint",
    "vacuumProtocolCheck",
    "variantShredding",
    "variantType",
]


class JavaError(Exception):
    """Its text has a line for each cause, the innermost last."""


class JavaReader(Adapter):
    def start(self, main: str) -> Json:
        """Runs the class `main`, and gives its first line, which has its `version` and its `dependencies`."""
        classes = Path(os.environ["DELTACHECK_HOME"], "classes")
        classpath = os.pathsep.join([str(classes), os.environ["DELTACHECK_CLASSPATH"]])
        opens = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED]
        command = ["java", *_FLAGS, *opens, "-Dfile.encoding=UTF-8", f"-Djava.io.tmpdir={Path.cwd()}"]
        # Its locale decides how Java spells the names of files.
        self.process = subprocess.Popen(
            [*command, "-cp", classpath, main],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "LC_ALL": "C.UTF-8"},
        )
        return self._receive()

    def answer(self, request: Json, query: Json) -> None:
        """Answers a `read` with the rows that the program gives for `query`."""
        assert self.process.stdin is not None
        self.process.stdin.write(json.dumps(query).encode() + b"\n")
        self.process.stdin.flush()
        reply = self._receive()
        if "causes" in reply:
            raise JavaError("\n".join(cause[:500] for cause in reply["causes"]))
        write_rows(request, to_arrow(reply["columns"], reply["rows"]))

    def classify(self, error: BaseException) -> str:
        if "InvalidProtocolVersionException" in str(error):
            return "unsupported"
        return "panic" if "java.lang.NullPointerException" in str(error) else "other"

    def describe(self, error: BaseException) -> str:
        return str(error) if isinstance(error, JavaError) else super().describe(error)

    def _receive(self) -> Json:
        assert self.process.stdout is not None
        line = self.process.stdout.readline()
        # The JVM's death is the engine's, and so must be seen as one.
        if not line:
            os._exit(self.process.wait() or 1)
        reply: Json = json.loads(line)
        return reply
