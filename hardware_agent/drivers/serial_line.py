"""A serial port that carries one command at a time."""

import re
import time
from contextlib import AbstractContextManager

import serial

from hardware_agent.drivers.interfaces import DeviceError, reporting
from hardware_agent.drivers.settings import SerialSettings

# A board that has said nothing for this long has finished its banner or its late reply.
QUIET_S = 0.1
# Opening the port restarts some boards, which then miss the first commands.
GREETING_ATTEMPTS = 3


class SilenceError(DeviceError):
    pass


class SerialLine:
    def __init__(self, settings: SerialSettings) -> None:
        self.name = f"The light on {settings.port}"
        self._timeout_s = settings.timeout_s
        self._unread = ""
        with self._reporting():
            self._port = serial.Serial(
                settings.port,
                settings.baud,
                timeout=QUIET_S,
                write_timeout=settings.timeout_s,
                exclusive=True,
            )

    def close(self) -> None:
        self._port.close()

    def write(self, line: str) -> None:
        """In one piece, since firmware mangles a line that pauses."""
        with self._reporting():
            self._port.write(line.encode())

    def deadline(self) -> float:
        return time.monotonic() + self._timeout_s

    def read_until(self, end: re.Pattern[str], deadline: float) -> str:
        """All that comes, up to and including the first match of `end`."""
        while not (match := end.search(self._unread)):
            if time.monotonic() > deadline:
                raise SilenceError(
                    f"{self.name} did not answer within {self._timeout_s:g} s. "
                    "Check its power and cable, and the port, baud and driver in the settings."
                )
            self._unread += self._read(least=1)
        reply, self._unread = self._unread[: match.end()], self._unread[match.end() :]
        return reply

    def waiting(self) -> str:
        """What has come unasked. It stays to be read."""
        self._unread += self._read(least=0)
        return self._unread

    def discard(self, *, until_quiet: bool) -> None:
        deadline = self.deadline()
        while self._read(least=int(until_quiet)) and time.monotonic() < deadline:
            pass
        self._unread = ""

    def _read(self, *, least: int) -> str:
        with self._reporting():
            return self._port.read(max(self._port.in_waiting, least)).decode(errors="replace")

    def _reporting(self) -> AbstractContextManager[None]:
        return reporting(
            self.name,
            "Check the cable and the port's name, and close any other program that uses it. "
            "On Linux, add this user to the group dialout.",
        )
