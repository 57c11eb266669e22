"""The thick assay on real photographs that neither training nor tuning has seen."""

import re

import click
import numpy as np
from PIL import Image

import hemolux
from benchmarks.measure import at_least, at_most, public_data, timed
from hemolux.fields import LabelledField
from hemolux.formats.folder import find_fields, labelled_fields
from hemolux.optics.capture import Capture

# Fields that were photographed twice. They stay on the training side.
LOOK_ALIKES = {
    *(38, 712, 159, 724, 236, 638, 297, 755, 311, 747, 340, 795, 356),
    *(995, 436, 1074, 626, 793, 797, 802, 916, 1030, 1046, 1049, 1149),
}


def run() -> None:
    fields = labelled_fields(public_data("makerere-thick-smear"))
    test = [field for field in fields if _is_held_out(field)]
    training = [field for field in fields if not _is_held_out(field)]
    model, cost = timed(lambda: hemolux.train("thick", training))
    evaluation = hemolux.evaluate(model, test)
    click.echo(f"Trained on {len(training)} fields in {cost}. Unseen: {evaluation.counts}")
    at_most("training, core-minutes", cost.core_s / 60, 10)
    at_least("average precision", evaluation.scores["average_precision"], 0.88)
    at_least("F1 at the default threshold", evaluation.scores["f1"], 0.82)

    unlike = {
        "enlarged three times": (_enlarged(field.open()) for field in test),
        **{
            name: (field.open() for field in find_fields([public_data(name)]).fields)
            for name in ("iml-thin-smear", "bccd")
        },
    }
    for name, captures in unlike.items():
        refused = [not hemolux.analyse(model, capture).suitable for capture in captures]
        at_least(f"share unsuitable of {len(refused)} fields, {name}", float(np.mean(refused)), 1)


def _is_held_out(field: LabelledField) -> bool:
    number = int(re.findall(r"\d+", field.name)[-1])
    return number % 4 == 0 and number not in LOOK_ALIKES


def _enlarged(capture: Capture) -> Capture:
    image = Image.fromarray(np.moveaxis(capture.read(), 0, 2))
    return Capture.from_rgb(np.asarray(image.resize((3 * image.width, 3 * image.height))))
