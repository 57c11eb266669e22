"""Telling whether a field looks like those that a model was trained on.

A network gives no findings on a thin film, or at the wrong magnification, just as it gives none
on a healthy thick film. So a field is first described by its colours and by how much detail it
has at each scale, and compared with the spread of the training fields.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict
from scipy import ndimage

from hemolux.detect.background import (
    BLOCK_PX,
    DARK_FLOOR,
    WINDOW_PX,
    Blocks,
    Survey,
)
from hemolux.detect.quality import fault
from hemolux.detect.view import Planes, View
from hemolux.errors import UnsuitableError
from hemolux.optics.overview import block_means

MIN_SIDE_PX = 96
OCTAVES = 5
USUAL_DETAIL_TRAITS = 10
COLOUR_TRAITS = 4
# For detail that a sliver of light cannot show: as if there were none.
UNKNOWN_TRAIT = -8
# The limit on the root-mean-square deviation of the traits, in standard deviations.
MIN_LIMIT = 1.85
# A change of detail, as a logarithm, that is large enough to name as the cause.
TELLING_CHANGE = 0.35
CELL_OCTAVES = slice(-3, None)

Traits = NDArray[np.float64]


class Appearance(BaseModel):
    """The traits of the training fields. With `is_colour`, the first four describe colour."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    is_colour: bool
    mean: list[float]
    covariance: list[list[float]]
    limit: float

    @classmethod
    def fit(
        cls, fields: Sequence[Traits], *, is_colour: bool, leeway: float, is_rare: Sequence[bool]
    ) -> "Appearance":
        """`leeway` widens every trait's spread, for variation that the fields don't show.

        Traits that are `is_rare` get more room still. They follow the number of parasites and
        white cells, and a healthy slide must pass even if training saw none.
        """
        traits = np.array(fields)
        mean = traits.mean(axis=0)
        rare = np.array(is_rare) if is_rare else np.zeros(len(mean))
        # Few fields understate the spread, so they get more room.
        alone = 0.001 + 0.1 / len(traits) + leeway**2 + 0.02 * rare
        together = leeway**2 + (0.5 + 2 * leeway) ** 2 * np.outer(rare, rare)
        covariance = np.cov(traits.T, bias=True) + np.diag(alone) + together
        usual = np.quantile([_deviation(field - mean, covariance) for field in traits], 0.97)
        return cls(
            is_colour=is_colour,
            mean=mean.tolist(),
            covariance=covariance.round(7).tolist(),
            limit=max(MIN_LIMIT, 1.4 * usual),
        )

    def check(self, traits: Traits, *, octaves: slice, area_px: int = WINDOW_PX**2) -> None:
        """`octaves` are the traits of usual detail, finest first, which tell what is wrong.

        `area_px` is that of one window. The traits of a small one scatter more.
        """
        difference, covariance = traits - self.mean, np.array(self.covariance)
        if _deviation(difference, covariance) <= self.limit * (WINDOW_PX**2 / area_px) ** 0.2:
            return
        colour = slice(COLOUR_TRAITS)
        if self.is_colour and _deviation(difference[colour], covariance[colour, colour]) > 2.5:
            raise UnsuitableError(
                "colour",
                "The colours are outside the range that the model was trained on. "
                "Check the film type, the stain and the white balance.",
            )
        finest, coarsest = difference[octaves][[0, -1]]
        if finest - coarsest < -TELLING_CHANGE:
            raise fault("focus")
        if max(finest, coarsest) < -TELLING_CHANGE:
            raise fault("pale")
        if min(finest, coarsest) > TELLING_CHANGE:
            raise fault("overstained")
        raise UnsuitableError(
            "detail",
            "The size and sharpness of detail are unlike the fields that the model was trained "
            "on. Check the film type, the focus and the magnification.",
        )


def describe(view: View, field: Survey) -> Traits:
    return _photograph_traits(field) if view.is_photograph else _exposure_traits(field)


def octaves_of(view: View) -> slice:
    """Where `describe` puts the usual detail of the first image."""
    start = 3 + (COLOUR_TRAITS if view.is_photograph and view.channels == 3 else 0)
    return slice(start, start + OCTAVES - (not view.is_photograph))


def rare_traits(channels: int, *, is_photograph: bool) -> list[bool]:
    """Which traits of `describe` measure rare detail. They end the list for each image."""
    if is_photograph:
        colours = COLOUR_TRAITS if channels == 3 else 0
        return [False] * (colours + USUAL_DETAIL_TRAITS) + [True] * OCTAVES
    # Exposures lack the finest octave.
    return ([False] * (USUAL_DETAIL_TRAITS - 2) + [True] * (OCTAVES - 1)) * channels


