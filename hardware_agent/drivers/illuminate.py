"""LED arrays that run the Illuminate firmware, in its 1.x or its 2.x dialect."""

import json
import re
import textwrap
from typing import Any

import numpy as np

from hardware_agent.drivers.interfaces import DeviceError, Levels, LightSource, reporting
from hardware_agent.drivers.serial_line import GREETING_ATTEMPTS, SerialLine, SilenceError
from hardware_agent.drivers.settings import IlluminateSettings
from hemolux.optics.led_array import LedArray

TERMINATOR = "-==-"
# A 2.x error has no terminator.
_END = re.compile(rf"{TERMINATOR}\r?\n|ERROR\[\d+\][^\n]*\n")
_REFUSAL = re.compile(r"ERROR.*|Command \[.*\] is not implemented")
_VERSION = re.compile(r"\d+\.\d+\s*$")
_POSITION = re.compile(r'"(\d+)"\s*:\s*(\[[^\]]*\])')
USB_PACKET_BYTES = 64
# A longer reply can overflow Windows' receive buffer.
POSITIONS_PER_REPLY = 50


class _RefusedError(DeviceError):
    pass


class Illuminate(LightSource):
    """Version numbers do not tell the dialects apart, so each ability is probed."""

    def __init__(self, line: SerialLine, settings: IlluminateSettings) -> None:
        self._line = line
        self._in_step = False
        self.max_total_drive = settings.max_total_drive
        self._catch_up(GREETING_ATTEMPTS)
        self._command("machine")
        self.off()
        self._command("ac.0")
        self._attempt("cos.0")
        self._attempt("gs.1")
        self._command(f"sad.{settings.distance_mm}")
        with reporting(line.name, "Its description is unreadable: is the firmware Illuminate?"):
            properties = self._properties()
            self._channels = int(properties["color_channel_count"])
            positions = self._positions(int(properties["led_count"]))
            wavelengths_nm = settings.wavelengths_nm or _wavelengths_nm(properties)
        if len(wavelengths_nm) != self._channels:
            raise DeviceError(
                f"{line.name} has {self._channels} colours. Give wavelengths_nm one value for each."
            )
        self.lights = settings.as_mounted(LedArray.from_positions(positions, wavelengths_nm))
        self._sets_channels = self._channels > 1 and self._attempt("ssc.0.0") is not None
        self._rescales = self._channels > 1 and "255" in self._command("sc.10.20.40")
        self._command("sb.255")

    def show(self, levels: Levels) -> None:
        # Clearing first also keeps the current low while the new pattern builds up.
        self.off()
        by_led = levels.reshape(self._channels, -1).T
        last_sent: dict[str, str] = {}
        for colour in np.unique(by_led[by_led.any(axis=1)], axis=0):
            for setting in self._colour_commands(colour.tolist()):
                name = setting.partition(".")[0]
                if last_sent.get(name) != setting:
                    self._command(setting)
                    last_sent[name] = setting
            leds = " ".join(map(str, np.flatnonzero((by_led == colour).all(axis=1))))
            for part in textwrap.wrap(leds, USB_PACKET_BYTES - len("l.\n")):
                self._command("l." + part.replace(" ", "."))

    def off(self) -> None:
        if not self._in_step:
            # A board whose replies are lost may still obey.
            self._line.write("x\n")
            self._catch_up(1)
        self._command("x")

    def _colour_commands(self, colour: list[int]) -> list[str]:
        if self._channels == 1:
            return [f"sb.{colour[0]}"]
        if self._sets_channels:
            return [f"ssc.{channel}.{level}" for channel, level in enumerate(colour)]
        if not self._rescales:
            return ["sc." + ".".join(map(str, colour))]
        # The output is colour × brightness / 255, rounded down, so the colour is rounded up.
        largest = max(colour)
        scaled = (-(-level * 255 // largest) for level in colour)
        return ["sc." + ".".join(map(str, scaled)), f"sb.{largest}"]

    def _command(self, command: str) -> str:
        self._in_step = False
        self._line.write(command + "\n")
        reply = self._reply(self._line.deadline())
        self._in_step = True
        if "Current output (" in reply:
            raise DeviceError(
                f"{self._line.name} refused a pattern that is over its current limit. "
                "Lower max_current_a in the settings."
            )
        if refusal := _REFUSAL.search(reply):
            raise _RefusedError(f"{self._line.name} refused {command!r}: {refusal[0].strip()}")
        return reply

    def _attempt(self, command: str) -> str | None:
        """The reply, or `None` from a firmware that lacks the command."""
        try:
            return self._command(command)
        except _RefusedError:
            return None

    def _reply(self, deadline: float) -> str:
        return self._line.read_until(_END, deadline).strip().removesuffix(TERMINATOR)

    def _catch_up(self, attempts: int) -> None:
        """Read past any banner or late reply, which would pass for the next acknowledgement."""
        for attempts_left in reversed(range(attempts)):
            self._line.discard(until_quiet=True)
            self._line.write("version\n")
            deadline = self._line.deadline()
            try:
                while not _VERSION.search(self._reply(deadline)):
                    pass
            except SilenceError:
                if not attempts_left:
                    raise
            else:
                self._line.discard(until_quiet=True)
                return

    def _properties(self) -> dict[str, Any]:
        reply = self._attempt("pprops") or self._attempt("pp") or self._command("params")
        return json.loads(reply[reply.index("{") :])

    def _positions(self, count: int) -> list[list[float]]:
        found: dict[int, list[float]] = {}
        for first in range(0, count, POSITIONS_PER_REPLY):
            reply = self._command(f"pledpos.{first}.{min(first + POSITIONS_PER_REPLY, count)}")
            found |= {int(led): json.loads(xyz) for led, xyz in _POSITION.findall(reply)}
        return [found[led] for led in range(count)]


def _wavelengths_nm(properties: dict[str, Any]) -> tuple[float, ...]:
    """Longest first: the domes report their red channel as 480 nm and their blue as 625."""
    in_nm = properties.get("color_channel_center_wavelengths_nm")
    if in_nm is None:
        in_um = properties["color_channel_center_wavelengths"]
        in_nm = {channel: round(1000 * um, 1) for channel, um in in_um.items()}
    return tuple(sorted(in_nm.values(), reverse=True))
