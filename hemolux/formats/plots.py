"""Plots for a study's page."""

from collections.abc import Mapping, Sequence
from html import escape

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

    def text(left: float, top: float, words: str, anchor: str) -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}">{escape(words)}</text>'

    bottom, shapes = TOP_PX + HEIGHT_PX, []
    for step in range(6):
        left, top = place(step / 5 * max(x), step / 5)
        shapes += [
            f'<path d="M{LEFT_PX} {top}h{WIDTH_PX}" stroke="currentColor" opacity=".15"/>',
            text(LEFT_PX - 6, top + 4, f"{step / 5:.1f}", "end"),
            text(left, bottom + 15, f"{step / 5 * max(x):g}", "middle"),
        ]
    shapes.append(text(LEFT_PX + WIDTH_PX / 2, bottom + 31, x_title, "middle"))
    for index, (name, shares) in enumerate(lines.items()):
        top = bottom + 50 + index * LEGEND_ROW_PX
        points = " ".join("{} {}".format(*place(*point)) for point in zip(x, shares, strict=True))
        shapes += [
            f'<path d="M{points} M{LEFT_PX} {top - 4}h26" fill="none" stroke-width="2" '
            f'stroke="{INKS[index]}" stroke-dasharray="{DASHES[index]}"/>',
            text(LEFT_PX + 32, top, name, "start"),
        ]
    width, height = LEFT_PX + WIDTH_PX + 14, bottom + 42 + len(lines) * LEGEND_ROW_PX
    return Drawing(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'role="img" aria-label="{escape(description)}" fill="currentColor" font-size="11">'
        f"{''.join(shapes)}</svg>"
    )
