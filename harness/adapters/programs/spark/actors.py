"""The actors of a race share the first process's JVM, since one of their own would take minutes to warm up.

Each has a session, a thread and an address for the table of its own, and so shares no state of Delta's with another.
"""

import json
import os
import shutil
import socket
import socketserver
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import pyspark
from deltacheck_adapter import Json

# Relative to the first process's scratch folder, since the path of a socket must be short.
_SOCKET = "actors.socket"
_RELEASE = ["--release", "17"]

SETTINGS = {
    "spark.hadoop.fs.gate.impl": "GatedFileSystem",
    "spark.hadoop.fs.gate.impl.disable.cache": "true",
    "spark.delta.logStore.gate.impl": "GatedLogStore",
}


def compile_store(scratch: str, jars: str) -> str | None:
    """Gives the folder of its classes, or None where there is no compiler for Java 17."""
    if shutil.which("javac") is None or subprocess.run(["javac", *_RELEASE, "-version"], check=False).returncode:
        return None
    classes = Path(scratch, "classes")
    classpath = os.pathsep.join([jars, *map(str, Path(pyspark.__file__).parent.glob("jars/hadoop-client-api-*.jar"))])
    sources = map(str, Path(__file__).parent.glob("*.java"))
    command = ["javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", *_RELEASE, "-cp", classpath]
    subprocess.run([*command, "-d", str(classes), *sources], check=True)
    return str(classes)


def host(scratch: str, new_actor: Callable[[], Callable[[Json], Json]]) -> None:
    """Answers the requests that actors pass on, from now on."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            respond = new_actor()
            for line in self.rfile:
                self.wfile.write(json.dumps(respond(json.loads(line))).encode() + b"\n")

    os.chdir(scratch)
    Path(_SOCKET).unlink(missing_ok=True)
    server = socketserver.ThreadingUnixStreamServer(_SOCKET, Handler)
    os.chmod(_SOCKET, 0o600)
    threading.Thread(target=server.serve_forever, daemon=True).start()


def pass_on(scratch: str, request: Json) -> Json:
    """Has the first process answer a request, on the table behind this actor's gate."""
    table = urlsplit(request["table"])
    address = f"gate://{table.netloc}:{urlsplit(request['s3_endpoint']).port}{table.path}"
    os.chdir(scratch)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(_SOCKET)
        connection.sendall(json.dumps({**request, "table": address}).encode() + b"\n")
        reply: Json = json.loads(connection.makefile("rb").readline())
    return reply
