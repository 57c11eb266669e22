"""A Basler USB camera, by software trigger. Nothing here searches the network."""

import os
import re
from contextlib import AbstractContextManager
from typing import Any

from hardware_agent.drivers.interfaces import Camera, DeviceError, Image, Sensor, reporting
from hardware_agent.drivers.settings import BaslerSettings

_TRANSPORTS = {"usb": "BaslerUsb", "emulator": "BaslerCamEmu"}
_MOSAICS: dict[str, Any] = {"RG": "RGGB", "BG": "BGGR", "GR": "GRBG", "GB": "GBRG"}
# Set where the camera has them.
_LINEAR = {"ExposureAuto": "Off", "GainAuto": "Off", "BalanceWhiteAuto": "Off", "Gamma": 1.0}
TIMEOUT_MS = 5000


def _reporting() -> AbstractContextManager[None]:
    return reporting("The Basler camera", "Check its cable, and close pylon Viewer.")


class Basler(Camera):
    def __init__(self, settings: BaslerSettings) -> None:
        if settings.transport == "emulator":
            os.environ.setdefault("PYLON_CAMEMU", "1")
        from pypylon import genicam, pylon

        self._throw = pylon.TimeoutHandling_ThrowException
        with _reporting():
            # One transport layer, since the factory's own search also asks the network.
            self._layer = pylon.TlFactory.GetInstance().CreateTl(_TRANSPORTS[settings.transport])
            found = [
                device
                for device in self._layer.EnumerateDevices()
                if settings.serial_number in (None, device.GetSerialNumber())
            ]
            if len(found) != 1:
                raise DeviceError(
                    f"Found {len(found)} matching Basler cameras, and need exactly one. "
                    "Check the cable, and serial_number in the settings."
                )
            camera = self._camera = pylon.InstantCamera(self._layer.CreateDevice(found[0]))
            camera.Open()
            camera.PixelFormat.Value = settings.pixel_format
            for name, value in _LINEAR.items():
                if genicam.IsWritable(node := getattr(camera, name, None)):
                    node.Value = value  # type: ignore[union-attr]
            camera.TriggerSelector.Value = "FrameStart"
            camera.TriggerMode.Value = "On"
            camera.TriggerSource.Value = "Software"
            self.sensor = Sensor(
                height=camera.Height.Value,
                width=camera.Width.Value,
                full_scale=2 ** int(re.sub(r"\D", "", settings.pixel_format)) - 1,
                bayer=_MOSAICS.get(settings.pixel_format[5:7]),
                exposure_range_ms=(
                    max(settings.min_exposure_ms, camera.ExposureTime.Min / 1000),
                    min(settings.max_exposure_ms, camera.ExposureTime.Max / 1000),
                ),
            )
            camera.StartGrabbing(pylon.GrabStrategy_OneByOne)

    def expose(self, exposure_ms: float) -> Image:
        camera = self._camera
        with _reporting():
            camera.ExposureTime.Value = exposure_ms * 1000
            camera.WaitForFrameTriggerReady(TIMEOUT_MS, self._throw)  # An early one is ignored.
            camera.ExecuteSoftwareTrigger()
            with camera.RetrieveResult(TIMEOUT_MS + round(exposure_ms), self._throw) as result:
                if not result.GrabSucceeded():
                    raise DeviceError(
                        f"The Basler camera lost a frame: {result.ErrorDescription}. "
                        "Use a shorter cable and a USB 3 port."
                    )
                return Image(result.Array[None], camera.ExposureTime.Value / 1000)

    def close(self) -> None:
        self._camera.Close()
        self._camera.DestroyDevice()
