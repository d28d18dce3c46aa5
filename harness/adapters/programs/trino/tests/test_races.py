"""The findings with a race, on the stock connector and a bucket on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from trino.exceptions import TrinoQueryError

objects, loses_reply, rivals = {}, set(), {}


class Bucket(BaseHTTPRequestHandler):
    """It stores each key of `loses_reply`, and then answers with an error. Before a key of `rivals`, it calls that."""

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
        if key in rivals:
            rivals.pop(key)()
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
            items = "".join(
                item % (key, len(objects[key])) for key in sorted(objects) if key.startswith(query["prefix"])
            )
            return self.reply(200, f"<ListBucketResult>{items}</ListBucketResult>".encode())
        if body is None:
            return self.reply(404, b"<Error><Code>NoSuchKey</Code></Error>")
        first, last = self.headers.get("Range", "bytes=0-").removeprefix("bytes=").split("-")
        self.reply(200, body[int(first) : int(last or len(body)) + 1] if first else body[-int(last) :])

    do_HEAD = do_GET


@pytest.fixture(scope="module")
def run(catalog):
    bucket = ThreadingHTTPServer(("127.0.0.1", 0), Bucket)
    threading.Thread(target=bucket.serve_forever, daemon=True).start()
    settings = {
        "fs.native-s3.enabled": "true",
        "s3.endpoint": f"http://127.0.0.1:{bucket.server_port}",
        "s3.region": "us-east-1",
        "s3.path-style-access": "true",
        "s3.aws-access-key": "any",
        "s3.aws-secret-key": "any",
        "delta.extended-statistics.enabled": "false",
    }
    return catalog("delta_lake", settings)


def commit(table, version):
    return f"{table}/_delta_log/{version:020}.json"


def added(table, version):
    actions = map(json.loads, objects[commit(table, version)].splitlines())
    return [action["add"]["path"] for action in actions if "add" in action]


def second_commit(run, table, has_vectors=False):
    """Makes a table with rows, and gives the key of its next commit."""
    settings = f"location = 's3://b/{table}', deletion_vectors_enabled = {has_vectors}"
    run(f"CREATE TABLE {table} (a INT) WITH ({settings})", f"INSERT INTO {table} VALUES 1, 2, 3")
    return commit(table, 2)


def test_lost_reply_commits_twice(run):
    loses_reply.add(second_commit(run, "inserted"))
    run("INSERT INTO inserted VALUES 4")
    assert added("inserted", 3) == added("inserted", 2) != []


def test_lost_reply_deletes_committed_files(run):
    loses_reply.add(second_commit(run, "updated"))
    with pytest.raises(TrinoQueryError):
        run("UPDATE updated SET a = 4")
    [file] = added("updated", 2)
    assert f"updated/{file}" not in objects


def test_lost_reply_reported_as_conflict(run):
    loses_reply.add(second_commit(run, "altered"))
    with pytest.raises(TrinoQueryError, match="Conflict"):
        run("ALTER TABLE altered ADD COLUMN b INT")
    assert b"metaData" in objects[commit("altered", 2)]


def test_loser_deletes_live_file(run):
    rivals[second_commit(run, "raced", has_vectors=True)] = lambda: run("DELETE FROM raced WHERE a = 2")
    with pytest.raises(TrinoQueryError):
        run("DELETE FROM raced WHERE a = 1")
    [file] = added("raced", 2)
    assert added("raced", 1) == [file] and f"raced/{file}" not in objects


def test_commits_past_blind_append(run):
    rivals[second_commit(run, "passed")] = lambda: run("INSERT INTO passed VALUES 2")
    run("DELETE FROM passed WHERE a = 2")
    assert commit("passed", 3) in objects
    assert run("SELECT a FROM passed ORDER BY a") == [[1], [2], [3]]
