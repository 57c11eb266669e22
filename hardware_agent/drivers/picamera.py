"""A Raspberry Pi camera, through picamera2: raw frames, or finished colour at fixed gains."""

import re
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from picamera2 import Picamera2

from hardware_agent.drivers.interfaces import Camera, DeviceError, Image, Sensor, reporting
from hardware_agent.drivers.settings import PicameraSettings

# A new exposure takes effect some frames after it is asked for.
MAX_FRAMES_TO_SETTLE = 12
# Exposures are whole lines of the sensor.
LINE_US = 100
_UNPACKED = re.compile(r"(?:S([RGB]{4})|R)(\d+)")


def _reporting() -> AbstractContextManager[None]:
    return reporting("The Pi camera", "Check its ribbon cable, and that rpicam-hello works.")


class Picamera(Camera):
    def __init__(self, settings: PicameraSettings) -> None:
        with _reporting():
            camera = self._camera = Picamera2(settings.device)
            mode = max(camera.sensor_modes, key=lambda mode: (mode["size"], mode["bit_depth"]))
            controls: dict[str, Any] = {"AeEnable": False, "AnalogueGain": 1.0}
            if "ColourGains" in camera.camera_controls:
                controls |= {"AwbEnable": False, "ColourGains": settings.colour_gains}
            # One configuration for preview and capture: switching can lose the shading correction.
            camera.configure(
                camera.create_still_configuration(
                    main={"format": "BGR888", "size": mode["size"]},  # Its bytes run R, G, B.
                    raw={"format": mode["unpacked"], "size": mode["size"]},
                    controls=controls,
                )
            )
            camera.start()
            self._stream = "main" if settings.colour else "raw"
            stream = camera.camera_configuration()[self._stream]
            shortest_us, longest_us, _ = camera.camera_controls["ExposureTime"]
            self.sensor = Sensor(
                width=stream["size"][0],
                height=stream["size"][1],
                exposure_range_ms=(
                    max(settings.min_exposure_ms, shortest_us / 1000),
                    min(settings.max_exposure_ms, longest_us / 1000),
                ),
                **(
                    {"full_scale": 255, "is_colour": True}
                    if settings.colour
                    else self._raw_format(stream["format"], mode["bit_depth"])
                ),
            )

    def expose(self, exposure_ms: float) -> Image:
        asked_us = round(exposure_ms * 1000)
        with _reporting():
            self._camera.set_controls({"ExposureTime": asked_us})
            for _ in range(MAX_FRAMES_TO_SETTLE):
                request = self._camera.capture_request(flush=True)
                try:
                    used_us = request.get_metadata()["ExposureTime"]
                    if abs(used_us - asked_us) <= LINE_US + 0.02 * asked_us:
                        return Image(self._planes(request.make_array(self._stream)), used_us / 1000)
                finally:
                    request.release()
        raise DeviceError(
            f"The Pi camera kept an exposure of {used_us / 1000:g} ms, not {exposure_ms:.3g}. "
            "Set min_exposure_ms and max_exposure_ms to what it can do."
        )

    def close(self) -> None:
        self._camera.close()

    def _raw_format(self, name: str, sensor_bits: int) -> dict[str, Any]:
        if not (unpacked := _UNPACKED.fullmatch(name)):
            raise DeviceError(f"The Pi camera gives packed frames ({name}). Upgrade picamera2.")
        # A Pi 5 shifts every depth up to 16 bits. Black levels are always stated at 16.
        bits = int(unpacked[2])
        black_levels = self._camera.capture_metadata().get("SensorBlackLevels", [0])
        return {
            "full_scale": (2**sensor_bits - 1) << (bits - sensor_bits),
            "black_level": np.mean(black_levels) / 2 ** (16 - bits),
            "bayer": unpacked[1],
        }

    def _planes(self, array: Any) -> Any:
        if self.sensor.is_colour:
            return np.moveaxis(array, 2, 0)
        # Raw rows come as bytes, padded at the end.
        rows = array.view(np.uint16) if self.sensor.full_scale > 255 else array
        return rows[None, :, : self.sensor.width]
