"""A loopback relay to a test's own server, which the test can cut."""

import math
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class BadLink(socketserver.ThreadingTCPServer):
    """`url` leads to the server for as long as the link is up."""

    daemon_threads = True

    def __init__(self, server_url):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.target = ("127.0.0.1", urlsplit(server_url).port)
        self.sockets = []
        self.allowance_bytes = math.inf

    def __enter__(self):
        threading.Thread(target=self.serve_forever).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.hang_up()
        self.server_close()

    def cut_after(self, sent_bytes):
        """Drop every connection, in mid-request, once the client has sent this much more."""
        self.allowance_bytes = sent_bytes

    def restore(self):
        self.allowance_bytes = math.inf

    def hang_up(self):
        for connection in list(self.sockets):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        link = self.server
        with socket.create_connection(link.target) as upstream, suppress(OSError):
            link.sockets += [self.request, upstream]
            threading.Thread(target=self._answer, args=[upstream], daemon=True).start()
            while sent := self.request.recv(1 << 14):
                link.allowance_bytes -= len(sent)
                if link.allowance_bytes < 0:
                    link.hang_up()
                    return
                upstream.sendall(sent)
            upstream.shutdown(socket.SHUT_RDWR)

    def _answer(self, upstream):
        with suppress(OSError):
            while answer := upstream.recv(1 << 16):
                self.request.sendall(answer)
            self.request.shutdown(socket.SHUT_RDWR)
