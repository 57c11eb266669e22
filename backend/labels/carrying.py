"""Carrying labels from one image of a place to another, such as from 40× to 10×."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from django.db import transaction
from numpy.typing import NDArray

from backend.accounts.models import User
from backend.labels.current import current_labels
from backend.labels.models import Label, LabelSource, Verdict
from backend.labels.versions import add_versions, lock_slides
from backend.slides.models import Field
from hemolux.errors import InputError

MAX_RESIDUAL_PX = 10
# With fewer, a fit that allows skew would pass through every point, however badly matched.
_POINTS_FOR_SKEW = 4


@dataclass(frozen=True)
class Carried:
    scale: float
    residual_px: float
    labels: list[Label]
    outside_count: int
    existing_count: int


def fit_points(source: NDArray[np.float64], target: NDArray[np.float64]) -> NDArray[np.float64]:
    """The 2 × 3 matrix that takes (x, y, 1) from `source` to `target`, by least squares."""
    from_middle, to_middle = source - source.mean(axis=0), target - target.mean(axis=0)
    long, short = np.linalg.svd(from_middle, compute_uv=False)
    if long < 1 or np.abs(to_middle).max() < 1:
        raise InputError(
            "The matched points are all in one place. Match points that are far apart."
        )
    if short < 0.05 * long:
        linear = _similarity(from_middle, to_middle)
    elif len(source) < _POINTS_FOR_SKEW:
        # Two cameras may see a slide as mirror images.
        mirror = np.diag([1.0, -1.0])
        fits = (_similarity(from_middle @ turn, to_middle) @ turn for turn in (np.eye(2), mirror))
        linear = min(fits, key=lambda fit: np.square(from_middle @ fit.T - to_middle).sum())
    else:
        linear = np.linalg.lstsq(from_middle, to_middle)[0].T
    return np.column_stack([linear, target.mean(axis=0) - linear @ source.mean(axis=0)])


def _similarity(source: NDArray[np.float64], target: NDArray[np.float64]) -> NDArray[np.float64]:
    before, after = source @ [1, 1j], target @ [1, 1j]
    turn = np.vdot(before, after) / np.vdot(before, before)
    return np.array([[turn.real, -turn.imag], [turn.imag, turn.real]])


@transaction.atomic
def carry_labels(
    field: Field,
    *,
    source: Field,
    points: Sequence[Mapping[str, float]],
    preview: bool,
    author: User,
) -> Carried:
    """A label is carried to a field once, and again only after that copy has been deleted."""
    if not field.capture:
        raise InputError(f"{field.name} has no pixels yet.")
    if source == field or source.session.slide.assay != field.session.slide.assay:
        raise InputError("Carry labels from another field of the same assay.")
    before = np.array([(point["source_x"], point["source_y"]) for point in points])
    after = np.array([(point["x"], point["y"]) for point in points])
    matrix = fit_points(before, after)
    linear, shift = matrix[:, :2], matrix[:, 2]
    residual_px = float(np.hypot(*(before @ linear.T + shift - after).T).max())
    if residual_px > MAX_RESIDUAL_PX and not preview:
        raise InputError(
            f"One matched point is {residual_px:.0f} pixels from where the others put it. "
            "Check that each pair marks the same spot."
        )
    lock_slides([field.session.slide_id])
    labels = current_labels([source.id, field.id])
    present = {label.id for label in labels[field.id]}
    carried, outside_count, existing_count = [], 0, 0
    for label in labels[source.id]:
        if label.x is None or label.y is None or label.verdict == Verdict.REJECTED:
            continue
        x, y = linear @ (label.x, label.y) + shift
        # Sides are scaled and swapped with the turn. The box around a turned box would only grow.
        width, height = np.hypot(*(linear * (label.width or 0, label.height or 0)).T)
        copy_id = uuid.uuid5(field.id, str(label.id))
        if copy_id in present:
            existing_count += 1
        elif not (0 <= x <= field.capture["width"] and 0 <= y <= field.capture["height"]):
            outside_count += 1
        else:
            said = {
                name: getattr(label, name)
                for name in ("class_name", "verdict", "species", "stage", "by_expert")
            }
            box = {} if label.width is None else {"width": width, "height": height}
            carried.append(
                Label(
                    id=copy_id,
                    field=field,
                    x=x,
                    y=y,
                    **box,
                    **said,
                    author=author,
                    source=LabelSource.CARRIED,
                )
            )
    if not preview:
        add_versions([(label, ()) for label in carried])
    scale = float(np.sqrt(abs(np.linalg.det(linear))))
    return Carried(scale, residual_px, carried, outside_count, existing_count)
