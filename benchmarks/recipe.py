"""The default recipe against that of paper 000, on simulated thin films."""

import click
import numpy as np

import hemolux
from benchmarks.measure import at_least, at_most, timed
from benchmarks.simulated_cells import training_and_test_cells
from hemolux.fields import LabelledField
from hemolux.formats.model_file import Model


def run() -> None:
    training, test = training_and_test_cells()
    hemolux.train("thin", training[::4], steps=20)  # Neither recipe pays for loading torch.
    ours, our_cost = timed(lambda: hemolux.train("thin", training, leave_out_centre=True))
    accuracy = hemolux.evaluate(ours, test).scores["accuracy"]
    click.echo(f"Default recipe: {our_cost}, simulated accuracy {accuracy:.4f}")

    paper, paper_cost = timed(
        lambda: hemolux.train("thin", training, leave_out_centre=True, recipe="paper")
    )
    on_exposures = hemolux.evaluate(paper, test).scores["accuracy"] or 0
    on_sums = _accuracy_on_digital_sums(paper, test)
    click.echo(
        f"Paper's recipe: {paper_cost}, simulated accuracy {on_exposures:.4f} on noisy exposures "
        f"and {on_sums:.4f} on the digital sums that it was trained for"
    )
    at_least("default accuracy", accuracy, round(max(on_exposures, on_sums), 4))
    at_most("share of the paper's time", our_cost.core_s / paper_cost.core_s, 1 / 20)


def _accuracy_on_digital_sums(model: Model, cells: list[LabelledField]) -> float:
    calls = (hemolux.analyse(model, cell.open(), cell=True).findings[0] for cell in cells)
    pairs = zip(calls, cells, strict=True)
    return float(np.mean([call.class_name == cell.labels[0].class_name for call, cell in pairs]))
