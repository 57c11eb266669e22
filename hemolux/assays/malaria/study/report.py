"""A finished study as tables, figures and the words that go with them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hemolux import __version__
from hemolux.assays.malaria.study.design import Arm, Design
from hemolux.assays.malaria.study.examples import examples_figure
from hemolux.assays.malaria.study.figures import errors_figure, patterns_figure, spread_figure
from hemolux.assays.malaria.study.results import Result, Row
from hemolux.assays.malaria.study.statistics import ratio_interval
from hemolux.assays.malaria.study.trials import Trial
from hemolux.assays.malaria.thick_map import describe_truth
from hemolux.formats.patterns import pattern_rows
from hemolux.learning.metrics import ratio
from hemolux.study import Figure, Study, Table

HEADINGS = {
    "colours": "Colours",
    "scheme": "Scheme",
    "average": "Average",
    "majority": "Majority",
    "std": "STD",
    "precision": "Precision",
    "recall": "Recall",
    "iou": "Pixel IoU",
    "cells_found": "Cells found",
    "errors": "Errors",
    "missed": "Missed",
    "unsuitable_fields": "Unsuitable",
}
SCHEME_NOTES = (
    "ring: the dark-field LEDs, then the bright-field ones. off-axis: one oblique bright-field "
    "LED. pair: that LED, then its opposite. all: uniform light. random: random levels, drawn "
    "anew in each trial. A fixed scheme is tried in white and in each single colour, and "
    "validation slides choose."
)


def report(design: Design, trials: Mapping[Arm, Sequence[Trial]]) -> Study:
    results = {arm: Result(design, arm, own) for arm, own in trials.items()}
    colour_rows: dict[str, list[Result]] = {}
    for arm, result in results.items():
        colour_rows.setdefault(arm.colours, []).append(result)

    conclusions, ratios, figures = [], [], []
    for colours, row in colour_rows.items():
        where = "" if list(colour_rows) == ["all"] else f", {colours} LEDs"
        learned = results.get(Arm(row[0].arm.colours, "learned"))
        fixed = [result for result in row if result is not learned]
        if learned and fixed:
            best = min(fixed, key=lambda result: result.votes.mean_errors)
            ratios.append(_ratio_row(learned, best))
            conclusions.append(_ratio_sentence(ratios[-1], colours if where else ""))
        figures += [replace(f, title=f.title + where) for f in _figures(row, learned)]
    conclusions += _iou_sentences(results) + _unsuitable_sentences(results)
    if design.refusals:
        conclusions.append(
            f"{len(design.refusals)} of the table's {len(design.arms)} entries could not be shown "
            "with these LEDs, and are not part of the comparison."
        )

    tables = {
        "results": _results_table(design, results),
        "trials": Table([row for result in results.values() for row in result.trial_rows()]),
        "patterns": Table(
            [
                {**vars(arm), "trial": trial.number, **row}
                for arm, own in trials.items()
                for trial in own
                for row in pattern_rows(trial.pattern)
            ]
        ),
        "ratios": Table(ratios),
    }
    kind = "Transfer test" if design.is_transfer else "Illumination study"
    return Study(
        title=f"{kind}: {'simulated ' * design.simulated}{design.assay.name} film",
        conclusions=conclusions,
        tables=tables,
        figures=figures,
        method=_method(design, next(iter(results.values()))),
        simulated=design.simulated,
    )


def _figures(row: Sequence[Result], learned: Result | None) -> list[Figure]:
    spread = [spread_figure(learned)] if learned and len(learned.trials) > 1 else []
    return [errors_figure(row), patterns_figure(row), *spread, examples_figure(row)]


def _results_table(design: Design, results: Mapping[Arm, Result]) -> Table:
    rows: list[Row] = [
        results[arm].summary_row()
        if arm in results
        else {**vars(arm), "note": design.refusals[arm]}
        for arm in design.arms
    ]
    metric = "F1 of the parasites found" if design.is_detection else "accuracy"
    caption = (
        f"Average, majority vote and standard deviation (STD) are of the {metric}, over "
        f"{_counted(design.trials, 'trial')}. Other scores are means, and counts are sums, over "
        "the trials."
    )
    shown = {key for row in rows for key in row}
    if {arm.colours for arm in design.arms} == {"all"}:
        shown.remove("colours")
    if not any(row.get("unsuitable_fields") for row in rows):
        shown.remove("unsuitable_fields")
    headings = {key: text for key, text in HEADINGS.items() if key in shown}
    return Table(rows, "Scores on unseen data", caption, headings)


def _ratio_row(learned: Result, best: Result) -> Row:
    low, high = ratio_interval(learned.votes, best.votes)
    return {
        "colours": learned.arm.colours,
        "best_fixed_scheme": best.arm.scheme,
        "trials": len(learned.trials),
        "learned_errors": sum(learned.errors),
        "best_fixed_errors": sum(best.errors),
        "ratio": ratio(sum(learned.errors), sum(best.errors)),
        "ratio_low": low,
        "ratio_high": high,
    }


def _ratio_sentence(row: Row, colours: str) -> str:
    subject = f"With {colours} LEDs, learned light" if colours else "Learned light"
    best = f"the best fixed scheme, {row['best_fixed_scheme']}"
    if row["ratio"] is None:
        return f"{subject} made {row['learned_errors']:,} errors, and {best}, made none."
    low, high = row["ratio_low"], row["ratio_high"]
    is_open = isinstance(low, float) and isinstance(high, float) and low <= 1 <= high
    return (
        f"{subject} made {row['ratio']:.2f} times the errors of {best}: "
        f"{row['learned_errors']:,} against {row['best_fixed_errors']:,} over all trials "
        f"(95% interval {low:.2f} to {high:.2f})."
        f"{' These data do not show which is better.' * is_open}"
    )


def _iou_sentences(results: Mapping[Arm, Result]) -> list[str]:
    """The comparison of the paper's section 4.1."""
    sentences = []
    for arm, learned in results.items():
        uniform = results.get(Arm(arm.colours, "all"))
        if arm.scheme == "learned" and uniform and learned.design.is_detection:
            own, other = (result.summary_row()["iou"] or 0 for result in (learned, uniform))
            leds = "" if arm.colours == "all" else f" with {arm.colours} LEDs"
            sentences.append(
                f"The pixel map's IoU{leds} is {own:.3f} under learned light, and {other:.3f} "
                "under uniform light."
            )
    return sentences


