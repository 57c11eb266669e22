"""What a label file says, whatever its format."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from hemolux.errors import InputError
from hemolux.fields import Label

# Corners and shares don't turn back into a centre exactly.
_DECIMALS = 6


@dataclass(frozen=True, slots=True)
class DescribedLabel(Label):
    species: str = ""
    stage: str = ""


@dataclass(frozen=True)
class Canvas:
    """What places are measured on: pixels, of an image whose size may be stated, or shares."""

    size: tuple[int, int] | None = None
    is_relative: bool = False

    def place(
        self, labels: Iterable[Label], name: str, width: int, height: int
    ) -> tuple[Label, ...]:
        """In the pixels of the upright image. A centre must lie in it, and a box need not."""
        if self.size not in (None, (width, height)):
            cause = (
                "They were made without the photograph's EXIF rotation"
                if self.size == (height, width)
                else "They may have been made on a resized copy"
            )
            raise InputError(
                f"{name}: its labels are for {self.size[0]} × {self.size[1]} pixels, but the image "
                f"is {width} × {height}. {cause}"
            )
        placed = (
            tuple(_scaled(label, width, height) for label in labels)
            if self.is_relative
            else tuple(labels)
        )
        for label in placed:
            if label.x is None or label.y is None:
                continue
            if not (0 <= label.x <= width and 0 <= label.y <= height):
                raise InputError(
                    f"{name}: the {label.class_name} label at x={label.x:g}, y={label.y:g} is "
                    f"outside the image, which is {width} × {height} pixels"
                )
        return placed


@dataclass(frozen=True)
class ImageLabels:
    """No labels means an image with nothing in it."""

    labels: tuple[Label, ...]
    slide: str | None = None
    canvas: Canvas = Canvas()


@dataclass(frozen=True)
class LabelFile:
    """`images` are by their names as typed. A file that is named after its image has one."""

    name: str
    format: str
    images: Mapping[str, ImageLabels]
    is_named_after_image: bool = False

    @property
    def classes(self) -> set[str]:
        return {label.class_name for image in self.images.values() for label in image.labels}


def enclosing(class_name: str, xs: Sequence[float], ys: Sequence[float]) -> Label:
    """The box round an outline. One of no size is a point."""
    left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
    return _rounded(class_name, (left + right) / 2, (top + bottom) / 2, right - left, bottom - top)


def renamed(labels: Iterable[Label], new_names: Mapping[str, str]) -> tuple[Label, ...]:
    """A class whose new name is empty is left out."""
    return tuple(
        label if name == label.class_name else replace(label, class_name=name)
        for label in labels
        if (name := new_names.get(label.class_name, label.class_name))
    )


def _scaled(label: Label, width: int, height: int) -> Label:
    across, down = ((label.x, label.width), (label.y, label.height))
    x, box_width = ((share or 0) * width for share in across)
    y, box_height = ((share or 0) * height for share in down)
    return _rounded(label.class_name, x, y, box_width, box_height)


def _rounded(class_name: str, *place: float) -> Label:
    x, y, width, height = (round(float(value), _DECIMALS) for value in place)
    if not all(map(math.isfinite, (x, y, width, height))):
        raise ValueError("a place is not a finite number")
    return Label(class_name, x, y, width, height) if width or height else Label(class_name, x, y)
