"""The mock model: it answers each request with the next step of a script."""

import contextlib
import json
import threading
from collections.abc import Generator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from .base import Call, Client, Json


class Script:
    """The scripted model: answers each agent request with the next step."""

    def __init__(self, client: Client, steps: list[Any]) -> None:
        self.client = client
        self.calls: list[Call] = []
        self.requests: list[Json] = []
        self.next_step = 0
        self.lock = threading.Lock()
        for step, entry in enumerate(steps):
            for spec in entry if isinstance(entry, list) else [entry]:
                raw = spec["tool"] == "raw"
                name, value = (spec["name"], spec["input"]) if raw else client.native(spec)
                self.calls.append(Call(f"call_{len(self.calls)}", step, spec["tool"], name, value))

    def respond(self, request: Json) -> str:
        with self.lock:
            self.requests.append(request)
            if not self.client.is_agent_turn(request):
                return self.client.stream(request, [])
            found = {result.id: result for result in self.client.results(request)}
            for call in self.calls:
                if call.result is None and call.id in found:
                    call.result, call.is_error = found[call.id].text, found[call.id].is_error
            due = [call for call in self.calls if call.step == self.next_step]
            self.next_step += 1
            return self.client.stream(request, due)


@contextlib.contextmanager
def serve(script: Script) -> Generator[str]:
    """Serve the script on a free loopback port and yield its URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if not (request.get("stream") or "alt=sse" in self.path):
                self.send_error(404, "Only streamed generation is scripted")
                return
            body = script.respond(request).encode()
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
