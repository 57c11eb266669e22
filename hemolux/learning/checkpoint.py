"""Saving a training's progress, so that it can be taken up after its process has died."""

import hashlib
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import torch

from hemolux.progress import OnProgress, Progress

EVERY_SECONDS = 10


class Resumable(Protocol):
    def state(self) -> dict[str, Any]: ...

    def restore(self, state: dict[str, Any]) -> None: ...


class Checkpoint:
    """`training` describes the data and settings. The file of any other training is ignored."""

    def __init__(self, path: Path, training: str, runs: Sequence[Resumable]) -> None:
        self._path, self._runs = path, runs
        self._training = hashlib.sha256(training.encode()).hexdigest()
        self._due_at = 0.0

    def resume(self, on_progress: OnProgress) -> OnProgress:
        """Take up from the file. The callback that this returns saves it, then reports."""
        self._restore()

        def save_and_report(progress: Progress) -> None:
            self._save_if_due()
            on_progress(progress)

        return save_and_report

    def _restore(self) -> None:
        if not self._path.exists():
            return
        try:
            saved = torch.load(self._path, "cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError):
            return  # A power cut tore it, which costs time and nothing else.
        if saved["training"] == self._training:
            for run, state in zip(self._runs, saved["runs"], strict=True):
                run.restore(state)
            torch.set_rng_state(saved["noise"])

    def _save_if_due(self) -> None:
        if time.monotonic() < self._due_at:
            return
        self._path.parent.mkdir(parents=True, exist_ok=True)
        partial = self._path.with_name(f".{self._path.name}.partial")
        states = [run.state() for run in self._runs]
        torch.save(
            {"training": self._training, "runs": states, "noise": torch.get_rng_state()}, partial
        )
        partial.replace(self._path)
        self._due_at = time.monotonic() + EVERY_SECONDS
