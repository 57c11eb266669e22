"""A folder of simulated slides, laid out like any other that Hemolux trains on."""

import csv
import json
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from itertools import product
from pathlib import Path

from hemolux.errors import InputError
from hemolux.optics.led_array import LedArray
from hemolux.progress import OnProgress, Progress, ignore_progress
from hemolux.simulate.field import (
    INFECTED_SHARE,
    LATE_STAGE_SHARE,
    PARASITES_PER_UL,
    SimulatedField,
    simulate_field,
)
from hemolux.simulate.microscope import SimulatedMicroscope
from hemolux.simulate.slide import Film, SimulatedSlide

OUTLINES_FOLDER = "outlines"
# Each folder's seed has this many slide seeds to itself.
MAX_SLIDES = 10_000


def write_folder(
    film: Film,
    out: Path,
    *,
    seed: int = 0,
    slides: int = 12,
    fields_per_slide: int = 1,
    size_px: int | tuple[int, int] | None = None,
    microscope_seed: int | None = 0,
    leds: LedArray | None = None,
    infected_share: float = INFECTED_SHARE,
    late_stage_share: float = LATE_STAGE_SHARE,
    parasites_per_ul: float = PARASITES_PER_UL,
    noisy: bool = True,
    on_progress: OnProgress = ignore_progress,
) -> list[Path]:
    """Write one TIFF stack for each field into a new or empty folder, and return their paths.

    Folders with different seeds share no slide. They share the microscope, unless
    `microscope_seed` differs. The other options are those of `simulate_field`.
    """
    if not (1 <= slides <= MAX_SLIDES and fields_per_slide >= 1):
        raise InputError(f"give 1 to {MAX_SLIDES:,} slides, and at least one field for each")
    if min(seed, microscope_seed or 0) < 0:
        raise InputError("seeds cannot be negative")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: already exists and is not an empty folder. Choose another.")
    microscope = SimulatedMicroscope.for_film(film, seed=microscope_seed, leds=leds)

    paths: list[Path] = []
    label_rows: list[Sequence[object]] = []
    for slide_index, field_index in product(range(slides), range(fields_per_slide)):
        field = simulate_field(
            microscope,
            SimulatedSlide.from_seed(film, seed * MAX_SLIDES + slide_index),
            seed=field_index,
            size_px=size_px,
            infected_share=infected_share,
            late_stage_share=late_stage_share,
            parasites_per_ul=parasites_per_ul,
            noisy=noisy,
        )
        slide_name = f"sim-{film}-{seed}-{slide_index + 1:02}"
        path = out / f"{slide_name}-field-{field_index + 1:02}.tif"
        _write_field(field, path, with_outlines=film == "thick")
        boxes = [astuple(label) for label in field.labels] or [("",) * 5]
        label_rows += [(path.name, *box, slide_name) for box in boxes]
        paths.append(path)
        on_progress(Progress("simulating", len(paths), slides * fields_per_slide))

    _write_csv(out / "labels.csv", "file,class,x,y,width,height,slide", label_rows)
    lights = [(each.na_x, each.na_y, each.wavelength_nm) for each in microscope.leds.lights]
    _write_csv(out / "frames.csv", "na_x,na_y,wavelength_nm", lights)
    return paths


def _write_field(field: SimulatedField, path: Path, *, with_outlines: bool) -> None:
    # Imported here, to keep an idle agent small.
    import tifffile
    from PIL import Image

    if not path.parent.joinpath("setup.toml").exists():
        # First, so that even an interrupted folder says that it is simulated.
        path.parent.mkdir(parents=True, exist_ok=True)
        settings = field.capture.optics.model_dump(exclude_defaults=True)
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in settings.items()]
        path.with_name("setup.toml").write_text("".join(lines))
    tifffile.imwrite(path, field.capture.read(), photometric="minisblack", metadata={"axes": "CYX"})
    if with_outlines:
        folder = path.with_name(OUTLINES_FOLDER)
        folder.mkdir(exist_ok=True)
        Image.fromarray(field.outlines).convert("L").save(folder / f"{path.stem}.png")


def _write_csv(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows([header.split(","), *rows])
