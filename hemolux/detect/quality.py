"""A field's focus, exposure and stain, measured while the patient is still there."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict
from scipy import ndimage

from hemolux.detect.background import DARK_FLOOR, LIT_SHARE, Survey, require_light
from hemolux.detect.view import Planes, View
from hemolux.errors import UnsuitableError

# An edge's slope is compared after each of these two smoothings.
FINE_PX, COARSE_PX = 1, 2.5
MAX_CLIPPED_SHARE = 0.25
# Below this many counts, a photograph's rounding is as large as a faint parasite.
MIN_PHOTOGRAPH_COUNTS = 16

ADVICE = {
    "focus": "The field is out of focus. Refocus, or check the oil, film type and magnification.",
    "overexposed": "The field is overexposed. Dim the light or shorten the exposure.",
    "underexposed": "The field is underexposed. Raise the light or lengthen the exposure.",
    "pale": "The field is too pale. Move on, or check the stain and the magnification.",
    "overstained": "The field is too heavily stained. Move on, or check the film type and rinse.",
    "crowded": "The cells lie on top of one another. Move towards the tail of the film.",
}


def fault(code: str) -> UnsuitableError:
    return UnsuitableError(code, ADVICE[code])


@dataclass(frozen=True)
class Quality:
    """`focus` is one over an edge's blur in working pixels, in the worse part of the field.

    `brightness` is the background in counts, and `contrast` the logarithm of bright over dark.
    """

    focus: float
    brightness: float
    contrast: float
    clipped_share: float

    def as_dict(self) -> dict[str, float]:
        return {name: float(f"{value:.4g}") for name, value in asdict(self).items()}


class QualityLimits(BaseModel):
    """The worst that a model accepts."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    min_focus: float = 0
    min_contrast: float = 0

    @classmethod
    def fit(cls, fields: Sequence[Quality], *, more_blur_px: float) -> "QualityLimits":
        """Somewhat beyond the worst of the training fields, leaving out the odd spoilt one."""
        if not fields:
            return cls()
        focus, contrast = np.quantile([(f.focus, f.contrast) for f in fields], 0.05, axis=0)
        return cls(min_focus=1 / np.hypot(1 / focus, more_blur_px), min_contrast=contrast / 2)

    def check(self, quality: Quality) -> None:
        if quality.contrast < self.min_contrast:
            raise fault("pale")
        if quality.focus < self.min_focus:
            raise fault("focus")


def measure_quality(view: View, field: Survey) -> Quality:
    require_light(field.levels)
    greys = [(window / field.levels[:, None, None]).mean(axis=0) for window in field.windows]
    # An eyepiece's rim is an edge too, but not one of the film.
    lit = [grey for grey in greys if np.mean(grey < LIT_SHARE) < 0.2] or greys
    slopes = np.array([[_steep_slope(grey, px) for px in (FINE_PX, COARSE_PX)] for grey in lit])
    fine, coarse = slopes[slopes[:, 1] >= slopes[:, 1].max() / 3].T
    squared_ratio = np.maximum(fine / (coarse + 1e-9), 1.01) ** 2
    blur_px2 = (COARSE_PX**2 - squared_ratio * FINE_PX**2) / (squared_ratio - 1)
    dark, bright = np.quantile([grey[::4, ::4] for grey in lit], [0.05, 0.95])
    clipped = [np.mean(window[:, ::4, ::4] >= view.ceiling - 0.5) for window in field.windows]
    return Quality(
        focus=1 / float(np.sqrt(max(np.quantile(blur_px2, 0.75), 0.01))),
        brightness=float(field.levels.mean()),
        contrast=float(np.log((max(bright, 0) + DARK_FLOOR) / (max(dark, 0) + DARK_FLOOR))),
        clipped_share=float(np.mean(clipped)),
    )


@contextmanager
def noting(measures: dict[str, float]) -> Iterator[None]:
    """A refusal carries the measures too, or a drifting microscope's trend would look steady."""
    try:
        yield
    except UnsuitableError as error:
        error.quality = measures
        raise


def require_exposure(view: View, quality: Quality) -> None:
    if quality.clipped_share > MAX_CLIPPED_SHARE:
        raise fault("overexposed")
    is_in_counts = view.is_photograph and view.source.dtype.kind in "iu"
    if is_in_counts and quality.brightness < MIN_PHOTOGRAPH_COUNTS:
        raise fault("underexposed")


def _steep_slope(grey: Planes, smoothing_px: float) -> float:
    smooth = ndimage.gaussian_filter(grey, smoothing_px, truncate=3)
    down = smooth[2::2, 1:-1:2] - smooth[:-2:2, 1:-1:2]
    across = smooth[1:-1:2, 2::2] - smooth[1:-1:2, :-2:2]
    slopes = np.sort(np.hypot(down, across), axis=None)
    return float(slopes[-max(len(slopes) // 30, 1) :].mean()) if len(slopes) else 0
