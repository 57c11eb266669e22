"""True outlines: a mask for each image, as outlines/STEM.png beside it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hemolux.errors import InputError
from hemolux.fields import LabelledField
from hemolux.formats.images import open_capture
from hemolux.optics.capture import Capture

OUTLINES = "outlines"


@dataclass(frozen=True, kw_only=True)
class OutlinedField(LabelledField):
    outlines_path: Path

    def read_outlines(self, capture: Capture) -> NDArray[np.bool_]:
        """Whatever is not black is inside, so masks of ones and of object numbers serve too."""
        name = f"{OUTLINES}/{self.outlines_path.name}"
        mask = open_capture(self.outlines_path, name=name)
        if (mask.height, mask.width) != (capture.height, capture.width):
            raise InputError(
                f"{name}: it is {mask.width} × {mask.height} pixels, but {self.name} is "
                f"{capture.width} × {capture.height}"
            )
        return np.asarray(mask.read().any(axis=0))


def outlines_beside(image: Path, stem: str) -> Path | None:
    path = image.parent / OUTLINES / f"{stem}.png"
    return path if path.is_file() else None