def _unsuitable_sentences(results: Mapping[Arm, Result]) -> list[str]:
    reasons = {
        arm.scheme: reason
        for arm, result in results.items()
        for trial in result.trials
        for reason in trial.calls.unsuitable.values()
    }
    if not reasons:
        return []
    return [
        f"Some test images were refused as unsuitable ({', '.join(reasons)}), and their parasites "
        f"count as missed. One reason: {next(iter(reasons.values()))}"
    ]


def _method(design: Design, result: Result) -> dict[str, str]:
    votes, settings = result.votes, design.settings
    infected = int(votes.is_infected.sum())
    labels = (
        _counted(infected, "parasite")
        if design.is_detection
        else f"{infected:,} infected and {votes.labels - infected:,} uninfected labels"
    )
    slides = sorted({field.slide for field in design.test if field.slide})
    chosen = settings.model_dump(exclude={"scheme", "colours", "seed"}, exclude_none=True)
    method = {
        "Data": (
            f"{'Simulated. ' * design.simulated}{_counted(len(design.training), 'image')} to train "
            f"and choose thresholds on, and {len(design.test):,} to score on, with {labels}. "
            f"{design.split}"
        ),
        "Test slides": ", ".join(slides),
        "Schemes": SCHEME_NOTES,
        "Fairness": (
            f"Every scheme has the same network, {_counted(settings.exposures, 'exposure')}, "
            f"photon budget, slides and seeds ({settings.seed} to "
            f"{design.seed_of(design.trials - 1)}). Scores come from exposures with shot noise, "
            "read noise and saturation."
        ),
        "Counting": _counting(design),
        "Interval": (
            "The best fixed scheme is the one with the fewest errors on the test data, which "
            "favours it. The interval resamples trials, slides and the cells in them. It is rough "
            "when there are few test slides or trials."
        ),
        "Settings": ", ".join(f"{name} = {value}" for name, value in chosen.items()),
        "Software": f"Hemolux {__version__}",
    }
    return {topic: text for topic, text in method.items() if text}


def _counting(design: Design) -> str:
    if design.is_detection:
        rule = (
            "An error is a missed parasite or a false finding, and the vote is taken place by "
            f"place. The pixel map is scored against {describe_truth(design.test)}."
        )
    elif design.are_cut_outs:
        rule = "Each cut-out is called infected or not."
    else:
        rule = (
            "Accuracy is over the labelled cells. An infected cell that was never found is an "
            "error, and an uninfected one that was never found is right. A call of infected where "
            "no cell is labelled is a false alarm: it counts in the errors, the precision and the "
            "ratio, but not in the accuracy."
        )
    return f"{rule} A tied vote is a call of infected. Unsure labels count neither way."


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
