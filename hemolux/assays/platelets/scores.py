"""Scoring a platelet model against labels."""

from collections.abc import Sequence

from hemolux.assays.labelling import Outcome, judge_candidates, judged_field
from hemolux.assays.platelets.detector import PlateletDetector
from hemolux.clinical.calibration import SlideCount
from hemolux.clinical.platelets import BLOOD_UL, PLATELET
from hemolux.errors import UnsuitableError
from hemolux.fields import JudgedField, LabelledField
from hemolux.learning.scorecard import ranking_of
from hemolux.progress import OnProgress, Progress

MATCH_RADIUS_PX = 5


def judge_holograms(
    detector: PlateletDetector, fields: Sequence[LabelledField], on_progress: OnProgress, stage: str
) -> Outcome:
    judged, unsuitable, simulated = [], {}, False
    for done, field in enumerate(fields, 1):
        capture = field.open()
        simulated |= capture.optics.simulated
        try:
            analysis = detector.analyse(capture, min_score=0)
        except UnsuitableError as error:
            unsuitable[field.name] = str(error)
            judged.append(judged_field(field, [], [PLATELET]))
        else:
            pairs = judge_candidates(
                analysis.findings, field.labels, [PLATELET], radius_px=MATCH_RADIUS_PX
            )
            judged.append(judged_field(field, pairs, [PLATELET], examined=analysis.examined))
        on_progress(Progress(stage, done, len(fields)))
    return Outcome(tuple(judged), unsuitable, simulated)


def counts_of(fields: Sequence[JudgedField], threshold: float) -> list[SlideCount]:
    counts = []
    for field in fields:
        called = ranking_of([field]).at(threshold)
        planted = called.true_positives + called.false_negatives
        counts.append(
            SlideCount(
                field.examined[BLOOD_UL], planted, called.true_positives, called.false_positives
            )
        )
    return counts
