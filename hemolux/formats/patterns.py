"""A pattern as table rows."""

from hemolux.optics.pattern import Pattern
from hemolux.study import Value


def pattern_rows(pattern: Pattern) -> list[dict[str, Value]]:
    """A row for every exposure and frame, both counted from 0, lit or not."""
    has_modes = any(light.mode != "transmission" for light in pattern.lights)
    return [
        {
            "exposure": exposure,
            "frame": frame,
            "weight": weight,
            **light.model_dump(include={"na_x", "na_y", "wavelength_nm"}),
            **({"mode": light.mode} if has_modes else {}),
        }
        for exposure, weights in enumerate(pattern.frame_weights().tolist())
        for frame, (weight, light) in enumerate(zip(weights, pattern.lights, strict=True))
    ]
