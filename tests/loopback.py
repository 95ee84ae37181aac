"""An HTTP server on loopback that serves files, and injects configured faults."""

import hashlib
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    truncate_at: int | None = None  # close the connection after this many bytes of the body
    delay: float = 0


@dataclass
class Request:
    method: str
    path: str
    fields: dict
    headers: dict
    time: float


def truncate_reply(after):
    """A fault for `Server.faults`: the correct reply, truncated."""
    return lambda reply: Reply(reply.body, reply.status, reply.headers, truncate_at=after)


class Server:
    def __init__(self):
        self.files = {}
        self.faults = defaultdict(list)  # by path: replies to give first, or changes to make
        self.permanent_faults = {}  # by path: the reply to give always
        self.requests = []
        self.ranges = True
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def list_requests(self, part):
        return [request for request in self.requests if part in request.path]

    def build_reply(self, request):
        if (body := self.files.get(request.path)) is None:
            return Reply(status=404)
        headers = {"ETag": f'"{hashlib.sha1(body).hexdigest()}"', "Accept-Ranges": "bytes"}
        current = request.headers.get("If-Range", headers["ETag"]) == headers["ETag"]
        if not (self.ranges and current and "Range" in request.headers):
            return Reply(body, headers=headers)
        first, last = request.headers["Range"].removeprefix("bytes=").split("-")
        part = body[int(first) : int(last or len(body)) + 1]
        if not part:
            return Reply(status=416)
        headers["Content-Range"] = f"bytes {first}-{int(first) + len(part) - 1}/{len(body)}"
        return Reply(part, 206, headers)


class _Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        server, url = self.server.owner, urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        fields = dict(parse_qsl(form or url.query))
        request = Request(self.command, url.path, fields, dict(self.headers), time.monotonic())
        server.requests.append(request)
        reply = server.build_reply(request)
        fault = server.faults[url.path].pop(0) if server.faults[url.path] else None
        if fault := fault or server.permanent_faults.get(url.path):
            reply = fault(reply) if callable(fault) else fault
        time.sleep(reply.delay)
        try:
            self.send_response(reply.status)
            for name, value in ({"Content-Length": len(reply.body)} | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(reply.body[: reply.truncate_at])
        except ConnectionError:
            pass  # the client timed out

    do_GET = do_POST = do_HEAD = handle_request

    def log_message(self, *_):
        pass
