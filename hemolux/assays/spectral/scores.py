"""Scoring a spectral model against labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hemolux.assays.interface import Evaluation
from hemolux.assays.labelling import judged_field
from hemolux.assays.malaria.thin_scores import INFECTED_CLASSES, Outcome
from hemolux.assays.spectral.classifier import SpectralClassifier
from hemolux.assays.spectral.field import CELL_PX
from hemolux.errors import UnsuitableError
from hemolux.fields import LabelledField
from hemolux.learning.metrics import ratio
from hemolux.progress import OnProgress, Progress


def judge_cells(
    classifier: SpectralClassifier,
    fields: Sequence[LabelledField],
    on_progress: OnProgress,
    stage: str,
) -> Outcome:
    """A pattern is scored on real exposures, with seeded noise."""
    noise, outcome = np.random.default_rng(1), Outcome(are_cut_outs=False)
    for done, labelled in enumerate(fields, 1):
        capture = labelled.open()
        outcome.expect(labelled, capture)
        try:
            field = classifier.field(capture, noise=noise)
            classifier.check(field)
            judged = outcome.add_field(
                labelled, classifier.candidates(field), CELL_PX * field.scale
            )
        except UnsuitableError as error:
            outcome.unsuitable[labelled.name] = str(error)
            judged = judged_field(labelled, [], INFECTED_CLASSES)
        outcome.judged.append(judged)
        on_progress(Progress(stage, done, len(fields)))
    return outcome


def evaluation_of(outcome: Outcome) -> Evaluation:
    evaluation, called = outcome.evaluation(), outcome.ranking.at(0.5)
    specificity = ratio(called.true_negatives, called.true_negatives + called.false_positives)
    if called.recall is None or specificity is None:
        return evaluation
    balanced = {"balanced_accuracy": (called.recall + specificity) / 2}
    return replace(evaluation, scores={**evaluation.scores, **balanced})
