"""A bucket on loopback that answers one commit with an error after it has stored it, as S3 may."""

import contextlib
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

TIME = "<LastModified>2030-01-01T00:00:00Z</LastModified>"


class Bucket(BaseHTTPRequestHandler):
    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), "ETag": "1", **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def do_PUT(self):
        key, body = unquote(self.path).removeprefix("/b/"), self.rfile.read(int(self.headers["Content-Length"]))
        if key in self.server.objects and "If-None-Match" in self.headers:
            return self.reply(412)
        self.server.objects[key] = body
        return self.reply(500 if key.endswith(self.server.unlucky) else 200)

    def do_GET(self):
        url = urlsplit(self.path)
        query, body = dict(parse_qsl(url.query)), self.server.objects.get(unquote(url.path).removeprefix("/b/"))
        if "list-type" in query:
            listed = "".join(
                f"<Contents><Key>{key}</Key><Size>{len(value)}</Size>{TIME}</Contents>"
                for key, value in sorted(self.server.objects.items())
                if key.startswith(query["prefix"]) and key > query.get("start-after", "")
            )
            return self.reply(200, f"<ListBucketResult>{listed}</ListBucketResult>".encode())
        if body is None or "Range" not in self.headers:
            return self.reply(404) if body is None else self.reply(200, body)
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        return self.reply(206, body[first : last + 1], Content_Range=f"bytes {first}-{last}/{len(body)}")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def losing_the_reply_to(version):
    """Gives the storage options for the table `s3://b/t`."""
    # In a process of its own, since some calls of the package hold the interpreter's lock.
    with subprocess.Popen([sys.executable, __file__, str(version)], stdout=subprocess.PIPE, text=True) as server:
        keys = dict.fromkeys(["aws_access_key_id", "aws_secret_access_key", "aws_region"], "test")
        try:
            yield {"aws_endpoint_url": server.stdout.readline().strip(), "aws_allow_http": "true", **keys}
        finally:
            server.kill()


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Bucket)
    server.objects, server.unlucky = {}, f"{int(sys.argv[1]):020}.json"
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
