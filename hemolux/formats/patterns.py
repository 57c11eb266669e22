"""A pattern as table rows."""

from hemolux.optics.pattern import Pattern
from hemolux.study import Value


def pattern_rows(pattern: Pattern) -> list[dict[str, Value]]:
    """A row for every exposure and frame, both counted from 0, lit or not."""
    return [
        {
            "exposure": exposure,
            "frame": frame,
            "weight": weight,
            **light.model_dump(include={"na_x", "na_y", "wavelength_nm"}),
        }
        for exposure, weights in enumerate(pattern.frame_weights().tolist())
        for frame, (weight, light) in enumerate(zip(weights, pattern.lights, strict=True))
    ]
