"""The web process. Its argument is the descriptor of a socket that the supervisor has bound."""

import socket
import sys
import warnings

import uvicorn

from backend.core.lifeline import STOP_GRACE_SECONDS, stop_with_supervisor
from hardware_agent.protocol import MAX_MESSAGE_BYTES

if __name__ == "__main__":
    stop_with_supervisor()
    # WhiteNoise streams static files, which are small enough for Django to read whole.
    warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")
    config = uvicorn.Config(
        "backend.asgi:application",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=MAX_MESSAGE_BYTES,
        # Frames and crops are compressed already.
        ws_per_message_deflate=False,
        # On a thin link, a pong waits behind the chunks in flight.
        ws_ping_timeout=120,
        timeout_graceful_shutdown=STOP_GRACE_SECONDS // 2,
    )
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=int(sys.argv[1]))])
