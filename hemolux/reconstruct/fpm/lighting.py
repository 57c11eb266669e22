"""What a tile's frames show by brightness alone: which LEDs are in the pupil, and glare."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hemolux.reconstruct.fpm.instrument import Instrument
from hemolux.reconstruct.fpm.kernels import RIM_PX
from hemolux.reconstruct.led_stack import Frames

# Of a bright-field frame's light. An LED between these shares is partly in the pupil.
DARK_SHARE, BRIGHT_SHARE = 0.08, 0.75
# An LED well inside the pupil that gives less than this has failed.
DEAD_SHARE = 0.2
# In pupil radii: brightness overrules the geometry only this near the rim.
NEAR_RIM = 0.2
# Too much stray light is soon unlearnt, while too little leaves a false texture that stays.
STRAY_QUANTILE = 0.35
FAINTEST = 1e-9
# The share of their light that frames at the rim start with as glow.
RIM_GLOW = 0.2


@dataclass(frozen=True)
class Lighting:
    """`strays` is LEDs × (glow, offset). Glare adds glow × `veil`, the bright-field picture."""

    is_bright: NDArray[np.bool_]
    is_dark: NDArray[np.bool_]
    is_dead: NDArray[np.bool_]
    # How far inside the rim each LED can be, at least and at most, in pixels.
    depths: NDArray[np.float64]
    strays: Frames
    veil: Frames

    @classmethod
    def of(cls, frames: Frames, instrument: Instrument) -> Self:
        reach = np.hypot(*instrument.positions.T) / instrument.radius
        is_inside = reach <= max(1 - NEAR_RIM, reach.min())
        is_outside = ~is_inside & (reach > 1 + NEAR_RIM)
        means = frames.mean(axis=(1, 2))
        is_dead = is_inside & (means < DEAD_SHARE * np.median(means[is_inside]))
        is_inside &= ~is_dead
        is_outside |= is_dead
        sample = frames[:, ::4, ::4]
        floors = np.maximum(np.quantile(sample, STRAY_QUANTILE, axis=(1, 2)), FAINTEST)
        offset = np.float32(np.median(floors[is_outside]) if is_outside.any() else FAINTEST)
        veil = np.maximum(frames[is_inside].mean(axis=0) - offset, FAINTEST)
        shares = (means - offset) / veil.mean()
        is_bright = is_inside | (~is_outside & (shares > BRIGHT_SHARE))
        # A dense specimen scatters much light into even the frames that are certainly dark.
        scattered = shares[is_outside].max(initial=0)
        is_dark = is_outside | (~is_bright & (shares < max(DARK_SHARE, 2 * scattered)))

        depths = np.tile([-RIM_PX, RIM_PX / 2], (len(frames), 1))
        depths[is_bright], depths[is_dark] = (RIM_PX / 2, np.inf), (-np.inf, -RIM_PX / 2)
        depths[is_inside | is_outside] = -np.inf, np.inf
        offsets = np.minimum(floors, offset)
        glows = np.maximum(floors - offsets, offsets / 10) / np.median(veil)
        strays = np.stack(
            [glows * np.select([is_bright, is_dark], [0, 1], RIM_GLOW), offsets], axis=1
        )
        return cls(is_bright, is_dark, is_dead, depths, strays.astype(np.float32), veil)

    @property
    def is_at_rim(self) -> NDArray[np.bool_]:
        return ~self.is_bright & ~self.is_dark

    def agreeing(self, instrument: Instrument) -> Instrument:
        """With each LED on the side of the rim that its frame shows: the wrong one ruins a tile."""
        reach = np.hypot(*instrument.positions.T)
        allowed = instrument.radius - np.clip(instrument.radius - reach, *self.depths.T)
        stretch = allowed / np.maximum(reach, 1e-9)
        return replace(instrument, positions=instrument.positions * stretch[:, None])
