"""The study's figures of errors and of patterns, each for one colour row."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from hemolux.assays.malaria.study.drawings import INKS, LedMap, error_strip
from hemolux.assays.malaria.study.results import Result
from hemolux.optics.geometry import angles_of, colour_of
from hemolux.study import Drawing, Figure


def errors_figure(results: Sequence[Result]) -> Figure:
    most = max(max(result.errors) for result in results)
    rows: dict[str, list[Drawing]] = {
        result.arm.scheme: [
            error_strip(result.errors, most, stands_out=result.arm.scheme == "learned")
        ]
        for result in results
    }
    caption = "Each dot is one trial. The bar and the number are their mean. Shorter is better."
    return Figure("Errors in each trial", caption, ["Missed, plus false alarms"], rows)


def patterns_figure(results: Sequence[Result]) -> Figure:
    drives = {result.arm.scheme: np.array(result.typical_trial.pattern.drive) for result in results}
    peaked: dict[str, NDArray[np.float64]] = {
        scheme: drive / drive.max(axis=1, keepdims=True) for scheme, drive in drives.items()
    }
    has_angles = angles_of(results[0].typical_trial.pattern.lights) is not None
    layout = (
        "The dashed circle is the bright-field cut-off, where the objective's NA is known."
        if has_angles
        else "The LEDs' angles are not known, so the frames lie in rows, in their order."
    )
    caption = (
        "Each scheme in its median trial. A disc's area is the LED's drive, relative to the "
        f"brightest in that exposure. {layout}"
    )
    return _led_figure("Patterns", caption, results[0], peaked)


def spread_figure(learned: Result) -> Figure:
    variance = learned.drives.var(axis=0, ddof=1)
    is_used = learned.drives.any(axis=(0, 1))
    caption = (
        f"Over {len(learned.trials)} trials, with each trial's exposures put in the order that "
        "agrees best and scaled to a peak of 1. The variance of the LEDs in use averages "
        f"{variance[:, is_used].mean():.3f}, and a full disc stands for {variance.max():.3f}."
    )
    rows = {"mean": learned.drives.mean(axis=0), "variance": variance / (variance.max() or 1)}
    return _led_figure("The learned pattern across trials", caption, learned, rows)


def _led_figure(
    title: str, caption: str, result: Result, levels: Mapping[str, NDArray[np.float64]]
) -> Figure:
    trial = result.typical_trial
    lights = trial.pattern.lights
    objective_na = result.design.assay.objective_na(trial.model)
    maps = {}
    for colour in INKS if result.arm.colours == "all" else [result.arm.colours]:
        frames = [
            frame
            for frame, light in enumerate(lights)
            if light.role == "sample" and colour_of(light) == colour
        ]
        if frames:
            maps[colour] = frames, LedMap.of([lights[frame] for frame in frames], objective_na)
    panels = [(exposure, colour) for exposure in range(trial.pattern.exposures) for colour in maps]
    columns = [
        f"Exposure {exposure}{f', {colour}' if colour else ''}" for exposure, colour in panels
    ]

    def drawings(name: str) -> list[Drawing]:
        return [
            maps[colour][1].draw(
                levels[name][exposure, maps[colour][0]], colour, f"{name}: {column}"
            )
            for (exposure, colour), column in zip(panels, columns, strict=True)
        ]

    return Figure(title, caption, columns, {name: drawings(name) for name in levels})
