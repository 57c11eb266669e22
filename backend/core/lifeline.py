"""Ties a child process's life to its supervisor's, however that one ends."""

import os
import signal
import threading
import time

SUPERVISED_VARIABLE = "HEMOLUX_SUPERVISED"
STOP_GRACE_SECONDS = 10


def stop_with_supervisor() -> None:
    """The supervisor holds our standard input open, so its end is the supervisor's end."""

    def watch() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(STOP_GRACE_SECONDS)
        os._exit(1)

    if os.environ.get(SUPERVISED_VARIABLE):
        threading.Thread(target=watch, daemon=True).start()
