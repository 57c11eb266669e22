"""A loopback relay to a test's own server, which the test can cut or slow."""

import math
import socket
import socketserver
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit


class BadLink(socketserver.ThreadingTCPServer):
    """`url` leads to the server for as long as the link is up.

    `bytes_per_second` slows what the client sends, and `sent_bytes` counts what got through.
    """

    daemon_threads = True

    def __init__(self, server_url):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.lead_to(server_url)
        self.sockets = []
        self.allowance_bytes = math.inf
        self.bytes_per_second = math.inf
        self.sent_bytes = 0
        self._line = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.hang_up()
        self.server_close()

    def lead_to(self, server_url):
        self.target = ("127.0.0.1", urlsplit(server_url).port)

    def cut_after(self, sent_bytes):
        """Drop every connection, in mid-request, once the client has sent this much more."""
        self.allowance_bytes = sent_bytes

    def cut(self):
        self.allowance_bytes = -1
        self.hang_up()

    @property
    def is_cut(self):
        return self.allowance_bytes < 0

    def restore(self):
        self.allowance_bytes = math.inf

    def hang_up(self):
        while self.sockets:
            with suppress(OSError, IndexError):
                self.sockets.pop().shutdown(socket.SHUT_RDWR)

    def carry(self, size_bytes):
        """All connections share the one line."""
        with self._line:
            time.sleep(size_bytes / self.bytes_per_second)
            self.sent_bytes += size_bytes


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        link = self.server
        with suppress(OSError), socket.create_connection(link.target) as upstream:
            for end in (self.request, upstream):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                link.sockets.append(end)
            threading.Thread(target=self._answer, args=[upstream], daemon=True).start()
            while sent := self.request.recv(1 << 14):
                link.allowance_bytes -= len(sent)
                if link.is_cut:
                    link.hang_up()
                    return
                link.carry(len(sent))
                upstream.sendall(sent)
            upstream.shutdown(socket.SHUT_RDWR)

    def _answer(self, upstream):
        with suppress(OSError):
            while answer := upstream.recv(1 << 16):
                self.request.sendall(answer)
        with suppress(OSError):
            self.request.shutdown(socket.SHUT_RDWR)
