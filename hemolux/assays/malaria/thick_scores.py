"""Scoring a thick-film model against labels."""

from collections.abc import Sequence

import numpy as np

from hemolux.assays.labelling import Outcome, is_cut_out, judge_candidates, judged_field
from hemolux.assays.malaria.thick_detector import ThickDetector
from hemolux.clinical.films import PARASITE, WHITE_CELL
from hemolux.detect.view import View
from hemolux.errors import UnsuitableError
from hemolux.fields import UNSURE, Finding, JudgedField, LabelledField
from hemolux.optics.capture import Capture
from hemolux.progress import OnProgress, Progress

CLASSES = (PARASITE, WHITE_CELL)


def judge_fields(
    detector: ThickDetector, fields: Sequence[LabelledField], on_progress: OnProgress, stage: str
) -> Outcome:
    """Stacks are scored on real exposures, with seeded noise."""
    noise = np.random.default_rng(0)
    are_cut_outs = any(map(is_cut_out, fields))
    judged, unsuitable, simulated = [], {}, False
    for done, field in enumerate(fields, 1):
        capture = field.open()
        simulated |= capture.optics.simulated
        try:
            view = detector.view(capture, noise=noise)
            judge = _judge_cut_out if are_cut_outs else _judge_field
            judged.append(judge(detector, field, capture, view))
        except UnsuitableError as error:
            unsuitable[field.name] = str(error)
            judged.append(judged_field(field, [], [PARASITE]))
        on_progress(Progress(stage, done, len(fields)))
    return Outcome(tuple(judged), unsuitable, simulated)


def _judge_field(
    detector: ThickDetector, field: LabelledField, capture: Capture, view: View
) -> JudgedField:
    analysis = detector.analyse(view, min_score=0)
    pairs = judge_candidates(
        [finding for finding in analysis.findings if finding.class_name == PARASITE],
        field.labels,
        [PARASITE],
        radius_px=detector.match_radius_px(capture),
    )
    others = [finding for finding in analysis.findings if finding.class_name != PARASITE]
    return judged_field(field, pairs, [PARASITE], examined=analysis.examined, others=others)


def _judge_cut_out(
    detector: ThickDetector, field: LabelledField, capture: Capture, view: View
) -> JudgedField:
    labels = {label.class_name: label for label in field.labels}
    if UNSURE in labels:
        return judged_field(field, [], [PARASITE])
    finding = Finding.covering(capture, PARASITE, detector.cut_out_score(view))
    return judged_field(field, [(finding, labels.get(PARASITE))], [PARASITE])
