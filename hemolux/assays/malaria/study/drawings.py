"""SVG drawings: levels on the map of an LED array, and errors trial by trial."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hemolux.optics.capture import Light
from hemolux.optics.geometry import angles_of
from hemolux.study import Drawing

INKS = {"red": "#e5484d", "green": "#2fa86b", "blue": "#3e7bfa", None: "#8b7be8"}
MAP_PX = 136
STRIP_PX = 880
BAR_START_PX = 64


@dataclass(frozen=True)
class LedMap:
    """Where LEDs are drawn, in a square from -1 to 1. `cut_off` is the objective's NA there."""

    places: NDArray[np.float64]
    radius: float
    cut_off: float | None

    @classmethod
    def of(cls, lights: Sequence[Light], objective_na: float | None) -> "LedMap":
        """With no angles, the frames lie in rows, in their order."""
        places = angles_of(lights)
        if places is None:
            side = math.ceil(math.sqrt(len(lights)))
            places = np.column_stack(np.divmod(np.arange(len(lights)), side)[::-1]) - (side - 1) / 2
            objective_na = None
        extent = max(np.abs(places).max(), objective_na or 0) or 1
        distinct = np.unique(places, axis=0) / extent
        gaps = KDTree(distinct).query(distinct, k=[2])[0]
        radius = float(np.clip(0.46 * gaps.min(), 0.02, 0.13))
        scale = (0.98 - radius) / extent
        return cls(places * scale, radius, objective_na and objective_na * scale)

    def draw(self, levels: NDArray[np.float64], colour: str | None, description: str) -> Drawing:
        """A disc's area is its level, from 0 to 1."""
        half = MAP_PX / 2

        def circles(radii: NDArray[np.float64]) -> str:
            return "".join(
                f'<circle cx="{x * half:.1f}" cy="{y * half:.1f}" r="{radius * half:.1f}"/>'
                for (x, y), radius in zip(self.places, radii, strict=True)
                if radius
            )

        sockets = circles(np.full(len(levels), self.radius))
        shapes = (
            f'<g fill="currentColor" opacity=".09">{sockets}</g>'
            f'<g fill="{INKS[colour]}">{circles(self.radius * np.sqrt(levels))}</g>'
        )
        if self.cut_off:
            shapes += (
                f'<circle class="cut-off" r="{self.cut_off * half:.1f}" fill="none" '
                'stroke="currentColor" stroke-dasharray="3 3" opacity=".8"/>'
            )
        return _drawing(shapes, (-half, -half, MAP_PX, MAP_PX), description)


def error_strip(errors: Sequence[int], most: int, *, stands_out: bool) -> Drawing:
    """A bar for the mean and a dot for each trial, on a scale that ends at `most`."""
    scale = (STRIP_PX - BAR_START_PX - 5) / max(most, 1)
    ink, mean = INKS[None] if stands_out else "currentColor", float(np.mean(errors))
    dots = "".join(
        f'<circle cx="{BAR_START_PX + count * scale:.1f}" cy="11" r="3.5"/>' for count in errors
    )
    shapes = (
        f'<rect x="{BAR_START_PX}" y="2" width="{mean * scale:.1f}" height="18" fill="{ink}" '
        f'opacity="{0.45 if stands_out else 0.15}"/><g fill="{ink}" opacity=".75">{dots}</g>'
        f'<text x="{BAR_START_PX - 12}" y="15.5" text-anchor="end" fill="currentColor">'
        f"{mean:,.1f}</text>"
    )
    return _drawing(shapes, (0, 0, STRIP_PX, 22), f"Errors: {', '.join(map(str, errors))}")


def _drawing(shapes: str, box: tuple[float, float, int, int], description: str) -> Drawing:
    return Drawing(
        f'<svg role="img" viewBox="{" ".join(map(str, box))}" width="{box[2]}" height="{box[3]}">'
        f"<title>{escape(description)}</title>{shapes}</svg>"
    )
