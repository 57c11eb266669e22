"""What a study will train, and on which slides. All that can be refused is refused here."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hemolux.assays.labelling import is_cut_out
from hemolux.assays.malaria.film import FilmAssay
from hemolux.assays.malaria.settings import FilmSettings
from hemolux.assays.malaria.study.settings import Colours, IlluminationStudy
from hemolux.detect.imaging import describe_frames
from hemolux.errors import InputError, TrainingError
from hemolux.fields import LabelledField
from hemolux.formats.outlines import OutlinedField
from hemolux.learning.lighting import require_same_light, stack_of
from hemolux.learning.splits import split_by_slide
from hemolux.optics.capture import Capture
from hemolux.optics.schemes import SCHEMES, Scheme, fixed_drives
from hemolux.progress import OnProgress, Progress

TWO_EXPOSURE_SCHEMES = ("ring", "pair")
# Enough of a frame to tell one recording from another.
FINGERPRINT_PX = 256


@dataclass(frozen=True)
class Arm:
    """One entry of the paper's tables."""

    colours: Colours
    scheme: Scheme


@dataclass(frozen=True)
class Design:
    """`refusals` say why an arm cannot be shown. A fingerprint changes when its fields do."""

    assay: FilmAssay
    settings: FilmSettings
    trials: int
    arms: list[Arm]
    refusals: dict[Arm, str]
    training: Sequence[LabelledField]
    test: Sequence[LabelledField]
    training_fingerprint: str
    test_fingerprint: str
    split: str
    is_transfer: bool
    simulated: bool

    @cached_property
    def are_cut_outs(self) -> bool:
        return any(map(is_cut_out, self.test))

    @property
    def is_detection(self) -> bool:
        """Whole thick fields have no countable negatives, and so no accuracy."""
        return self.assay.name == "thick" and not self.are_cut_outs

    def seed_of(self, trial: int) -> int:
        return (self.settings.seed + trial) % 2**32

    def settings_of(self, arm: Arm, trial: int) -> FilmSettings:
        return self.settings.model_copy(update={**vars(arm), "seed": self.seed_of(trial)})


def design_study(
    assay: FilmAssay,
    fields: Sequence[LabelledField],
    test_fields: Sequence[LabelledField] | None,
    settings: FilmSettings,
    study: IlluminationStudy,
    on_progress: OnProgress,
) -> Design:
    if settings.scheme != "learned":
        raise InputError("A study takes `schemes`, a list, in place of `scheme`.")
    if study.colour_rows and settings.colours != "all":
        raise InputError("Give either colours or colour rows, not both.")

    def is_positive(field: LabelledField) -> bool:
        return any(label.class_name in assay.infected_classes for label in field.labels)

    if not any(map(is_positive, fields)):
        raise TrainingError("No parasite is labelled, so there is nothing to learn.")
    first = fields[0].open()
    if first.is_colour or first.frames <= settings.exposures:
        raise TrainingError(
            "A study needs LED stacks with more frames than exposures, but "
            f"{first.name} is {describe_frames(first.frames, first.is_colour)}."
        )
    rows = study.colour_rows or [settings.colours]
    arms = [Arm(colours, scheme) for colours in rows for scheme in study.schemes or SCHEMES]
    refusals = _refusals(arms, first, settings)
    if len(refusals) == len(arms):
        raise TrainingError(refusals[arms[-1]])

    if test_fields is None:
        split = split_by_slide(
            fields, held_out_share=study.test_share, is_positive=is_positive, seed=settings.seed
        )
        training, test, description = split.kept, split.held_out, split.description
        if len({field.slide or field.name for field in training if is_positive(field)}) < 2:
            raise TrainingError(
                "Too few slides to split: a study needs parasites on one slide to score on, and "
                "on two more to train and choose a threshold. Add slides, or give a test folder."
            )
    else:
        training, test = list(fields), list(test_fields)
        description = "Scored on a separate test folder."
        if not any(map(is_positive, test)):
            raise TrainingError("No parasite is labelled in the test folder.")

    pixel_digests, digests, simulated = [], [], False
    for done, field in enumerate([*training, *test], 1):
        capture = field.open()
        require_same_light(capture, first)
        simulated |= capture.optics.simulated
        pixel_digests.append(_pixel_digest(capture))
        digests.append(_field_digest(field, capture, pixel_digests[-1]))
        on_progress(Progress("Checking fields", done, len(training) + len(test)))
    if test_fields is not None:
        _require_unseen(training, test, pixel_digests)
    return Design(
        assay=assay,
        settings=settings,
        trials=study.trials,
        arms=arms,
        refusals=refusals,
        training=training,
        test=test,
        training_fingerprint=digest_of(digests[: len(training)]),
        test_fingerprint=digest_of(digests[len(training) :]),
        split=description,
        is_transfer=test_fields is not None,
        simulated=simulated,
    )


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _refusals(arms: Sequence[Arm], first: Capture, settings: FilmSettings) -> dict[Arm, str]:
    refusals, stacks = {}, {}
    for arm in arms:
        try:
            if arm.colours not in stacks:
                in_colour = settings.model_copy(update={"colours": arm.colours})
                stacks[arm.colours] = stack_of(first, in_colour)
            stack = stacks[arm.colours]
            if arm.scheme in TWO_EXPOSURE_SCHEMES and settings.exposures < 2:
                raise TrainingError(f"The {arm.scheme} scheme needs two exposures.")
            if stack and arm.scheme != "learned":
                fixed_drives(
                    arm.scheme,
                    stack.usable_lights,
                    objective_na=stack.objective_na,
                    exposures=settings.exposures,
                    rng=np.random.default_rng(0),
                )
        except TrainingError as error:
            refusals[arm] = str(error)
    return refusals


def _pixel_digest(capture: Capture) -> str:
    starts = (max(size - FINGERPRINT_PX, 0) // 2 for size in (capture.height, capture.width))
    middle = (slice(start, start + FINGERPRINT_PX) for start in starts)
    frames = slice(None, None, max(capture.frames // 4, 1))
    return hashlib.sha256(capture.read(frames, *middle).tobytes()).hexdigest()


def _field_digest(field: LabelledField, capture: Capture, pixel_digest: str) -> str:

    outlines = (
        np.packbits(field.read_outlines(capture)).tobytes()
        if isinstance(field, OutlinedField)
        else b""
    )
    described = (field.name, field.slide, field.labels, capture.optics, capture.lights)
    return digest_of(described, pixel_digest, outlines)


def _require_unseen(
    training: Sequence[LabelledField], test: Sequence[LabelledField], pixel_digests: Sequence[str]
) -> None:
    seen_slides = {field.slide.casefold() for field in training if field.slide}
    seen_pixels = dict(zip(pixel_digests, training, strict=False))
    for field, digest in zip(test, pixel_digests[len(training) :], strict=True):
        if field.slide and field.slide.casefold() in seen_slides:
            raise TrainingError(
                f"Slide {field.slide} is in both folders, so its score would not be of an unseen "
                "slide. Take it out of one, or rename it if they are different slides."
            )
        if digest in seen_pixels:
            raise TrainingError(
                f"{field.name} in the test folder is the same image as "
                f"{seen_pixels[digest].name}, which is trained on. Take it out of one folder."
            )
