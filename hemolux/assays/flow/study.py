"""Paper 003's studies on a folder of intertwined recordings, as tables and box plots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hemolux.assays.flow.events import Survey
from hemolux.assays.flow.field_of_view import field_of_view_mm
from hemolux.assays.flow.settings import FlowSettings, FlowStudy
from hemolux.assays.flow.trials import Trial, run_trial
from hemolux.errors import InputError, TrainingError
from hemolux.fields import LabelledField
from hemolux.formats.pictures import as_png, stretched
from hemolux.formats.plots import box_plot
from hemolux.progress import OnProgress
from hemolux.study import Drawing, Figure, Picture, Study, Table, Value

# The paper's resolutions, as widths.
WIDTHS_PX = (316, 127, 64, 32, 16, 7, 2)
CURVE_RATIOS = (0.005, 0.01, 0.02, 0.04, 0.06, 0.08, 0.12)
MAP_WIDTH_PX = 256

Row = dict[str, Value]


@dataclass(frozen=True)
class Arm:
    """The trials on one set of recordings. One that cannot be run has its reason instead."""

    name: str
    survey: Survey
    usual: Trial
    by_resolution: Mapping[str, Trial | str]
    by_ratio: Mapping[str, Trial | str]


def run_study(
    fields: Sequence[LabelledField],
    grating_fields: Sequence[LabelledField] | None,
    settings: FlowSettings,
    study: FlowStudy,
    on_progress: OnProgress,
) -> Study:
    sets = {"Without grating": fields, "With grating": grating_fields} if grating_fields else {}
    arms = [
        _arm(name, own, settings, study, on_progress)
        for name, own in (sets or {"These recordings": fields}).items()
    ]
    tables = {
        "results": _errors_table(arms, "by_resolution", "Resolution"),
        "particle_ratio": _errors_table(arms, "by_ratio", "Particle ratio"),
        "classifiers": _ways_table(arms),
        "threshold": _threshold_table(arms),
        "field_of_view": _field_of_view_table(arms, study),
        "time": _time_table(arms[0]),
    }
    return Study(
        "Flow cytometry study",
        [sentence for arm in arms for sentence in _conclusions(arm, settings)],
        tables,
        [_figure(arms)],
        {
            "Validation": "Each round is scored by a fit that has not seen it, with C chosen "
            "by leaving out each of the other rounds. Scaling and selection stay in the fold.",
            "Gate": "Each resolution and each set of recordings has its own threshold, so that all "
            f"accept {settings.ratio:.1%} of frames, unless that would let noise in.",
            "Mislabelling": "Classes are swapped in every other round, and a swapped and an "
            "unswapped round are held out together. Without bias, the error is about 50%.",
        },
        any(arm.survey.simulated for arm in arms),
    )


def _arm(
    name: str,
    fields: Sequence[LabelledField],
    settings: FlowSettings,
    study: FlowStudy,
    on_progress: OnProgress,
) -> Arm:
    survey = Survey(fields, settings.binning, on_progress)
    if study.particles_per_ml and len(study.particles_per_ml) != len(survey.classes):
        raise InputError(
            f"particles_per_ml needs one value for each of {', '.join(survey.classes)}."
        )
    usual = run_trial(survey, settings.ratio, settings, on_progress, in_full=True)

    def attempt(own: Survey, ratio: float) -> Trial | str:
        if own is survey and ratio == settings.ratio:
            return usual
        try:
            return run_trial(own, ratio, settings, on_progress, in_full=False)
        except TrainingError as error:
            return str(error)

    binnings = study.binnings or [-(-survey.width // width) for width in WIDTHS_PX]
    by_resolution = {}
    for binning in sorted({*binnings, survey.binning}):
        own = survey if binning == survey.binning else Survey(fields, binning, on_progress)
        by_resolution[f"{own.shape[1]}×{own.shape[0]}"] = attempt(own, settings.ratio)
    by_ratio = {f"{ratio:g}": attempt(survey, ratio) for ratio in sorted(study.particle_ratios)}
    return Arm(name, survey, usual, by_resolution, by_ratio)


def _conclusions(arm: Arm, settings: FlowSettings) -> list[str]:
    trial, (rows, columns) = arm.usual, arm.survey.shape
    network = trial.network_errors
    other = "" if network is None else f", and the non-linear one on {network.mean():.1%}"
    errors = (
        f"{arm.name}, at {columns} × {rows} and a ratio of {settings.ratio:g}: the linear "
        f"classifier errs on {trial.errors.mean():.1%} of events in unseen rounds{other}."
    )
    return [errors, str(trial.mislabelling or "There are too few rounds to test for bias.")]


def _errors_table(arms: Sequence[Arm], trials: str, heading: str) -> Table:
    rows = []
    for arm in arms:
        for name, trial in getattr(arm, trials).items():
            row: Row = {"recordings": arm.name, "setting": name}
            if isinstance(trial, str):
                rows.append(row | {"note": trial})
                continue
            swapped = trial.mislabelling.error if trial.mislabelling else None
            counted = {"events": int(trial.counts.sum()), "mislabelling_error": swapped}
            rows.append(row | _spread(trial.errors) | counted)
    headings = {
        "recordings": "Recordings",
        "setting": heading,
        "events": "Events",
        "error": "Error",
        "sd": "SD",
        "mislabelling_error": "Mislabelled",
    }
    caption = "The linear classifier: the mean over unseen rounds, and the spread between them."
    return Table(rows, f"Error against {heading.lower()}", caption, headings)


def _spread(errors: Sequence[float]) -> Row:
    sd = float(np.std(errors, ddof=1)) if len(errors) > 1 else None
    return {"error": float(np.mean(errors)), "sd": sd}


def _ways(trial: Trial) -> dict[str, list[float]]:
    ways = {
        "Blocks, same": trial.same_block_errors,
        "Blocks, other": trial.other_block_errors,
        "Rounds": trial.errors,
        "Non-linear": trial.network_errors,
    }
    return {name: each.tolist() for name, each in ways.items() if each is not None and len(each)}


def _ways_table(arms: Sequence[Arm]) -> Table:
    return Table(
        [
            {"recordings": arm.name, "way": name, **_spread(errors)}
            for arm in arms
            for name, errors in _ways(arm.usual).items()
        ],
        "Blocks, rounds and the non-linear classifier",
        "Blocks: trained on one recording of each class, then scored on the end of the same "
        "recordings, and on the other recordings. Rounds: nested validation on all of them.",
        {"recordings": "Recordings", "way": "Training", "error": "Error", "sd": "SD"},
    )


def _threshold_table(arms: Sequence[Arm]) -> Table:
    return Table(
        [
            {
                "recordings": arm.name,
                "threshold": f"{threshold:.4g}",
                "ratio": float(arm.survey.counts_at(threshold).sum() / arm.survey.frames),
            }
            for arm in arms
            for threshold in dict.fromkeys(map(arm.survey.threshold_for, CURVE_RATIOS))
        ],
        "Particle ratio against threshold",
        "The threshold is a sum of squared differences, in the camera's counts.",
        {"recordings": "Recordings", "threshold": "Threshold", "ratio": "Particle ratio"},
    )


def _field_of_view_table(arms: Sequence[Arm], study: FlowStudy) -> Table:
    rows: list[Row] = []
    for arm in arms:
        survey = arm.survey
        frames = np.bincount(survey.labels, [len(each) + 1 for each in survey.perturbations])
        for ratio in sorted(study.particle_ratios):
            accepted = np.bincount(survey.labels, survey.counts_at(survey.threshold_for(ratio)))
            for label, name in enumerate(survey.classes):
                row: Row = {"recordings": arm.name, "ratio": ratio, "class": name}
                row["events"], share = int(accepted[label]), float(accepted[label] / frames[label])
                if per_ml := study.particles_per_ml:
                    rows.append(row | {"mm": field_of_view_mm(share, per_ml[label], study)})
                else:
                    rows.append(row | {"note": "It needs particles_per_ml."})
    caption = (
        f"From Poisson arrivals, at {study.flow_ml_per_min:g} mL/min through "
        f"{study.channel_area_um2:,.0f} µm² with exposures of {study.exposure_us:g} µs."
    )
    headings = {"recordings": "Recordings", "ratio": "Particle ratio", "class": "Class"}
    return Table(rows, "Field of view", caption, headings | {"events": "Events", "mm": "mm"})


def _time_table(arm: Arm) -> Table:
    return Table(
        [
            {"resolution": name, "single_us": trial.single_us, "batched_us": trial.batched_us}
            for name, trial in arm.by_resolution.items()
            if isinstance(trial, Trial)
        ],
        "Time per frame",
        "Subtraction, gate and weighted sum on one core here, without reading or binning.",
        {"resolution": "Resolution", "single_us": "One a call, µs", "batched_us": "Batched, µs"},
    )


def _figure(arms: Sequence[Arm]) -> Figure:
    def errors(trials: Mapping[str, Trial | str]) -> dict[str, list[float]]:
        return {name: it.errors.tolist() for name, it in trials.items() if isinstance(it, Trial)}

    def swapped(trials: Mapping[str, Trial | str]) -> dict[str, Sequence[float]]:
        run = {name: it.mislabelling for name, it in trials.items() if isinstance(it, Trial)}
        return {name: outcome.errors for name, outcome in run.items() if outcome}

    boxes: dict[str, Sequence[Mapping[str, Sequence[float]]]] = {
        "Error against resolution": [errors(arm.by_resolution) for arm in arms],
        "Error against particle ratio": [errors(arm.by_ratio) for arm in arms],
        "Mislabelled, against particle ratio": [swapped(arm.by_ratio) for arm in arms],
        "Blocks and rounds": [_ways(arm.usual) for arm in arms],
    }
    rows: dict[str, list[Drawing | Picture]] = {
        title: [box_plot(each, description=title) for each in row] for title, row in boxes.items()
    }
    rows["Class separation"] = [_separation_map(arm.usual) for arm in arms]
    caption = (
        "Boxes span the middle half of the rounds' errors, with the median and the range. "
        "In the map, brighter pixels separate the classes better (Mann–Whitney)."
    )
    return Figure("Errors by round", caption, [arm.name for arm in arms], rows)


def _separation_map(trial: Trial) -> Picture:
    assert trial.separation is not None
    zoom = max(MAP_WIDTH_PX // trial.separation.shape[1], 1)
    pixels = stretched(trial.separation).repeat(zoom, axis=0).repeat(zoom, axis=1)
    return Picture(as_png(pixels), f"Class separation, up to {trial.separation.max():.2f}")