def describe_cells(squares: Planes, *, is_colour: bool) -> Traits:
    """The median traits of cut-out cells: their colours, and their detail at three octaves."""
    levels = np.maximum(squares.mean(axis=(2, 3), keepdims=True), 1e-20)
    contrast = _log(squares / levels)
    traits = []
    if is_colour:
        cells = zip(contrast, levels[..., 0, 0], strict=True)
        traits.append(np.array([_colour_traits(*cell) for cell in cells]))
        contrast = contrast.mean(axis=1, keepdims=True)
    for size in (1, 2, 4):
        if squares.shape[-1] >= 4 * size:
            detail = np.abs(_laplacian(block_means(contrast, size))).mean(axis=(2, 3))
            traits.append(np.log(detail + 5e-4))
    return np.median(np.concatenate(traits, axis=1), axis=0)


def _photograph_traits(field: Survey) -> Traits:
    """The median traits of the best-lit windows, with all that is dark left out as NaN."""
    height, width = (size - size % BLOCK_PX for size in field.windows[0].shape[1:])
    windows = [window[:, :height, :width] / field.levels[:, None, None] for window in field.windows]
    lit = [_clear_blocks(window) for window in windows]
    lit_px = np.array([is_lit.sum() * BLOCK_PX**2 for is_lit in lit])
    if lit_px.max() < MIN_SIDE_PX**2 / 4:
        raise UnsuitableError(
            "dark", "Too much of the field is dark. Check the film type, the stain and the light."
        )
    traits = []
    for index in np.flatnonzero(lit_px >= 0.8 * lit_px.max()):
        contrast = _log(windows[index])
        contrast[:, ~lit[index].repeat(BLOCK_PX, axis=0).repeat(BLOCK_PX, axis=1)] = np.nan
        colours = _colour_traits(contrast, field.levels) if len(contrast) == 3 else []
        traits.append([*colours, *_detail_traits(contrast.mean(axis=0), first_octave=0)])
    return np.nan_to_num(np.median(traits, axis=0), nan=UNKNOWN_TRAIT)


def _clear_blocks(relative: Planes) -> Blocks:
    """Well away from any surround or nucleus, whose edges would outweigh the film's detail."""
    brightness = block_means(relative[:, ::2, ::2], BLOCK_PX // 2).mean(axis=0)
    return ndimage.minimum_filter(brightness > 0.5, 5)


def _exposure_traits(field: Survey) -> Traits:
    """As for a photograph, but without the finest octave, which shows only the camera's noise."""
    traits = [
        np.concatenate(
            [
                _detail_traits(exposure, first_octave=1)
                for exposure in _log(window / field.levels[:, None, None])
            ]
        )
        for window in field.windows
    ]
    return np.median(traits, axis=0)


def _deviation(difference: Traits, covariance: Traits) -> float:
    return float(np.sqrt(difference @ np.linalg.solve(covariance, difference) / len(difference)))


def _log(relative: Planes) -> Planes:
    return np.log(np.maximum(relative, 0) + DARK_FLOOR)


def _colour_traits(contrast: Planes, levels: Planes) -> list[float]:
    """Red and blue against the mean, for the background and for what is stained."""
    coarse = block_means(contrast, 4)
    background = np.log(levels) + np.median(coarse[:, ~np.isnan(coarse[0])], axis=1)
    detail = _laplacian(coarse).reshape(3, -1)
    detail = detail[:, ~np.isnan(detail[0])]
    grey = detail.mean(axis=0)
    stain = detail @ np.sign(grey) / (np.abs(grey).sum() + 1e-6)
    # Doubled, since colours vary less than detail, and the same room is added to every trait.
    return [*2 * (background - background.mean())[::2], *2 * stain[::2]]


def _detail_traits(grey: Planes, *, first_octave: int) -> Traits:
    """The spread of brightness, the usual detail at each octave, and last the rare detail."""
    pyramid = [grey]
    while len(pyramid) < OCTAVES:
        pyramid.append(block_means(pyramid[-1], 2))
    typical, strong, rare = np.transpose(
        [_quantiles(np.abs(_laplacian(level)), [0.5, 0.9, 0.99]) for level in pyramid]
    )
    spread = np.diff(_quantiles(pyramid[2], [0.25, 0.5, 0.75, 0.9]))
    # Strong coarse detail is left out: it leaps when white cells cover a tenth of a window.
    traits = [spread, typical[first_octave:], strong[first_octave:2], rare[first_octave:]]
    return np.log(np.concatenate(traits).astype(np.float64) + 5e-4)


def _quantiles(values: Planes, shares: list[float]) -> Planes:
    # NumPy's vectorised sort beats the partitions of np.quantile, and puts NaN last.
    known = np.count_nonzero(~np.isnan(values))
    return np.sort(values, axis=None)[(np.array(shares) * known).astype(int)]


def _laplacian(planes: Planes) -> Planes:
    sides = planes[..., 1:-1, :-2] + planes[..., 1:-1, 2:]
    return 4 * planes[..., 1:-1, 1:-1] - planes[..., :-2, 1:-1] - planes[..., 2:, 1:-1] - sides
