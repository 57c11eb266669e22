"""Serves the page on loopback, to this computer's browser and to no other site within it."""

import base64
import json
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from hardware_agent.bench.pages import OpenPages
from hardware_agent.protocol.commands import Command
from hemolux.errors import HemoluxError

if TYPE_CHECKING:
    from hardware_agent.core import Agent

logger = logging.getLogger(__name__)

MAX_COMMAND_BYTES = 1 << 20
_FILES = {
    "/": ("index.html", "text/html"),
    "/bench.css": ("bench.css", "text/css"),
    "/bench.js": ("bench.js", "text/javascript"),
    "/words.js": ("words.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_COMMAND: TypeAdapter[Command] = TypeAdapter(Command)


@contextmanager
def serve_bench(agent: "Agent", port: int) -> Iterator[str]:
    """Gives the page's address. Port 0 takes any that is free."""
    try:
        server = _Server(agent, port)
    except OSError as error:
        raise HemoluxError(
            f"Port {port} cannot be used: {error.strerror}. Choose another."
        ) from error
    with server:
        threading.Thread(target=server.serve_forever, args=(1,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    def __init__(self, agent: "Agent", port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.agent, self.pages = agent, OpenPages(agent)

    def service_actions(self) -> None:
        self.pages.release_closed()

    def handle_error(self, request: Any, client_address: Any) -> None:
        logger.debug("A request to the page failed", exc_info=True)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30

    def do_GET(self) -> None:
        if self.path in _FILES and self._is_own_host():
            name, kind = _FILES[self.path]
            self._send(HTTPStatus.OK, (Path(__file__).parent / "page" / name).read_bytes(), kind)
        else:
            self._answer()

    def do_POST(self) -> None:
        self._answer()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _is_own_host(self) -> bool:
        """Another site can point its own name at this computer, but then sends that name."""
        port = self.server.server_port
        return self.headers["Host"] in (f"127.0.0.1:{port}", f"localhost:{port}")

    def _answer(self) -> None:
        # A browser lets another site send this header only with leave, which is never given.
        page = self.headers.get("X-Page", "")
        is_own_origin = self.headers["Origin"] in (None, f"http://{self.headers['Host']}")
        if not (self._is_own_host() and is_own_origin and 0 < len(page) <= 40):
            self._refuse(HTTPStatus.FORBIDDEN, "Only the agent's own page may ask this.")
            return
        try:
            self._send(HTTPStatus.OK, to_json(self._result(page)))
        except ValidationError as error:
            first = error.errors()[0]
            place = "".join(f"{name}: ".replace("_", " ") for name in first["loc"][-1:])
            self._refuse(HTTPStatus.BAD_REQUEST, place + first["msg"])
        except HemoluxError as error:
            self._refuse(HTTPStatus.CONFLICT, str(error))
        except Exception:
            logger.exception("The page's request for %s failed", self.path)
            self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, "It failed. The agent's log says why.")

    def _result(self, page: str) -> Any:
        agent, operator = self.server.agent, self.server.pages.operator_of(page)
        match self.command, self.path:
            case "GET", "/api/state":
                status = agent.status()
                return {
                    "name": agent.name,
                    "link_problem": agent.link_problem,
                    "has_control": status.controller_id == operator.id,
                    "status": status,
                    "slides": agent.slides(),
                }
            case "GET", "/api/instrument":
                return agent.description()
            case "GET", "/api/preview":
                preview = agent.preview()
                return {"jpeg": base64.b64encode(preview.jpeg).decode(), "meters": preview.meters}
            case "POST", "/api/command":
                length = self.headers.get("Content-Length", "")
                if not (length.isdecimal() and int(length) <= MAX_COMMAND_BYTES):
                    raise HemoluxError("A command needs a stated length, of 1 MiB at most.")
                agent.perform(operator, _COMMAND.validate_json(self.rfile.read(int(length))))
                return None
        raise HemoluxError("There is no such request.")

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._send(status, json.dumps({"error": message}).encode())

    def _send(self, status: HTTPStatus, content: bytes, kind: str = "application/json") -> None:
        self.send_response(status)
        described = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(content))}
        for name, value in (_HEADERS | described).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)
