"""Learned light against the paper's fixed schemes, on simulated thin films."""

import click

import hemolux
from benchmarks.measure import at_least, at_most
from benchmarks.simulated_cells import training_and_test_cells


def run() -> None:
    training, test = training_and_test_cells()
    click.echo(f"Simulated: {len(training):,} training cells, {len(test):,} test cells, 5 seeds")
    study = hemolux.compare("thin", training, test=test, trials=5, leave_out_centre=True)
    for row in study.tables["results"].rows:
        figures = ("average", "majority", "std", "precision", "recall", "errors")
        click.echo(
            f"{row['scheme']:>9} " + "  ".join(f"{name} {row[name]:.4g}" for name in figures)
        )
    click.echo("\n".join(study.conclusions))
    (ratio,) = study.tables["ratios"].rows
    at_least("errors of the best fixed scheme", float(ratio["best_fixed_errors"] or 0), 100)
    at_most("learned errors over those", float(ratio["ratio"] or 0), 0.5)
