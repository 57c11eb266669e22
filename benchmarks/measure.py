"""Clocks, memory and verdicts."""

import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

Result = TypeVar("Result")


@dataclass(frozen=True)
class Cost:
    wall_s: float
    core_s: float

    def __str__(self) -> str:
        return f"{self.wall_s:.3g} s, {self.core_s:.3g} core-s"


def timed(work: Callable[[], Result]) -> tuple[Result, Cost]:
    wall_s, core_s = time.perf_counter(), time.process_time()
    result = work()
    return result, Cost(time.perf_counter() - wall_s, time.process_time() - core_s)


def in_new_process(work: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    """The result, and the process's peak memory in MB with its libraries and input."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak_mb, work, *arguments).result()


def public_data(name: str) -> Path:
    if not os.environ.get("HEMOLUX_DATA"):
        raise click.ClickException("This benchmark needs the public data: set HEMOLUX_DATA.")
    return Path(os.environ["HEMOLUX_DATA"]) / name


def at_least(what: str, value: float | None, target: float) -> None:
    _report(what, value or 0, f"≥ {target:g}", (value or 0) >= target)


def at_most(what: str, value: float, target: float) -> None:
    _report(what, value, f"≤ {target:g}", value <= target)


def _report(what: str, value: float, target: str, is_met: bool) -> None:
    click.echo(f"  {'met   ' if is_met else 'MISSED'} {what}: {value:.4g} (target {target})")


def _with_peak_mb(work: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    result = work(*arguments)
    # Unlike getrusage, this peak does not carry over from the parent. It needs Linux.
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return result, int(status["VmHWM"].split()[0]) * 1024 / 1e6
