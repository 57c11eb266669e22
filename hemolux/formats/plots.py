"""Plots for a study's page."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

from hemolux.study import Drawing

INKS = ("#3e7bfa", "#e5484d", "#2fa86b", "#d98a1f", "#8b7be8", "#8a8f98")
DASHES = ("", "7 3", "2 3", "9 3 2 3", "4 4", "1 2")
LEFT_PX, TOP_PX, WIDTH_PX, HEIGHT_PX, LEGEND_ROW_PX = 44, 10, 230, 180, 17


def share_plot(
    x: Sequence[float], lines: Mapping[str, Sequence[float]], *, x_title: str, description: str
) -> Drawing:
    """Lines of values from 0 to 1, against an axis from 0."""

    def place(along: float, share: float) -> tuple[float, float]:
        return round(LEFT_PX + along / max(x) * WIDTH_PX, 1), round(
            TOP_PX + (1 - share) * HEIGHT_PX, 1
        )

    bottom, shapes = TOP_PX + HEIGHT_PX, []
    for step in range(6):
        left, top = place(step / 5 * max(x), step / 5)
        shapes += [
            _rule(top),
            _text(LEFT_PX - 6, top + 4, f"{step / 5:.1f}", "end"),
            _text(left, bottom + 15, f"{step / 5 * max(x):g}", "middle"),
        ]
    shapes.append(_text(LEFT_PX + WIDTH_PX / 2, bottom + 31, x_title, "middle"))
    for index, (name, shares) in enumerate(lines.items()):
        top = bottom + 50 + index * LEGEND_ROW_PX
        points = " ".join("{} {}".format(*place(*point)) for point in zip(x, shares, strict=True))
        shapes += [
            f'<path d="M{points} M{LEFT_PX} {top - 4}h26" fill="none" stroke-width="2" '
            f'stroke="{INKS[index]}" stroke-dasharray="{DASHES[index]}"/>',
            _text(LEFT_PX + 32, top, name, "start"),
        ]
    return _drawing(shapes, bottom + 42 + len(lines) * LEGEND_ROW_PX, description)


def box_plot(boxes: Mapping[str, Sequence[float]], *, description: str) -> Drawing:
    """The quartiles and the range of each set of shares, on an axis in percent from 0."""
    most = max((share for shares in boxes.values() for share in shares), default=1)
    step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.2) if most <= 5 * step)
    bottom, pitch = TOP_PX + HEIGHT_PX, WIDTH_PX / max(len(boxes), 1)

    def top_of(share: float) -> float:
        return round(bottom - share / (5 * step) * HEIGHT_PX, 1)

    shapes = []
    for share in np.arange(6) * step:
        shapes += [
            _rule(top_of(share)),
            _text(LEFT_PX - 6, top_of(share) + 4, f"{share:.0%}", "end"),
        ]
    for index, (name, shares) in enumerate(boxes.items()):
        least, low, median, high, greatest = map(top_of, np.quantile(shares, np.arange(5) / 4))
        middle = round(LEFT_PX + (index + 0.5) * pitch, 1)
        shapes += [
            f'<path d="M{middle - 10} {low}h20V{high}h-20z" fill="{INKS[0]}" fill-opacity=".25" '
            f'stroke="{INKS[0]}"/><path d="M{middle} {least}V{low}M{middle} {high}V{greatest}" '
            f'stroke="{INKS[0]}"/><path d="M{middle - 10} {median}h20" stroke="{INKS[1]}" '
            'stroke-width="2"/>',
            # On two lines in turn, so that long names do not collide.
            _text(middle, bottom + 15 + 13 * (index % 2), name, "middle"),
        ]
    return _drawing(shapes, bottom + 34, description)


def _rule(top: float) -> str:
    return f'<path d="M{LEFT_PX} {top}h{WIDTH_PX}" stroke="currentColor" opacity=".15"/>'


def _text(left: float, top: float, words: str, anchor: str) -> str:
    return f'<text x="{left}" y="{top}" text-anchor="{anchor}">{escape(words)}</text>'


def _drawing(shapes: Sequence[str], height: int, description: str) -> Drawing:
    width = LEFT_PX + WIDTH_PX + 14
    return Drawing(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'role="img" aria-label="{escape(description)}" fill="currentColor" font-size="11">'
        f"{''.join(shapes)}</svg>"
    )
