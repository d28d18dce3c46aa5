"""These tests show through Trino's own client what no exported script shows of specs/known/trino.toml. Each asserts the
wrong behaviour. They take the server at $TRINO_URL, or else start the unpacked one at $TRINO_HOME."""

import os
import sys
import uuid
from pathlib import Path

import pytest
import trino

sys.path.append(str(Path(__file__).parents[1]))
import server


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    if "TRINO_URL" in os.environ:
        yield os.environ["TRINO_URL"]
        return
    process, port = server.start(Path(os.environ["TRINO_HOME"]), [], tmp_path_factory.mktemp("server"))
    yield f"http://127.0.0.1:{port}"
    process.kill()


@pytest.fixture(scope="session")
def catalog(url, tmp_path_factory):
    """Makes a catalog, and gives a function that runs statements there and returns the rows of the last."""

    def new(connector, more):
        name = f"c{uuid.uuid4().hex}"

        def run(*statements):
            cursor = trino.dbapi.connect(url, user="test", catalog=name, schema="s", timezone="UTC").cursor()
            return [cursor.execute(statement).fetchall() for statement in statements][-1]

        settings = {
            "hive.metastore": "file",
            "hive.metastore.catalog.dir": f"local://{tmp_path_factory.mktemp('metastore')}",
            "fs.native-local.enabled": "true",
            "local.location": "/",
            **more,
        }
        pairs = ", ".join(f"\"{key}\" = '{value}'" for key, value in settings.items())
        run(f"CREATE CATALOG {name} USING {connector} WITH ({pairs})", "CREATE SCHEMA s")
        return run

    return new
