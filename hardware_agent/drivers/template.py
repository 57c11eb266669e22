"""A home-built light source, whose serial commands are written in the settings."""

import re

import numpy as np

from hardware_agent.drivers.interfaces import DeviceError, Levels, LightSource
from hardware_agent.drivers.serial_line import GREETING_ATTEMPTS, SerialLine, SilenceError
from hardware_agent.drivers.settings import TemplateSettings
from hemolux.errors import InputError
from hemolux.optics.capture import Light
from hemolux.optics.pattern import DRIVE_STEPS

_LINE = re.compile(r"[^\r\n]+[\r\n]")


class TemplateLight(LightSource):
    def __init__(self, line: SerialLine, settings: TemplateSettings) -> None:
        self._line, self._settings = line, settings
        self._in_step = False
        self.lights = tuple(
            Light(**source.model_dump(exclude={"channel"})) for source in settings.sources
        )
        self.max_total_drive = settings.max_total_drive
        self.can_dim = "{level" in settings.on
        for attempts_left in reversed(range(GREETING_ATTEMPTS)):
            try:
                self.off()
                break
            except SilenceError:
                if not attempts_left:
                    raise
        for command in settings.start:
            self._command(command)

    def show(self, levels: Levels) -> None:
        settings = self._settings
        if not (self.can_dim or np.isin(levels, (0, DRIVE_STEPS)).all()):
            raise InputError("This light can only be on or off, since `on` has no {level}.")
        self.off()
        for source, level in zip(settings.sources, levels.tolist(), strict=True):
            if level:
                own_level = round(level / DRIVE_STEPS * settings.max_level)
                self._command(settings.on.format(channel=source.channel, level=own_level))

    def off(self) -> None:
        self._command(self._settings.off)

    def _command(self, command: str) -> None:
        # After a silence, a late reply would pass for this command's.
        self._line.discard(until_quiet=not self._in_step)
        self._in_step = False
        self._line.write(command + self._settings.line_end)
        deadline = self._line.deadline()
        while True:
            reply = self._line.read_until(_LINE, deadline).strip()
            if self._settings.error.search(reply):
                raise DeviceError(f"{self._line.name} refused {command!r}: {reply}")
            if self._settings.acknowledgement.search(reply):
                self._in_step = True
                return
