"""The tabs open on this PC. One that falls silent gives up control, and the LEDs go off."""

import time
from typing import TYPE_CHECKING

from hardware_agent.protocol.commands import Operator, ReleaseControl

if TYPE_CHECKING:
    from hardware_agent.core import Agent

# A browser wakes a tab in the background once a minute.
SILENCE_LIMIT_S = 90


class OpenPages:
    def __init__(self, agent: "Agent") -> None:
        self._agent = agent
        self._heard_at: dict[Operator, float] = {}

    def operator_of(self, page: str) -> Operator:
        operator = Operator(id=f"bench-{page}", name="Someone at the microscope")
        self._heard_at[operator] = time.monotonic()
        return operator

    def release_closed(self) -> None:
        for operator, heard_at in list(self._heard_at.items()):
            if time.monotonic() - heard_at > SILENCE_LIMIT_S:
                del self._heard_at[operator]
                self._agent.perform(operator, ReleaseControl())
