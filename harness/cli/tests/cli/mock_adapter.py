"""A reader that needs no package: it has `deltacheck show` read for it. Its argument is the fault that it has."""

import json
import os
import signal
import subprocess
import sys
import time

FAULT = sys.argv[1]
HELLO = {
    "protocol": 1,
    "name": "mock",
    "version": "1.0",
    "capabilities": ["time-travel", "filtered-read"],
    "losses": ["unmatched-rows"],
    "from_the_future": True,
}
GREETINGS = {
    "newer": {"protocol": 2},
    "nameless": {"name": None},
    "misspelt": {"capabilities": ["time_travel"]},
    "costly": {"costly_reads": True},
    "unfiltered": {"losses": []},
    "refuses-ntz": {"refuses": ["timestampNtz"]},
    "refuses-all": {"refuses": ["invariants", "appendOnly", "timestampNtz"]},
    "lazy-writer": {"capabilities": ["create", "append"]},
    "on-s3": {"stores": ["s3"]},
    "on-hdfs": {"stores": ["hdfs"]},
    "leaks": {"stores": ["s3"]},
    "fails-filters": {"stores": ["s3"]},
    "iceberg": {"table_format": "iceberg"},
    "two-paths": {"other_read_paths": [{"name": "stale"}]},
}


def leave_a_child():
    child = subprocess.Popen(["sleep", "600"])
    with open("children", "a") as file:
        print(child.pid, file=file)


def read(request):
    is_first = not os.path.exists("children")
    if FAULT == "crash" and is_first:
        leave_a_child()
        print("out of cheese", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    if FAULT == "hang" and is_first:
        leave_a_child()
        print("waiting for a lock", flush=True)
        time.sleep(600)
    if FAULT == "pauses" and is_first:
        leave_a_child()
        worker = int(sys.argv[2])
        os.kill(worker, signal.SIGSTOP)
        time.sleep(4)
        os.kill(worker, signal.SIGCONT)
        time.sleep(0.2)
    if FAULT == "greedy" and is_first:
        leave_a_child()
        subprocess.run([sys.executable, "-c", "import time; held = b'x' * (400 << 20); time.sleep(5)"], check=True)
    if FAULT == "forks" and is_first:
        leave_a_child()
        held = b"x" * (180 << 20)
        if os.fork() == 0:
            held = [held, b"x" * (int(sys.argv[2]) << 20)]
            time.sleep(1)
            os._exit(0)
        os.wait()
    if FAULT == "stray":
        sys.stdout.buffer.write(b'loading\n\xff\xfe\n[1]\n{"level": "info"}\n{"id": 0, "ok": {}}\n')
    if FAULT.startswith("refuses"):
        return {"error": {"class": "unsupported", "message": "not today"}}
    if FAULT == "skips-all" or (FAULT == "skips" and request["filter"]):
        return {"skip": "no words for it"}
    if FAULT == "leaks":
        return {"error": {"class": "other", "message": f"denied to {os.environ['AWS_SECRET_ACCESS_KEY']}"}}
    if FAULT == "fails-filters" and request["filter"]:
        return {"error": {"class": "other", "message": "bad filter"}}
    if FAULT == "shapeless":
        return {"fine": True}
    if FAULT == "rubbish":
        with open(request["into"], "w") as file:
            file.write("k\n1\n")
        return {"ok": {}}
    if request["columns"]:
        return {"error": {"class": "unsupported", "message": "no projection"}}
    version = 0 if FAULT == "stale" or request["read_path"] == "stale" else request["version"]
    command = [os.environ["DELTACHECK"], "show", request["table"], "--rows", request["into"]]
    command += [] if version is None else ["--version", str(version)]
    shown = subprocess.run(command, capture_output=True, check=False)
    return {"error": {"class": "invalid", "message": shown.stderr.decode()}} if shown.returncode else {"ok": {}}


def answer(request):
    match request["op"]:
        case "hello":
            return {"ok": {**HELLO, **GREETINGS.get(FAULT, {})}}
        case "begin" | "refresh":
            return {"ok": {}}
        case "read":
            return read(request)
    return {"error": {"class": "unsupported", "message": "it only reads"}}


if FAULT == "stillborn":
    sys.exit("no module named engine")
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"id": request["id"], **answer(request)}), flush=True)
