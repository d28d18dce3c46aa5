"""The findings `lost-reply-*`, through Trino's own client and its stock connector. It passes while the bugs are there.
It takes the server at $TRINO_URL, or else starts the unpacked one that is its argument."""

import atexit
import json
import os
import re
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import trino

folder = Path(tempfile.mkdtemp())
if "TRINO_URL" not in os.environ:
    sys.path.append(str(Path(__file__).parents[1]))
    import server

    process, port = server.start(Path(sys.argv[1]), [], folder)
    atexit.register(process.kill)
    os.environ["TRINO_URL"] = f"http://127.0.0.1:{port}"

objects, loses_reply = {}, set()


class Bucket(BaseHTTPRequestHandler):
    """It stores each key of `loses_reply`, and then answers with an error."""

    def reply(self, status, body=b""):
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Last-Modified", "Thu, 01 Jan 2099 00:00:00 GMT")
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def body(self):
        """The AWS SDK for Java signs a body in chunks, and these are small enough to be one."""
        body = self.rfile.read(int(self.headers["Content-Length"]))
        chunk = re.match(rb"([0-9a-f]+)(;chunk-signature=\w+)?\r\n", body)
        return body[chunk.end() :][: int(chunk[1], 16)] if chunk else body

    def do_PUT(self):
        key, body = self.path.removeprefix("/b/"), self.body()
        if key in objects and "If-None-Match" in self.headers:
            return self.reply(412)
        objects[key] = body
        self.reply(500 if key in loses_reply else 200)

    def do_POST(self):
        for key in re.findall(r"<Key>(.*?)</Key>", self.body().decode()):
            objects.pop(key, None)
        self.reply(200, b"<DeleteResult/>")

    def do_DELETE(self):
        objects.pop(self.path.removeprefix("/b/"), None)
        self.reply(204)

    def do_GET(self):
        url = urlsplit(self.path)
        query, body = dict(parse_qsl(url.query)), objects.get(url.path.removeprefix("/b/"))
        if "list-type" in query:
            item = "<Contents><Key>%s</Key><Size>%d</Size><LastModified>2099-01-01T00:00:00Z</LastModified></Contents>"
            items = "".join(item % (key, len(objects[key])) for key in sorted(objects) if key.startswith(query["prefix"]))
            return self.reply(200, f"<ListBucketResult>{items}</ListBucketResult>".encode())
        if body is None:
            return self.reply(404, b"<Error><Code>NoSuchKey</Code></Error>")
        first, last = self.headers.get("Range", "bytes=0-").removeprefix("bytes=").split("-")
        self.reply(200, body[int(first) : int(last or len(body)) + 1] if first else body[-int(last) :])

    do_HEAD = do_GET


bucket = ThreadingHTTPServer(("127.0.0.1", 0), Bucket)
threading.Thread(target=bucket.serve_forever, daemon=True).start()
settings = {
    "hive.metastore": "file",
    "hive.metastore.catalog.dir": f"local://{folder}/metastore",
    "fs.native-local.enabled": "true",
    "local.location": "/",
    "fs.native-s3.enabled": "true",
    "s3.endpoint": f"http://127.0.0.1:{bucket.server_port}",
    "s3.region": "us-east-1",
    "s3.path-style-access": "true",
    "s3.aws-access-key": "any",
    "s3.aws-secret-key": "any",
    "delta.extended-statistics.enabled": "false",
}
cursor = trino.dbapi.connect(os.environ["TRINO_URL"], user="test").cursor()
pairs = ", ".join(f"\"{key}\" = '{value}'" for key, value in settings.items())
cursor.execute(f"CREATE CATALOG {folder.name} USING delta_lake WITH ({pairs})").fetchall()
cursor.execute(f"CREATE SCHEMA {folder.name}.s").fetchall()


def commit(table, version):
    return f"{table}/_delta_log/{version:020}.json"


def added(table, version):
    actions = map(json.loads, objects[commit(table, version)].splitlines())
    return [action["add"]["path"] for action in actions if "add" in action]


def fails(table, statement):
    """Makes a table of one row, and runs the statement as version 2, whose reply is lost."""
    name = f"{folder.name}.s.{table}"
    cursor.execute(f"CREATE TABLE {name} (a INT) WITH (location = 's3://b/{table}')").fetchall()
    cursor.execute(f"INSERT INTO {name} VALUES 1").fetchall()
    loses_reply.add(commit(table, 2))
    try:
        cursor.execute(statement.replace("@", name)).fetchall()
    except trino.exceptions.TrinoQueryError:
        return True
    return False


assert not fails("inserted", "INSERT INTO @ VALUES 2")
assert added("inserted", 2) and added("inserted", 3) == added("inserted", 2)
print("Versions 2 and 3 both add", added("inserted", 2))

assert fails("updated", "UPDATE @ SET a = 2")
[file] = added("updated", 2)
assert f"updated/{file}" not in objects
print("Version 2 adds a file that Trino has then deleted:", file)

assert fails("altered", "ALTER TABLE @ ADD COLUMN b INT")
assert b"metaData" in objects[commit("altered", 2)]
print("ALTER TABLE has failed, and version 2 has its change")
