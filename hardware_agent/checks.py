"""`hemolux-agent check`."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from hardware_agent.enrolment import Enrolment
from hardware_agent.instrument.check import Checked, check_devices
from hardware_agent.instrument.config import load_config
from hardware_agent.link.connection import explain, open_socket
from hardware_agent.protocol.messages import Hello
from hardware_agent.running import folder_claimed
from hardware_agent.spool.room import Room
from hardware_agent.spool.spool import Spool
from hemolux import __version__
from hemolux.errors import HemoluxError


def check_everything(folder: Path, config_path: Path) -> Iterator[Checked]:
    with folder_claimed(folder):
        try:
            yield from check_devices(load_config(config_path), folder)
        except HemoluxError as error:
            yield Checked("settings", False, str(error))
        yield _checked("spool", lambda: _check_spool(folder))
        yield _checked("server", lambda: asyncio.run(_check_link(folder)))


def _checked(name: str, check: Callable[[], str]) -> Checked:
    try:
        return Checked(name, True, check())
    except Exception as error:
        return Checked(name, False, explain(error))


def _check_spool(folder: Path) -> str:
    with closing(Spool(folder)) as spool:
        status = Room(spool).status()
    if status.refusals:
        raise HemoluxError(f"The server refused a delivery: {status.refusals[0]}")
    if not status.room_bytes:
        raise HemoluxError("The disk is full. Free some of it, or send or export the backlog.")
    return f"Room for {status.room_bytes / 1e9:,.1f} GB. Fields to send: {status.backlog_fields:,}."


async def _check_link(folder: Path) -> str:
    enrolment = Enrolment.load(folder)
    async with open_socket(enrolment) as socket:
        await socket.send(Hello(agent_version=__version__).model_dump_json())
        await socket.recv()
    return f"{enrolment.server} knows this microscope as {enrolment.name}."
