"""What a hologram needs, known without reading a pixel."""

from pydantic import BaseModel, ConfigDict, Field

from hemolux.errors import InputError
from hemolux.optics.capture import Capture
from hemolux.reconstruct.result import stated

SPARSITY = 0.05
ITERATIONS = 10
SMALLEST_SIDE_PX = 16


class HologramSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    frame: int | None = Field(None, ge=0, description="Which frame, from 0, if there are several")
    sparsity: float = Field(
        SPARSITY, ge=0, le=1, description="Scattered amplitude below which a pixel counts as clear"
    )
    iterations: int = Field(
        ITERATIONS, ge=0, le=1000, description="Of phase recovery; 0 leaves the twin image in"
    )


def sample_frames(capture: Capture) -> list[int]:
    """The frames that may be holograms. Of a colour photograph, the one nearest the wavelength."""
    if capture.is_colour:
        wavelength_nm = stated(capture, "wavelength_nm")
        return [0 if wavelength_nm >= 585 else 1 if wavelength_nm >= 495 else 2]
    roles = [light.role for light in capture.lights] or ["sample"] * capture.frames
    frames = [frame for frame, role in enumerate(roles) if role == "sample"]
    if not frames:
        raise InputError(f"{capture.name}: frames.csv gives no frame the role sample")
    return frames


def wavelength_nm_of(capture: Capture, frame: int) -> float:
    of_frame = capture.lights[frame].wavelength_nm if capture.lights else None
    return of_frame or stated(capture, "wavelength_nm")


def check_hologram(capture: Capture) -> None:
    stated(capture, "pixel_size_um")
    frames = sample_frames(capture)
    wavelength_nm_of(capture, frames[0])
    if len({(light.na_x, light.na_y) for light in capture.lights if light.role == "sample"}) > 1:
        raise InputError(
            f"{capture.name}: its frames are lit from several angles, so it is an LED stack and no "
            "hologram. Use fpm or dpc."
        )
    if min(capture.height, capture.width) < SMALLEST_SIDE_PX:
        raise InputError(
            f"{capture.name}: {capture.width} × {capture.height} pixels hold too few fringes. "
            f"A hologram needs at least {SMALLEST_SIDE_PX} a side."
        )
    distance_um = capture.optics.distance_um
    if (min(distance_um) if isinstance(distance_um, tuple) else distance_um or 0) < 0:
        raise InputError(
            f"{capture.name}: distance_um is {distance_um}, but it runs from the specimen to the "
            "sensor and cannot be negative. Leave out the sign."
        )
