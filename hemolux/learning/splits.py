"""Keeping validation data apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hemolux.errors import TrainingError
from hemolux.fields import LabelledField


@dataclass(frozen=True)
class Split:
    kept: list[LabelledField]
    held_out: list[LabelledField]
    description: str


def split_by_slide(
    fields: Sequence[LabelledField],
    *,
    held_out_share: float,
    is_positive: Callable[[LabelledField], bool],
    seed: int,
) -> Split:
    """Hold out whole slides, with positives on both sides. A field with no slide stands alone."""
    if any(field.split for field in fields):
        return _as_given(fields, is_positive)
    groups: dict[tuple[bool, str], list[LabelledField]] = {}
    for field in sorted(fields, key=lambda field: field.name):
        groups.setdefault((field.slide is None, field.slide or field.name), []).append(field)
    names_slides = any(field.slide is not None for field in fields)
    unit = "slide" if names_slides else "field"

    positive = [key for key, group in groups.items() if any(map(is_positive, group))]
    if len(positive) < 2:
        raise TrainingError(
            f"Too few {unit}s to split: parasites are labelled in {len(positive)}, and at least "
            "2 are needed, so that the model can be checked on one that it has not seen. "
            "The `slide` column of labels.csv tells slides apart."
        )
    negative = sorted(groups.keys() - set(positive))
    rng = np.random.default_rng(seed)
    held_out: set[tuple[bool, str]] = set()
    for keys, at_least in ((positive, 1), (negative, int(len(negative) > 1))):
        count = max(round(held_out_share * len(keys)), at_least)
        held_out.update(keys[index] for index in rng.permutation(len(keys))[:count])

    description = f"By {unit}: {len(held_out)} of {len(groups)} held out."
    if not names_slides:
        description += " The labels name no slides, so one slide may lie on both sides."
    return Split(
        kept=[field for key, group in groups.items() if key not in held_out for field in group],
        held_out=[field for key, group in groups.items() if key in held_out for field in group],
        description=description,
    )


def _as_given(
    fields: Sequence[LabelledField], is_positive: Callable[[LabelledField], bool]
) -> Split:
    kept = [field for field in fields if field.split != "validation"]
    held_out = [field for field in fields if field.split == "validation"]
    for name, side in (("training", kept), ("validation", held_out)):
        if not any(map(is_positive, side)):
            raise TrainingError(f"No parasite is labelled in the {name} split. Add slides to it.")
    return Split(
        kept, held_out, f"As the dataset's: {len(held_out)} of {len(fields)} fields held out."
    )
