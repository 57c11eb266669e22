"""An LED matrix on an openUC2 ESP32 board."""

import json
import re
from itertools import count
from typing import Any

import numpy as np

from hardware_agent.drivers.interfaces import DeviceError, Levels, LightSource
from hardware_agent.drivers.serial_line import GREETING_ATTEMPTS, SerialLine, SilenceError
from hardware_agent.drivers.settings import OpenUc2Settings
from hemolux.errors import InputError
from hemolux.optics.led_array import parse_led_array

_MESSAGE = re.compile(r"^\+\+\r?\n(.*?)^--\r?\n", re.MULTILINE | re.DOTALL)
# Keeps a request to the older firmware far below its limit of 8192 bytes.
LEDS_PER_REQUEST = 16


class OpenUc2(LightSource):
    def __init__(self, line: SerialLine, settings: OpenUc2Settings) -> None:
        self._line, self._settings = line, settings
        self._request_ids = count(2)  # A plain success can be {"return": 1}.
        leds = parse_led_array(settings.leds)
        if len(np.unique(leds.wavelength_nm)) != 3:
            raise InputError(f"{settings.leds}: an openUC2 matrix has three colours")
        self.lights = settings.as_mounted(leds)
        self.max_total_drive = settings.max_total_drive
        self._greet()
        if settings.firmware == "current":
            self._check_count(len(leds) // 3)

    def show(self, levels: Levels) -> None:
        by_led = levels.reshape(3, -1).T
        lit = [
            (led, dict(zip("rgb", by_led[led].tolist(), strict=True)))
            for led in np.flatnonzero(by_led.any(axis=1)).tolist()
        ]
        if self._settings.hub75 and len(lit) > 1:
            raise InputError("A HUB75 panel lights one LED at a time, so it cannot show this.")
        self.off()
        if self._settings.firmware == "current":
            # The action "array" is acknowledged, but does nothing.
            for led, colour in lit:
                self._act({"action": "single", "ledIndex": led, **colour})
            return
        for first in range(0, len(lit), LEDS_PER_REQUEST):
            part = [{"id": led, **colour} for led, colour in lit[first : first + LEDS_PER_REQUEST]]
            self._act({"LEDArrMode": 0, "led_array": part})

    def off(self) -> None:
        self._line.discard(until_quiet=False)
        is_current = self._settings.firmware == "current"
        black = [{"id": 0, "r": 0, "g": 0, "b": 0}]
        self._act({"action": "off"} if is_current else {"LEDArrMode": 3, "led_array": black})

    def still_shines(self) -> bool:
        """Some boards switch bright LEDs off after a minute, and say so unasked."""
        return not any("error" in _parsed(text) for text in _MESSAGE.findall(self._line.waiting()))

    def _greet(self) -> None:
        for attempts_left in reversed(range(GREETING_ATTEMPTS)):
            self._line.discard(until_quiet=True)
            try:
                return self.off()
            except SilenceError:
                if not attempts_left:
                    raise
        return None

    def _check_count(self, configured: int) -> None:
        deadline = self._send({"task": "/ledarr_get"})
        while "led" not in (message := self._message(deadline)):
            pass
        if (reported := message["led"].get("count")) != configured:
            raise DeviceError(
                f"{self._line.name} has {reported} LEDs, but the settings describe {configured}. "
                "Correct leds."
            )

    def _act(self, led: dict[str, Any]) -> None:
        """Each request is acknowledged twice, so only its own number counts."""
        request_id = next(self._request_ids)
        deadline = self._send({"task": "/ledarr_act", "qid": request_id, "led": led})
        while True:
            message = self._message(deadline)
            is_done = message.get("qid") == request_id and message.get("state", "done") == "done"
            if is_done or message.get("return") == request_id:
                return

    def _send(self, request: dict[str, Any]) -> float:
        self._line.write(json.dumps(request, separators=(",", ":")) + "\n")
        return self._line.deadline()

    def _message(self, deadline: float) -> dict[str, Any]:
        message = _parsed(_MESSAGE.findall(self._line.read_until(_MESSAGE, deadline))[0])
        if "error" in message or message.get("return") == -1:
            raise DeviceError(
                f"{self._line.name} refused a command: {json.dumps(message)}. "
                "Check firmware and leds in the settings."
            )
        return message


def _parsed(text: str) -> dict[str, Any]:
    """The JSON among any lines of log. A garbled message acknowledges nothing."""
    for line in text.splitlines():
        if line.startswith("{"):
            try:
                return json.loads(line)
            except ValueError:
                continue
    return {}
