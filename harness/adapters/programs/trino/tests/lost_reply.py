"""The finding `lost-reply-commits-twice`, through Trino's own client and its stock connector. It passes while the bug
is there. It takes the server at $TRINO_URL, or else starts the unpacked one that is its argument."""

import atexit
import json
import os
import re
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

import trino

folder = Path(tempfile.mkdtemp())
if "TRINO_URL" not in os.environ:
    sys.path.append(str(Path(__file__).parents[1]))
    import server

    process, port = server.start(Path(sys.argv[1]), [], folder)
    atexit.register(process.kill)
    os.environ["TRINO_URL"] = f"http://127.0.0.1:{port}"


def plain(body):
    """The AWS SDK for Java signs a body in chunks, and these are small enough to be one."""
    chunk = re.match(rb"([0-9a-f]+)(;chunk-signature=\w+)?\r\n", body)
    return body[chunk.end() :][: int(chunk[1], 16)] if chunk else body


# A bucket on loopback, which stores version 1 and then answers with an error.
helper = (Path(__file__).parents[4] / "export/helpers/flaky_s3.py").read_text()
helper = helper.replace("bool] = {}", f"bool] = {{'t/_delta_log/{1:020}.json': True}}")
helper = helper.replace("objects[key] = body", "objects[key] = plain(body)")
helper = helper.replace('"ETag": "1"', '"Last-Modified": "Thu, 01 Jan 2099 00:00:00 GMT"')
helper = helper.replace("reply(404)", "reply(404, b'<Error><Code>NoSuchKey</Code></Error>')")
exec(helper, {"plain": plain})  # noqa: S102
endpoint = os.environ["AWS_ENDPOINT_URL"]


def added(version):
    with urlopen(f"{endpoint}/b/t/_delta_log/{version:020}.json") as commit:
        return [action["add"]["path"] for action in map(json.loads, commit) if "add" in action]


settings = {
    "hive.metastore": "file",
    "hive.metastore.catalog.dir": f"local://{folder}/metastore",
    "fs.native-local.enabled": "true",
    "local.location": "/",
    "fs.native-s3.enabled": "true",
    "s3.endpoint": endpoint,
    "s3.region": "us-east-1",
    "s3.path-style-access": "true",
    "s3.aws-access-key": "any",
    "s3.aws-secret-key": "any",
    "delta.extended-statistics.enabled": "false",
}
pairs = ", ".join(f"\"{key}\" = '{value}'" for key, value in settings.items())
cursor = trino.dbapi.connect(os.environ["TRINO_URL"], user="test").cursor()
for statement in [
    f"CREATE CATALOG {folder.name} USING delta_lake WITH ({pairs})",
    f"CREATE SCHEMA {folder.name}.s",
    f"CREATE TABLE {folder.name}.s.t (a INT) WITH (location = 's3://b/t')",
    f"INSERT INTO {folder.name}.s.t VALUES 1",
]:
    cursor.execute(statement).fetchall()
assert added(1) and added(2) == added(1)
print("Versions 1 and 2 both add", added(1))
