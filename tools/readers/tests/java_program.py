"""Runs the Java program of an installed reader by itself. It only hands a query to its engine, and prints the rows."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

OPENED = ["java.io", "java.lang", "java.lang.reflect", "java.net", "java.nio", "java.util", "sun.nio.ch"]


@contextlib.contextmanager
def running(engine, main, folder):
    """Gives a function from a query to its rows. The engine is the one in $DELTACHECK_CACHE."""
    [home] = Path(os.environ["DELTACHECK_CACHE"], "engines", engine).glob("[0-9]*")
    flags = ["-XX:TieredStopAtLevel=1", "-Duser.timezone=UTC", f"-Djava.io.tmpdir={folder}"]
    flags += [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED]
    command = ["java", *flags, "-cp", f"{home}/classes:{home}/jars/*", main]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder, text=True) as process:
        process.stdout.readline()

        def ask(**query):
            print(json.dumps(query), file=process.stdin, flush=True)
            reply = json.loads(process.stdout.readline())
            if "causes" in reply:
                raise RuntimeError(reply["causes"])
            return reply["rows"]

        yield ask
