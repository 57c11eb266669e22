"""The thick-film model's map of parasite pixels, and its score against true outlines."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from skimage.draw import ellipse

from hemolux.assays.interface import Evaluation, PixelMap
from hemolux.assays.labelling import is_cut_out
from hemolux.assays.malaria.thick_detector import ThickDetector
from hemolux.clinical.films import PARASITE
from hemolux.detect.dense import UNLIT_LOGIT, at_source_pixels, dense_logits
from hemolux.detect.view import Planes, View
from hemolux.errors import InputError, UnsuitableError
from hemolux.fields import UNSURE, LabelledField
from hemolux.formats.outlines import OutlinedField
from hemolux.formats.pictures import stretched
from hemolux.learning.metrics import Confusion
from hemolux.optics.capture import EVERYTHING, Capture
from hemolux.progress import OnProgress, Progress, ignore_progress

MARKED_PROBABILITY = 0.5


def parasite_probabilities(
    detector: ThickDetector, view: View, on_progress: OnProgress = ignore_progress
) -> Planes:
    """For each pixel of the view's source. Raises `UnsuitableError`."""
    network = detector.network
    channel = network.outputs.inside.start + detector.classes.index(PARASITE)
    levels = detector.checked_survey(view)[0].levels
    logits = dense_logits(view, levels, network, channel, on_progress=on_progress)
    if (logits == UNLIT_LOGIT).all():
        raise UnsuitableError("dark", "No part of the field is lit. Check the light.")
    enlarged = at_source_pixels(logits, view)
    return expit(enlarged, out=enlarged)


def map_parasites(detector: ThickDetector, capture: Capture, on_progress: OnProgress) -> PixelMap:
    view = detector.view(capture)
    probabilities = parasite_probabilities(detector, view, on_progress)
    pixels = np.asarray(view.source[EVERYTHING, EVERYTHING, EVERYTHING])
    if not capture.is_colour:
        pixels = pixels[[pixels.mean(axis=(1, 2)).argmax()]]
    shown = pixels if pixels.dtype == np.uint8 else stretched(pixels)
    picture = np.broadcast_to(np.moveaxis(shown, 0, -1), (*probabilities.shape, 3))
    is_marked = probabilities >= MARKED_PROBABILITY
    return PixelMap(probabilities, is_marked, picture, capture.optics.simulated)


def judge_pixels(
    detector: ThickDetector, fields: Sequence[LabelledField], on_progress: OnProgress
) -> Evaluation:
    """Stacks are scored on real exposures, with seeded noise."""
    if any(map(is_cut_out, fields)):
        raise InputError("A pixel map is scored on whole fields, and these are cut-outs.")
    noise = np.random.default_rng(0)
    total, unsuitable, simulated = Confusion(0, 0, 0), {}, False
    for done, field in enumerate(fields, 1):
        capture = field.open()
        simulated |= capture.optics.simulated
        try:
            probabilities = parasite_probabilities(detector, detector.view(capture, noise=noise))
        except UnsuitableError as error:
            unsuitable[field.name] = str(error)
            probabilities = np.zeros((capture.height, capture.width), np.float32)
        parameters = detector.parameters
        size_px = parameters.object_size_px * parameters.imaging.enlargement(capture)
        is_marked = probabilities >= MARKED_PROBABILITY
        total += confusion_of(is_marked, field, capture, size_px=size_px)
        on_progress(Progress("Evaluating pixels", done, len(fields)))
    return Evaluation(
        scores={
            "iou": total.iou,
            "pixel_accuracy": total.accuracy,
            "precision": total.precision,
            "recall": total.recall,
            "threshold": MARKED_PROBABILITY,
        },
        counts={"fields": len(fields), "unsuitable_fields": len(unsuitable), **vars(total)},
        unsuitable=unsuitable,
        simulated=simulated,
        truth=describe_truth(fields),
    )


def confusion_of(
    is_marked: NDArray[np.bool_], field: LabelledField, capture: Capture, *, size_px: float
) -> Confusion:
    """Pixels under an `unsure` label are left out. A label with no box is `size_px` wide."""

    def ellipses(class_name: str) -> NDArray[np.bool_]:
        mask = np.zeros(is_marked.shape, bool)
        for label in field.labels:
            if label.class_name == class_name and label.x is not None and label.y is not None:
                radii = ((label.height or size_px) / 2, (label.width or size_px) / 2)
                mask[ellipse(label.y - 0.5, label.x - 0.5, *radii, shape=mask.shape)] = True
        return mask

    is_true = (
        field.read_outlines(capture) if isinstance(field, OutlinedField) else ellipses(PARASITE)
    )
    is_sure = ~ellipses(UNSURE)
    return Confusion.of(is_marked[is_sure], is_true[is_sure])


def describe_truth(fields: Sequence[LabelledField]) -> str:
    outlined = sum(isinstance(field, OutlinedField) for field in fields)
    outlines, ellipses = "the masks in outlines/", "the ellipses inscribed in the label boxes"
    if 0 < outlined < len(fields):
        return f"{outlines} for {outlined:,} of {len(fields):,} fields, else {ellipses}"
    return outlines if outlined else ellipses
