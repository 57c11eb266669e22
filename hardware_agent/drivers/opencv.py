"""A USB video camera, through OpenCV. Its failures are return values, so each one is checked."""

import math
import sys
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from hardware_agent.drivers.interfaces import Camera, DeviceError, Image, Sensor
from hardware_agent.drivers.settings import OpenCvSettings

# It runs freely: four frames may be queued, one under way and one still at the old exposure.
STALE_FRAMES = 6
_BACKENDS = {"v4l2": cv2.CAP_V4L2, "dshow": cv2.CAP_DSHOW}
_MANUAL_EXPOSURE = {"v4l2": 1, "dshow": 0}


class OpenCvCamera(Camera):
    def __init__(self, settings: OpenCvSettings) -> None:
        self._name, self._is_colour = f"Camera {settings.device}", settings.colour
        self._backend = settings.backend or ("dshow" if sys.platform == "win32" else "v4l2")
        video = self._video = cv2.VideoCapture(settings.device, _BACKENDS[self._backend])
        if not video.isOpened():
            raise DeviceError(
                f"{self._name} cannot be opened. Check the cable and device in the settings, and "
                "close any other program that uses it. On Linux, add this user to the group video."
            )
        if settings.width and settings.height:
            video.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
            video.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
        video.set(cv2.CAP_PROP_AUTO_WB, 0)
        is_manual = video.set(cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL_EXPOSURE[self._backend])
        if not (is_manual or settings.colour):
            raise DeviceError(
                f"{self._name} keeps its automatic exposure, so it can only take photographs. "
                "Set colour = true."
            )
        _, height, width = self._read().shape
        if (settings.width or width, settings.height or height) != (width, height):
            raise DeviceError(f"{self._name} gives {width} × {height}. Correct width and height.")
        limits_ms = (settings.min_exposure_ms, settings.max_exposure_ms)
        self.sensor = Sensor(
            height=height,
            width=width,
            full_scale=255,
            is_colour=settings.colour,
            exposure_range_ms=limits_ms if is_manual else None,
        )

    def expose(self, exposure_ms: float) -> Image:
        used_ms = self._set_exposure(exposure_ms) if self.sensor.exposure_range_ms else None
        for _ in range(STALE_FRAMES):
            self._video.grab()
        return Image(self._read(), used_ms)

    def close(self) -> None:
        self._video.release()

    def _set_exposure(self, exposure_ms: float) -> float:
        """Video4Linux counts tenths of a millisecond, and DirectShow powers of two of a second."""
        is_v4l2 = self._backend == "v4l2"
        value = round(exposure_ms * 10) if is_v4l2 else math.floor(math.log2(exposure_ms / 1000))
        if not self._video.set(cv2.CAP_PROP_EXPOSURE, value):
            raise DeviceError(
                f"{self._name} refused an exposure of {exposure_ms:.3g} ms. "
                "Set min_exposure_ms and max_exposure_ms to what it can do."
            )
        value_read = self._video.get(cv2.CAP_PROP_EXPOSURE)
        return value_read / 10 if is_v4l2 else 1000 * 2**value_read

    def _read(self) -> NDArray[Any]:
        has_frame, bgr = self._video.read()
        if not has_frame:
            raise DeviceError(f"{self._name} gave no frame. Check its cable.")
        if self._is_colour:
            return np.moveaxis(bgr[..., ::-1], 2, 0)
        # The brightest colour, so that one that saturates is seen to.
        return np.atleast_3d(bgr).max(axis=2)[None]
