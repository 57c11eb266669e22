"""Simulated unstained slides, drawn as they are needed. Run this to make the starter model."""

from functools import lru_cache, partial

import hemolux
from hemolux.assays import get_assay
from hemolux.fields import LabelledField
from hemolux.optics.capture import Capture
from hemolux.simulate.folder import MAX_SLIDES
from hemolux.simulate.multispectral import MultispectralMicroscope

MICROSCOPES = 4


def training_slides() -> list[LabelledField]:
    return slides(1, count=80, fields=1, side_px=320, infected_share=0.2)


def calibration_slides() -> list[LabelledField]:
    healthy = slides(2, count=16, fields=4, side_px=512, infected_share=0)
    infected = slides(3, count=8, fields=1, side_px=512, infected_share=0.1)
    return healthy + infected


def slides(
    seed: int, *, count: int, fields: int, side_px: int, infected_share: float
) -> list[LabelledField]:
    """Each seed has slides and microscopes of its own."""
    labelled = []
    for slide in range(seed * MAX_SLIDES, seed * MAX_SLIDES + count):
        microscope = microscope_of(slide, side_px)
        for index in range(fields):
            name, drawn = f"{slide}-{index}", (microscope, slide, index, infected_share)
            labels = microscope.film(slide, index, infected_share=infected_share)[1]
            labelled.append(LabelledField(name, partial(_capture, *drawn), labels, str(slide)))
    return labelled


def microscope_of(slide: int, side_px: int) -> MultispectralMicroscope:
    return _microscope(slide // MAX_SLIDES * MICROSCOPES + slide % MICROSCOPES, side_px)


@lru_cache(MICROSCOPES)
def _microscope(seed: int, side_px: int) -> MultispectralMicroscope:
    return MultispectralMicroscope((side_px, side_px), seed=seed)


def _capture(microscope: MultispectralMicroscope, slide: int, index: int, share: float) -> Capture:
    return microscope.field(slide, index, infected_share=share)[0]


if __name__ == "__main__":
    trained = hemolux.train("spectral", training_slides())
    starter = hemolux.calibrate(trained, calibration_slides())
    starter = starter.with_card(command="python -m benchmarks.unstained_slides")
    starter.save(get_assay("spectral").starter_path)
