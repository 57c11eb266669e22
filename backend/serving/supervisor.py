"""Keeps the web process and the workers running, and stops them together."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from backend.core.lifeline import STOP_GRACE_SECONDS, SUPERVISED_VARIABLE
from hemolux.errors import HemoluxError

logger = logging.getLogger(__name__)

# Children start here, so that no folder named `workers` where the user stands is imported.
PACKAGES_ROOT = Path(__file__).parents[2]
_CHECK_SECONDS = 0.2
_RESTART_SECONDS = 5


def worker_command(queue: str) -> list[str]:
    return [sys.executable, "-m", "workers", queue]


def web_command(descriptor: int) -> list[str]:
    return [sys.executable, "-m", "backend.serving.web", str(descriptor)]


@dataclass
class Child:
    name: str
    command: Sequence[str]
    descriptors: Sequence[int] = ()

    def start(self) -> None:
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            self.command,
            cwd=PACKAGES_ROOT,
            env={**os.environ, SUPERVISED_VARIABLE: "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=self.descriptors,
            # Ctrl-C reaches the supervisor alone, which then stops its children in order.
            start_new_session=True,
        )

    @property
    def has_ended(self) -> bool:
        return self.process.poll() is not None


def supervise(
    children: Sequence[Child], *, is_ready: Callable[[], bool], on_ready: Callable[[], None]
) -> None:
    """Run `children` until Ctrl-C, SIGTERM or the terminal closes."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, frame: signals.append(number))
    for child in children:
        child.start()
    try:
        while not (signals or is_ready()):
            _require_alive(children)
            time.sleep(_CHECK_SECONDS)
        if not signals:
            on_ready()
        while not signals:
            _restart_ended(children)
            time.sleep(_CHECK_SECONDS)
    finally:
        _stop(children)


def _require_alive(children: Sequence[Child]) -> None:
    for child in children:
        if child.has_ended:
            raise HemoluxError(f"The {child.name} could not start. Its error is above.")


def _restart_ended(children: Sequence[Child]) -> None:
    for child in children:
        # One that dies as it starts must not take a whole core.
        if child.has_ended and time.monotonic() - child.started_at > _RESTART_SECONDS:
            status = child.process.returncode
            logger.warning("The %s ended with status %s. Restarting it.", child.name, status)
            child.start()


def _stop(children: Sequence[Child]) -> None:
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + STOP_GRACE_SECONDS
    for child in children:
        try:
            child.process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            child.process.kill()
            child.process.wait()
