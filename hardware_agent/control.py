"""One person controls a microscope at a time, whether in a browser or at its own PC."""

import time

from hardware_agent.protocol.commands import Operator
from hemolux.errors import HemoluxError

IDLE_SECONDS = 300


class Control:
    def __init__(self) -> None:
        self.holder: Operator | None = None
        self._used_at = 0.0

    @property
    def is_idle(self) -> bool:
        return time.monotonic() - self._used_at > IDLE_SECONDS

    def take(self, operator: Operator) -> None:
        self.holder = self.holder or operator
        self.use(operator)

    def use(self, operator: Operator) -> None:
        if self.holder is None:
            raise HemoluxError("Take control of the microscope first.")
        if self.holder != operator:
            raise HemoluxError(f"{self.holder.name} has control of this microscope.")
        self.touch()

    def touch(self) -> None:
        self._used_at = time.monotonic()

    def release(self, operator: Operator) -> bool:
        """Says whether they had control."""
        if had := self.holder == operator:
            self.holder = None
        return had
