"""Scoring a thin-film model against labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hemolux.assays.interface import Evaluation
from hemolux.assays.labelling import is_cut_out, judge_candidates, judged_field
from hemolux.assays.malaria.thin_classifier import UNINFECTED, ThinClassifier
from hemolux.clinical.films import INFECTED, STAGES
from hemolux.detect.matching import UNMATCHED, match
from hemolux.detect.scan import findings_of
from hemolux.errors import UnsuitableError
from hemolux.fields import UNSURE, Finding, JudgedField, Label, LabelledField
from hemolux.learning.metrics import Ranking, ratio
from hemolux.optics.capture import Capture
from hemolux.progress import OnProgress, Progress

INFECTED_CLASSES = (INFECTED, *STAGES)
CLASSES = (UNINFECTED, *INFECTED_CLASSES)
# Healthy cells below this score are not listed one by one, as there can be millions.
LOWEST_JUDGED_SCORE = 0.02


@dataclass
class Outcome:
    """Each cell's score for infection, and the class of the infected label that it lies on."""

    are_cut_outs: bool
    scores: list[float] = field(default_factory=list)
    called_stages: list[str] = field(default_factory=list)
    true_classes: list[str | None] = field(default_factory=list)
    judged: list[JudgedField] = field(default_factory=list)
    labelled_cells: int = 0
    found_cells: int = 0
    infected_cells: int = 0
    unsuitable: dict[str, str] = field(default_factory=dict)
    simulated: bool = False

    @property
    def ranking(self) -> Ranking:
        is_infected = np.array([name is not None for name in self.true_classes], bool)
        return Ranking(np.array(self.scores), is_infected, self.infected_cells)

    def add(self, pairs: Sequence[tuple[Finding, Label | None]]) -> None:
        for cell, label in pairs:
            self.scores.append(cell.score)
            self.called_stages.append(cell.class_name)
            self.true_classes.append(label.class_name if label else None)

    def expect(self, labelled: LabelledField, capture: Capture) -> tuple[list[Label], list[Label]]:
        """Count a field's sure and its infected labels, whether or not it proves suitable."""
        self.simulated |= capture.optics.simulated
        sure = [label for label in labelled.labels if label.class_name != UNSURE]
        infected = [label for label in sure if label.class_name in INFECTED_CLASSES]
        self.labelled_cells += len(sure)
        self.infected_cells += len(infected)
        return sure, infected

    def add_field(
        self, labelled: LabelledField, cells: Sequence[Finding], cell_px: float
    ) -> JudgedField:
        """`cells` are all that were found, the most suspect first."""
        labels = labelled.labels
        widths = [label.width for label in labels if label.width]
        cell_px = float(np.median(widths)) if widths else cell_px
        sure = [label for label in labels if label.class_name != UNSURE]
        self.found_cells += int((match(cells, sure, radius_px=cell_px / 4) != UNMATCHED).sum())
        # Infected cells swell and lose their shape, so their centres agree less well.
        pairs = judge_candidates(cells, labels, INFECTED_CLASSES, radius_px=cell_px / 2)
        self.add(pairs)
        notable = [pair for pair in pairs if pair[1] or pair[0].score >= LOWEST_JUDGED_SCORE]
        return judged_field(labelled, notable, INFECTED_CLASSES, examined={"cells": len(cells)})

    def evaluation(self) -> Evaluation:
        ranking = self.ranking
        called = ranking.at(0.5)
        scores = {
            "accuracy": called.accuracy,
            "auc": ranking.auc(),
            "average_precision": ranking.average_precision(),
            "f1": called.f1,
            "precision": called.precision,
            "recall": called.recall,
        }
        if not self.are_cut_outs:
            scores["cells_found"] = ratio(self.found_cells, self.labelled_cells)
        cells = zip(self.called_stages, self.true_classes, self.scores, strict=True)
        staged = [
            stage == true for stage, true, s in cells if s >= 0.5 and {stage, true} <= {*STAGES}
        ]
        if staged:
            scores["stage_accuracy"] = sum(staged) / len(staged)
        counts = {
            "fields": len(self.judged),
            "unsuitable_fields": len(self.unsuitable),
            **vars(called),
        }
        return Evaluation(
            scores, counts, self.unsuitable, self.simulated, judged=tuple(self.judged)
        )


def judge_cells(
    classifier: ThinClassifier, fields: Sequence[LabelledField], on_progress: OnProgress, stage: str
) -> Outcome:
    """Stacks are scored on real exposures, with seeded noise."""
    noise = np.random.default_rng(0)
    outcome = Outcome(are_cut_outs=any(map(is_cut_out, fields)))
    for done, labelled in enumerate(fields, 1):
        capture = labelled.open()
        sure, infected = outcome.expect(labelled, capture)
        judged = judged_field(labelled, [], INFECTED_CLASSES)
        try:
            if not outcome.are_cut_outs:
                view = classifier.view(capture, noise=noise)
                cells, _ = classifier.checked_cells(view)
                candidates = findings_of(cells, classifier.classes, view.scale)
                cell_px = classifier.parameters.cell_px * view.scale
                judged = outcome.add_field(labelled, candidates, cell_px)
            elif sure or not labelled.labels:
                square = classifier.cut_out(capture, noise=noise)
                (score,), (class_index,) = classifier.classify(square[None])
                finding = Finding.covering(capture, classifier.classes[class_index], float(score))
                pairs = [(finding, infected[0] if infected else None)]
                outcome.add(pairs)
                judged = judged_field(labelled, pairs, INFECTED_CLASSES)
        except UnsuitableError as error:
            outcome.unsuitable[labelled.name] = str(error)
        outcome.judged.append(judged)
        on_progress(Progress(stage, done, len(fields)))
    return outcome
