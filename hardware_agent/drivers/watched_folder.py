"""A camera whose own software saves pictures into a folder. The files are only read."""

import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from hardware_agent.drivers.interfaces import Camera, DeviceError, Image, Sensor, reporting
from hardware_agent.drivers.settings import FolderSettings
from hemolux.errors import InputError

POLL_S = 0.1

# When a file last changed, its size and its path.
Version = tuple[int, int, Path]


class WatchedFolder(Camera):
    def __init__(self, settings: FolderSettings, *, controls_light: bool) -> None:
        self._settings = settings
        # Software that saves continuously began its next picture under the previous light.
        stated = settings.discard_frames
        self._discard = int(controls_light) if stated is None else stated
        self.sensor = Sensor(
            height=settings.height,
            width=settings.width,
            full_scale=2**settings.bits - 1,
            is_colour=settings.colour,
        )
        self._versions()

    def expose(self, exposure_ms: float) -> Image:
        earlier = self._versions()
        # Only a new name counts: a file that changes may be an old picture still being written.
        old = {path for _, _, path in earlier}
        deadline = time.monotonic() + self._settings.timeout_s
        problem = "Save one there from the camera's software, under a new name."
        while time.monotonic() < deadline:
            now = self._versions()
            fresh = sorted(version for version in now if version[2] not in old)
            if len(fresh) > self._discard and fresh[self._discard] in earlier:
                try:
                    return self._read(fresh[self._discard][2])
                except InputError as error:  # It may be only half written.
                    problem = str(error)
            earlier = now
            time.sleep(POLL_S)
        raise DeviceError(
            f"No new picture came to {self._settings.path} within "
            f"{self._settings.timeout_s:g} s. {problem}"
        )

    def glimpse(self, exposure_ms: float) -> Image:
        """The newest whole picture, or black until there is one."""
        for _, _, path in sorted(self._versions(), reverse=True)[:2]:
            with suppress(InputError):
                return self._read(path)
        return Image(np.zeros(self.sensor.shape, np.uint8), None)

    def _versions(self) -> set[Version]:
        from hemolux.formats.images import is_image_name

        with reporting(f"The folder {self._settings.path}", "Check path in the settings."):
            versions = set()
            for path in self._settings.path.iterdir():
                if is_image_name(path.name):
                    with suppress(FileNotFoundError):  # The software may be renaming it.
                        versions.add(((stat := path.stat()).st_mtime_ns, stat.st_size, path))
            return versions

    def _read(self, path: Path) -> Image:
        from hemolux.formats.images import open_capture

        pixels = open_capture(path).read()
        if not self.sensor.is_colour and len(pixels) == 3 and (pixels == pixels[0]).all():
            pixels = pixels[:1]  # Grey, saved as three equal channels.
        if pixels.shape != self.sensor.shape or pixels.max() > self.sensor.full_scale:
            planes, height, width = pixels.shape
            raise DeviceError(
                f"{path.name} has {planes} planes of {width} × {height}, with values up to "
                f"{pixels.max()}. Correct width, height, colour and bits in the settings."
            )
        return Image(np.array(pixels), self._settings.exposure_ms)
