import asyncio
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from hardware_agent.enrolment import server_origin
from hardware_agent.link import channel
from hardware_agent.protocol import commands, messages
from hemolux.errors import InputError


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("clinic.example.org", "https://clinic.example.org"),
        (" HTTPS://clinic.example.org:8443/microscopes ", "https://clinic.example.org:8443"),
        ("wss://clinic.example.org", "https://clinic.example.org"),
        ("localhost:8000", "http://localhost:8000"),
        ("ws://[::1]:8000", "http://[::1]:8000"),
    ],
)
def test_an_address_is_read_as_people_type_it(typed, origin):
    assert server_origin(typed) == origin


@pytest.mark.parametrize(
    "typed", ["http://example.org", "ws://192.0.2.1", "http://127.0.0.1.example.org", "ftp://a", ""]
)
def test_a_plain_link_is_refused_except_on_loopback(typed):
    with pytest.raises(InputError, match="https://"):
        server_origin(typed)


def test_the_rate_cap_holds_on_a_simulated_clock(monkeypatch):
    class Socket:
        async def send(self, frame):
            pass

    now = [100.0]

    async def sleep(seconds):
        now[0] += seconds + 1e-9

    async def send_a_megabit():
        capped = channel.Channel(Socket(), max_kbit_s=100)
        for _ in range(10):
            await capped.send(bytes(12_500))
            await capped.ready()

    monkeypatch.setattr(channel.time, "monotonic", lambda: now[0])
    monkeypatch.setattr(channel.asyncio, "sleep", sleep)
    asyncio.run(send_a_megabit())
    assert now[0] == pytest.approx(110)


def test_every_message_and_command_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "protocol.md").read_text()
    kinds = [
        *get_args(messages.Up),
        *get_args(messages.Down),
        *get_args(commands.Command.__origin__),
    ]
    named = {kind.model_fields["type"].default for kind in kinds}
    assert named <= set(re.findall(r"`(\w+)`", page))


def test_the_agent_needs_neither_the_server_nor_torch():
    script = (
        "import sys, hardware_agent.running\n"
        "assert not {'onnxruntime', 'scipy'} & set(sys.modules), 'it is heavy when idle'\n"
        "import hardware_agent.analysis.field\n"
        "assert not {'django', 'celery', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
