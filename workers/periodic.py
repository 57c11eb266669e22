import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import connection

logger = logging.getLogger(__name__)


@contextmanager
def repeating(action: Callable[[], None], *, every_seconds: float) -> Iterator[None]:
    """Call `action` from another thread until the block ends. One failure doesn't stop the next."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(every_seconds):
            try:
                action()
            except Exception:
                logger.exception("%s failed", action.__name__)
        connection.close()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
