"""Starting a server: claim the folder and the port, prepare the data, then supervise."""

import errno
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from filelock import FileLock, Timeout

from backend.accounts.credentials import issue_link
from backend.accounts.models import User
from backend.jobs.broker import prepare_broker
from backend.jobs.models import Queue
from backend.registry.catalogue import register_starters
from backend.serving.supervisor import Child, supervise, web_command, worker_command
from hemolux.errors import HemoluxError

HOST = "127.0.0.1"
DEFAULT_PORT = 8000


def serve(
    port: int, *, user_to_invite: Callable[[], User | None], companions: Callable[[], list[Child]]
) -> None:
    """Run until told to stop.

    `user_to_invite` says who, if anyone, gets a printed link, and `companions` what else runs.
    """
    with _data_folder_claimed(), _listen(port) as listener:
        port = listener.getsockname()[1]
        _prepare_data()
        (settings.DATA_DIR / "port").write_text(str(port))
        user = user_to_invite()

        def announce() -> None:
            lines = [f"Hemolux is at {local_url()} with its data in {settings.DATA_DIR}"]
            if os.geteuid() == 0:
                lines.append("It is running as root. Give a clinic's server a user of its own.")
            if user:
                lines.append(f"Sign in: {issue_link(user, local_url()).url}")
            connection.close()
            print(*lines, "Press Ctrl-C to stop.", sep="\n", flush=True)

        children = [
            Child("web server", web_command(listener.fileno()), [listener.fileno()]),
            *(Child(f"{queue} worker", worker_command(queue)) for queue in Queue.values),
            *companions(),
        ]
        supervise(children, is_ready=lambda: _is_healthy(port), on_ready=announce)


def _prepare_data() -> None:
    call_command("migrate", verbosity=0)
    call_command("clearsessions")
    prepare_broker()
    register_starters()


def local_url() -> str:
    """Where this data folder was last served."""
    record = settings.DATA_DIR / "port"
    return f"http://{HOST}:{record.read_text() if record.exists() else DEFAULT_PORT}"


@contextmanager
def _data_folder_claimed() -> Iterator[None]:
    try:
        held = FileLock(settings.DATA_DIR / "server.lock").acquire(blocking=False)
    except Timeout:
        raise HemoluxError(
            f"Another server is using {settings.DATA_DIR}, at {local_url()}. "
            "Stop it, or choose another --data-dir."
        ) from None
    with held:
        yield


def _listen(port: int) -> socket.socket:
    """The supervisor owns the socket, so that clients only wait while the web process restarts."""
    try:
        return socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        taken = getattr(error, "errno", None) == errno.EADDRINUSE
        cause = "another program is using it" if taken else error
        raise HemoluxError(f"Cannot use port {port}: {cause}. Choose another --port.") from None


def _is_healthy(port: int) -> bool:
    try:
        with closing(HTTPConnection(HOST, port, timeout=1)) as client:
            client.request("GET", "/healthz")
            return client.getresponse().status == 200
    except (OSError, HTTPException):
        return False
