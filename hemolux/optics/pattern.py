"""A pattern: non-negative LED drive levels for each of one or more exposures."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

from hemolux.optics.capture import Light

DRIVE_STEPS = 255


class Pattern(BaseModel):
    """`drive[k][n]`, from 0 to 1, is how brightly `lights[n]` shines in exposure `k`.

    The lights are those of the stack that the pattern was made for, frame by frame. They give
    angle and wavelength, which is what lets the pattern move to another array.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    drive: tuple[tuple[float, ...], ...] = Field(min_length=1)
    lights: tuple[Light, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_drive(self) -> "Pattern":
        for levels in self.drive:
            if len(levels) != len(self.lights):
                raise ValueError(f"{len(levels)} drive levels for {len(self.lights)} lights")
            if not (min(levels) >= 0 and 0 < max(levels) <= 1):
                raise ValueError("drive levels run from 0 to 1, and an exposure needs some light")
        return self

    @classmethod
    def quantised(
        cls, drive: NDArray[np.floating], lights: Sequence[Light], *, max_total_drive: float
    ) -> "Pattern":
        """Scale each exposure as far up as the array allows, and round it to 8-bit levels.

        `max_total_drive` is the array's current limit, in LED colours at full brightness.
        """
        ceiling = np.maximum(drive.max(axis=1), drive.sum(axis=1) / max_total_drive)
        exact = drive / ceiling[:, None] * DRIVE_STEPS
        steps = np.round(exact)
        over_limit = steps.sum(axis=1) > max_total_drive * DRIVE_STEPS
        steps[over_limit] = np.floor(exact[over_limit])
        return cls(drive=(steps / DRIVE_STEPS).tolist(), lights=tuple(lights))

    @property
    def exposures(self) -> int:
        return len(self.drive)

    def of_samples(self) -> "Pattern":
        """Without the stack's dark and bright frames, which have no LED of their own."""
        kept = [index for index, light in enumerate(self.lights) if light.role == "sample"]
        return Pattern(
            drive=np.array(self.drive)[:, kept].tolist(),
            lights=tuple(self.lights[index] for index in kept),
        )

    def frame_weights(self, lights: Sequence[Light] = ()) -> NDArray[np.float32]:
        """Exposures × frames, from 0 to 1: each exposure is the sum of weight × frame.

        These are the drive levels, unless the frames were exposed for different times. The
        times are those of `lights`, for a stack other than the one that the pattern was made for.
        """
        return (np.array(self.drive) * exposure_factors(lights or self.lights)).astype(np.float32)


def exposure_factors(lights: Sequence[Light]) -> NDArray[np.float64]:
    """What to multiply each frame by, to bring it to the shortest exposure of a sample."""
    times_ms = [light.exposure_ms for light in lights if light.role == "sample"]
    shortest_ms = min(filter(None, times_ms), default=1.0)
    return np.array([shortest_ms / (light.exposure_ms or shortest_ms) for light in lights])
