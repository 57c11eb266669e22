"""A folder of simulated slides, laid out like any other that Hemolux trains on."""

import csv
import json
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from itertools import product
from pathlib import Path

from hemolux.errors import InputError
from hemolux.fields import Label
from hemolux.optics.capture import Capture
from hemolux.optics.led_array import LedArray
from hemolux.progress import OnProgress, Progress, ignore_progress
from hemolux.simulate.field import (
    INFECTED_SHARE,
    LATE_STAGE_SHARE,
    PARASITES_PER_UL,
    simulate_field,
)
from hemolux.simulate.microscope import SimulatedMicroscope
from hemolux.simulate.slide import Film, SimulatedSlide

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
    # Imported here, to keep an idle agent small.
    from PIL import Image

    from hemolux.formats.outlines import OUTLINES

    if not (1 <= slides <= MAX_SLIDES and fields_per_slide >= 1):
        raise InputError(f"give 1 to {MAX_SLIDES:,} slides, and at least one field for each")
    if min(seed, microscope_seed or 0) < 0:
        raise InputError("seeds cannot be negative")
    require_empty(out)
    microscope = SimulatedMicroscope.for_film(film, seed=microscope_seed, leds=leds)

    paths: list[Path] = []
    labelled = []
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
        write_capture_file(field.capture, path)
        if film == "thick":
            (out / OUTLINES).mkdir(exist_ok=True)
            Image.fromarray(field.outlines).convert("L").save(out / OUTLINES / f"{path.stem}.png")
        labelled.append((path.name, field.labels, slide_name))
        paths.append(path)
        on_progress(Progress("simulating", len(paths), slides * fields_per_slide))

    write_labels(out, labelled)
    lights = [(each.na_x, each.na_y, each.wavelength_nm) for each in microscope.leds.lights]
    write_csv(out / "frames.csv", "na_x,na_y,wavelength_nm", lights)
    return paths


def require_empty(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: already exists and is not an empty folder. Choose another.")


def write_labels(out: Path, fields: Iterable[tuple[str, Sequence[Label], str]]) -> None:
    """Each field is its file's name, its labels and its slide."""
    rows = [
        (name, *box, slide)
        for name, labels, slide in fields
        for box in [astuple(label) for label in labels] or [("",) * 5]
    ]
    write_csv(out / "labels.csv", "file,class,x,y,width,height,slide", rows)


def write_capture_file(capture: Capture, path: Path) -> None:
    """The folder's first capture gives it its setup.toml."""
    import tifffile

    if not path.parent.joinpath("setup.toml").exists():
        # First, so that even an interrupted folder says that it is simulated.
        path.parent.mkdir(parents=True, exist_ok=True)
        settings = capture.optics.model_dump(exclude_defaults=True)
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in settings.items()]
        path.with_name("setup.toml").write_text("".join(lines))
    tifffile.imwrite(path, capture.read(), photometric="minisblack", metadata={"axes": "CYX"})


def write_csv(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows([header.split(","), *rows])
