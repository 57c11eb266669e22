"""Hands each captured field to a child process, so that the idle agent stays small."""

import logging
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hardware_agent.analysis.task import Outcome, Task
from hardware_agent.spool.spool import Spool

logger = logging.getLogger(__name__)

IDLE_SECONDS = 120
_ATTEMPTS = 2


class Analyst:
    def __init__(self, folder: Path, spool: Spool, on_change: Callable[[], None]) -> None:
        self._folder = folder
        self._spool = spool
        self._on_change = on_change
        self._child: subprocess.Popen[bytes] | None = None
        self._is_wanted = threading.Event()
        self._is_stopping = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def wake(self) -> None:
        """Called as a capture starts too, so that the child's imports overlap it."""
        self._is_wanted.set()

    def close(self) -> None:
        self._is_stopping = True
        self._is_wanted.set()
        if child := self._child:
            child.kill()
        self._thread.join()

    def _work(self) -> None:
        while not self._is_stopping:
            try:
                self._analyse_pending()
            except Exception:
                logger.exception("Analysis has paused")
            if not self._is_wanted.wait(IDLE_SECONDS):
                self._end_child()
            elif not self._is_stopping:
                self._is_wanted.clear()
                self._start_child()
        self._end_child()

    def _analyse_pending(self) -> None:
        while not self._is_stopping and (task := self._spool.next_task()):
            outcome = self._analyse(task)
            if not self._is_stopping:
                self._spool.record_outcome(task, outcome)
                self._on_change()

    def _analyse(self, task: Task) -> Outcome:
        for _ in range(_ATTEMPTS):
            child = self._start_child()
            assert child.stdin
            assert child.stdout
            with suppress(OSError):
                child.stdin.write(task.model_dump_json().encode() + b"\n")
                child.stdin.flush()
                if (answer := child.stdout.readline()).endswith(b"\n"):
                    return Outcome.model_validate_json(answer)
            self._end_child()
            if self._is_stopping:
                break
        return Outcome.failure("It may have run out of memory.")

    def _start_child(self) -> subprocess.Popen[bytes]:
        if not self._child:
            self._child = subprocess.Popen(
                [sys.executable, "-m", "hardware_agent.analysis.child", str(self._folder)],
                cwd=Path(__file__).parents[2],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        return self._child

    def _end_child(self) -> None:
        if child := self._child:
            self._child = None
            child.kill()
            child.communicate()
