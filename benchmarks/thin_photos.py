"""The thin assay on real cells and fields that neither training nor tuning has seen."""

import re

import click

import hemolux
from benchmarks.measure import at_least, public_data, timed
from hemolux.assays.interface import Evaluation
from hemolux.fields import LabelledField
from hemolux.formats.folder import labelled_fields

# It shows the same field as a training image.
REPEATED_FIELD = "PA171698"


def run() -> None:
    cells = labelled_fields(public_data("nih-malaria-cells"))
    scores = _train_and_score("NIH cells", cells, [_number(c.slide) % 4 == 0 for c in cells]).scores
    at_least("accuracy", scores["accuracy"], 0.965)
    at_least("AUC", scores["auc"], 0.99)

    fields = labelled_fields(public_data("iml-thin-smear"))
    is_held_out = [_number(f.name) % 3 == 0 and REPEATED_FIELD not in f.name for f in fields]
    scores = _train_and_score("IML fields", fields, is_held_out).scores
    at_least("share of labelled cells found", scores["cells_found"], 0.97)
    at_least("F1 for infected cells", scores["f1"], 0.85)

    test = [field for field, held_out in zip(fields, is_held_out, strict=True) if held_out]
    starter = hemolux.evaluate("thin", test)
    click.echo(f"The starter model on those fields: {starter.counts}")


def _train_and_score(
    title: str, fields: list[LabelledField], is_held_out: list[bool]
) -> Evaluation:
    sides = list(zip(fields, is_held_out, strict=True))
    training = [field for field, held_out in sides if not held_out]
    model, cost = timed(lambda: hemolux.train("thin", training))
    evaluation = hemolux.evaluate(model, [field for field, held_out in sides if held_out])
    click.echo(f"{title}: trained on {len(training)} in {cost}. Unseen: {evaluation.counts}")
    return evaluation


def _number(name: str | None) -> int:
    return int(re.findall(r"\d+", name or "")[-1])
