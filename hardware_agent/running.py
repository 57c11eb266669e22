"""`hemolux-agent run`: the agent, its link and its page, until it is told to stop."""

import asyncio
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from hardware_agent import memory
from hardware_agent.bench.server import serve_bench
from hardware_agent.core import Agent
from hardware_agent.enrolment import Enrolment
from hardware_agent.instrument.config import load_config
from hardware_agent.link.connection import keep_linked
from hemolux.durable import make_folder
from hemolux.errors import HemoluxError

_TIDY_SECONDS = 5


@contextmanager
def folder_claimed(folder: Path) -> Iterator[None]:
    """Two agents would fight over the devices and the spool."""
    make_folder(folder)
    try:
        held = FileLock(folder / "agent.lock").acquire(blocking=False)
    except Timeout:
        raise HemoluxError(f"An agent is running in {folder}. Stop it first.") from None
    with held:
        yield


def stop_when_input_ends() -> None:
    """For a supervisor, such as the demo's, that holds our input open for as long as it lives."""

    def watch() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


def run_agent(
    folder: Path,
    config_path: Path,
    *,
    port: int,
    max_kbit_s: float | None = None,
    spool_limit_bytes: int | None = None,
) -> None:
    memory.use_one_heap()
    enrolment, config = Enrolment.load(folder), load_config(config_path)
    with (
        folder_claimed(folder),
        closing(
            Agent(folder, config, name=enrolment.name, spool_limit_bytes=spool_limit_bytes)
        ) as agent,
        serve_bench(agent, port) as url,
    ):
        ready = f"{enrolment.name} is running, and its page is at {url}\nPress Ctrl-C to stop."
        asyncio.run(_until_stopped(agent, folder, max_kbit_s, ready))


async def _until_stopped(agent: Agent, folder: Path, max_kbit_s: float | None, ready: str) -> None:
    """Every way of being asked to stop ends here, so that the LEDs go off."""
    loop, asked = asyncio.get_running_loop(), asyncio.Event()
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if number := getattr(signal, name, None):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(asked.set))
    link = asyncio.create_task(keep_linked(agent, folder, max_kbit_s=max_kbit_s))
    print(ready, flush=True)
    while not asked.is_set():
        agent.release_idle_control()
        memory.return_freed_memory()
        with suppress(TimeoutError):
            async with asyncio.timeout(_TIDY_SECONDS):
                await asked.wait()
    link.cancel()
