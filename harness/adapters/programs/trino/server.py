"""Starts one Trino server on loopback, set up for many small statements."""

import os
import socket
import subprocess
import time
import zipfile
from pathlib import Path

_JVM_FLAGS = [
    "-Xmx1g",
    "-Xms1g",
    # The quick compiler alone: a campaign ends before the other one would pay.
    "-XX:TieredStopAtLevel=1",
    "-XX:CompileThresholdScaling=0.5",
    "-XX:+UseSerialGC",
    "-XX:ReservedCodeCacheSize=256m",
    "-XX:MetaspaceSize=512m",
    "-XX:-UsePerfData",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:+EnableDynamicAgentLoading",
    "--enable-native-access=ALL-UNNAMED",
    "--sun-misc-unsafe-memory-access=allow",
    "--add-modules=jdk.incubator.vector",
    "-Djdk.attach.allowAttachSelf=true",
    "-Djava.net.preferIPv4Stack=true",
    "-Duser.timezone=UTC",
    "-Daws.disableEc2Metadata=true",
]

_SETTINGS = {
    "node.environment": "deltacheck",
    "node.id": "only",
    "node.bind-ip": "127.0.0.1",
    "node.internal-address": "127.0.0.1",
    "http-server.log.enabled": "false",
    "web-ui.enabled": "false",
    "tracing.enabled": "false",
    "plugin.dir": "plugin",
    # Each actor of a race gets a catalog for its own endpoint.
    "catalog.management": "dynamic",
    "catalog.store": "memory",
    # Rows arrive as VALUES.
    "query.max-length": "1000000000",
    "query.max-history": "10",
    "query.min-expire-age": "10s",
    "task.info.max-age": "10s",
    "task.concurrency": "1",
    # The threads of an actor that waits at the gate must leave room for those of the others.
    "task.max-worker-threads": "64",
    "task.max-drivers-per-task": "4",
    "task.min-writer-count": "1",
    "task.max-writer-count": "1",
    # Work that pays off only on many rows, or on many machines.
    "redistribute-writes": "false",
    "scale-writers": "false",
    "task.scale-writers.enabled": "false",
    "use-preferred-write-partitioning": "false",
    "failure-detector.enabled": "false",
    "internal-communication.http2.enabled": "false",
    "query-results.compression-enabled": "false",
    "query.remote-task.enable-adaptive-request-size": "false",
    "query.execution-policy": "all-at-once",
    # This scheduler wakes a hundred times a second, with or without work.
    "experimental.thread-per-driver-scheduler-enabled": "false",
    # Records that only the UI would show.
    "collect-plan-statistics-for-all-queries": "false",
    "task.cpu-timer-enabled": "false",
    "task.per-operator-cpu-timer-enabled": "false",
    "task.statistics-cpu-timer-enabled": "false",
    "http.include-exception-in-response": "false",
}


def start(server: Path, own_jars: list[Path], folder: Path) -> "tuple[subprocess.Popen[bytes], int]":
    """Runs the unpacked `server` in the new `folder`, with `own_jars` ahead of its connector's. Also gives its port."""
    plugin = folder / "plugin/delta-lake"
    plugin.mkdir(parents=True)
    for part in (server / "plugin/delta-lake").iterdir():
        (plugin / part.name).symlink_to(part)
    # Trino loads them in the order of their names.
    for place, jar in enumerate(own_jars):
        (plugin / f"-{place:04}.jar").symlink_to(jar)
    (folder / "lib").symlink_to(server / "lib")
    _build_plugin(folder, plugin / "folder-plugin.jar")

    # It must know its own address before it listens.
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
    settings = {**_SETTINGS, "http-server.http.port": port, "discovery.uri": f"http://127.0.0.1:{port}"}
    (folder / "config.properties").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    log = folder / "log"
    command = ["java", *_JVM_FLAGS, f"-Djava.io.tmpdir={folder}", "-Dconfig=config.properties", "-cp", "lib/*"]
    with log.open("wb") as output:
        # In this process's group, which deltacheck ends as a whole.
        process = subprocess.Popen([*command, "io.trino.server.TrinoServer"], cwd=folder, stdout=output, stderr=output)
    while b"SERVER STARTED" not in log.read_bytes():
        if process.poll() is not None:
            raise RuntimeError(f"Trino does not start: {log.read_text(errors='replace')[-1500:]}")
        time.sleep(0.1)
    return process, port


def _build_plugin(folder: Path, jar: Path) -> None:
    source = Path(__file__).with_name("FolderPlugin.java")
    command = ["javac", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-d", ".", str(source)]
    subprocess.run([*command, "-cp", os.pathsep.join(["plugin/delta-lake/*", "lib/*"])], cwd=folder, check=True)
    with zipfile.ZipFile(jar, "w") as archive:
        archive.write(folder / "FolderPlugin.class", "FolderPlugin.class")
        archive.writestr("META-INF/services/io.trino.spi.Plugin", "FolderPlugin")


def java_version() -> str:
    banner = subprocess.run(["java", "--version"], capture_output=True, text=True, check=True).stdout
    return banner.split()[1]
