"""Precision, recall and F-measure against fluorescence, beside the paper's baselines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hemolux.assays.interface import ReferencePair
from hemolux.assays.platelets.detector import PlateletDetector
from hemolux.assays.platelets.settings import FluorescenceSettings
from hemolux.assays.platelets.validation.alignment import Affine, Places, align, matches_within
from hemolux.assays.platelets.validation.baselines import TEMPLATES, THRESHOLDINGS, Candidates
from hemolux.assays.platelets.validation.fluorescence import PATCH_PX, find_spots, learn_dictionary
from hemolux.clinical.calibration import SlideCount, measured_errors
from hemolux.clinical.platelets import BLOOD_UL
from hemolux.errors import InputError, UnsuitableError
from hemolux.formats.model_file import Model
from hemolux.formats.plots import share_plot
from hemolux.learning.metrics import Confusion
from hemolux.progress import OnProgress, Progress
from hemolux.study import Figure, Study, Table, Value

RADII_PX = range(1, 21)
# The paper's radius for tuning. Platelets drift about this far between the two images.
TUNING_RADIUS_PX = 15
MIN_PAIRS = 2
# A model must do this well, on this many platelets, to make calls.
MIN_F = 0.7
MIN_PLATELETS = 200
MEASURES = {"recall": "Recall", "precision": "Precision", "f1": "F-measure"}


@dataclass(frozen=True)
class Seen:
    """One pair. Sizes are width + i·height, and `spots` are in the fluorescence image's pixels."""

    platelets: Places
    candidates: Candidates
    size: complex
    blood_ul: float
    spots: Places
    reference_size: complex
    scale: float
    simulated: bool

    def shared(self, places: Places, affine: Affine) -> Places:
        """Those of a hologram's places that both images show."""
        is_shown = _inside(affine.inverse()(places), self.reference_size)
        return places[is_shown & _inside(places, self.size)]

    def judge(self, found: Places, affine: Affine, radius_px: float) -> Confusion:
        found, spots = self.shared(found, affine), self.shared(affine(self.spots), affine)
        right = matches_within(found, spots, radius_px)
        return Confusion(right, len(found) - right, len(spots) - right)


Method = Callable[[Seen], Places]


def validate(
    model: Model,
    pairs: Sequence[ReferencePair],
    settings: FluorescenceSettings,
    on_progress: OnProgress,
) -> tuple[Study, Model]:
    seen, unsuitable = _look(model, pairs, settings, on_progress)
    if len(seen) < MIN_PAIRS:
        raise InputError(
            f"Validation needs {MIN_PAIRS} suitable pairs, and has {len(seen)}. "
            f"{' '.join(unsuitable[:1])}"
        )
    on_progress(Progress("Aligning", 0, 0))
    affine = align(
        [(pair.spots, pair.platelets) for pair in seen],
        scale=seen[0].scale,
        turn_deg=settings.turn_deg,
    )

    def total(some: Sequence[Seen], method: Method, radius_px: float) -> Confusion:
        return sum(
            (pair.judge(method(pair), affine, radius_px) for pair in some), Confusion(0, 0, 0)
        )

    def best(some: Sequence[Seen], methods: Sequence[Method]) -> Method:
        return max(methods, key=lambda method: total(some, method, TUNING_RADIUS_PX).f1 or 0)

    on_progress(Progress("Tuning the baselines", 0, 0))
    thresholdings = [partial(_by_threshold, values) for values in THRESHOLDINGS]
    templates = [partial(_by_template, values) for values in TEMPLATES]
    first, second = seen[: len(seen) // 2], seen[len(seen) // 2 :]
    methods: dict[str, list[tuple[Sequence[Seen], Method]]] = {
        "Model": [(seen, lambda pair: pair.platelets)],
        "Best threshold": [(seen, best(seen, thresholdings))],
        "Cross-validated threshold": [
            (first, best(second, thresholdings)),
            (second, best(first, thresholdings)),
        ],
        "Template matching": [(seen, best(seen, templates))],
    }
    curves = {
        name: {
            radius: sum((total(*part, radius) for part in parts), Confusion(0, 0, 0))
            for radius in RADII_PX
        }
        for name, parts in methods.items()
    }
    simulated = any(pair.simulated for pair in seen)
    validated, verdict = _with_result(
        model, seen, affine, curves["Model"][TUNING_RADIUS_PX], simulated
    )
    return _study(curves, affine, len(seen), [verdict, *unsuitable], simulated), validated


def _look(
    model: Model,
    pairs: Sequence[ReferencePair],
    settings: FluorescenceSettings,
    on_progress: OnProgress,
) -> tuple[list[Seen], list[str]]:
    detector, atoms = PlateletDetector.of(model), None
    seen, unsuitable = [], []
    for done, pair in enumerate(pairs):
        on_progress(Progress("Finding platelets", done, len(pairs)))
        hologram, reference = pair.open(), pair.open_reference()
        pixel_size_um = settings.reference_pixel_size_um or reference.optics.pixel_size_um
        if not pixel_size_um:
            raise InputError(
                f"{reference.name}: its pixel size is not stated. Give reference_pixel_size_um."
            )
        if min(reference.height, reference.width) < 2 * PATCH_PX:
            raise InputError(f"{reference.name}: it is too small for a fluorescence image.")
        try:
            wave = detector.wave(hologram)
            analysis = detector.analyse_wave(wave, hologram.optics, model.manifest.threshold)
        except UnsuitableError as error:
            unsuitable.append(f"{pair.name} is left out: {error}")
            continue
        image = reference.read().sum(axis=0, dtype=np.float32)
        atoms = learn_dictionary(image) if atoms is None else atoms
        seen.append(
            Seen(
                np.array([complex(finding.x, finding.y) for finding in analysis.findings], complex),
                Candidates.of(wave),
                complex(hologram.width, hologram.height),
                analysis.examined.get(BLOOD_UL, 0),
                find_spots(image, atoms),
                complex(reference.width, reference.height),
                pixel_size_um
                / (hologram.optics.pixel_size_um or detector.parameters.settings.pixel_size_um),
                hologram.optics.simulated or reference.optics.simulated,
            )
        )
    return seen, unsuitable


def _with_result(
    model: Model, seen: Sequence[Seen], affine: Affine, overall: Confusion, simulated: bool
) -> tuple[Model, str]:
    """The model with these scores on its card and, if they suffice, these errors."""
    card, kind = model.manifest.card, "simulated" if simulated else "real"
    spots = overall.true_positives + overall.false_negatives
    scores = {
        f"{kind}_fluorescence_{name}": round(getattr(overall, name) or 0, 4) for name in MEASURES
    }
    summary = (
        f"Against {spots:,} platelets in {len(seen)} {kind} fluorescence images, F is "
        f"{overall.f1 or 0:.3f} within {TUNING_RADIUS_PX} pixels."
    )
    scored = model.with_card(scores=card.scores | scores, limits=[summary, *card.limits])
    if simulated and card.calibration_for(simulated_slide=False):
        return scored, f"{summary} It keeps its calibration on real blood."
    if (
        (overall.f1 or 0) < MIN_F
        or spots < MIN_PLATELETS
        or not all(pair.blood_ul for pair in seen)
    ):
        needs = f"F ≥ {MIN_F}, {MIN_PLATELETS} platelets, and a stated dilution and channel depth"
        return scored, f"{summary} That is no calibration, which needs {needs}."
    counts = []
    for pair in seen:
        judged = pair.judge(pair.platelets, affine, TUNING_RADIUS_PX)
        # Findings lie evenly over the channel, so they measure how much of it both images show.
        share = (len(pair.shared(pair.platelets, affine)) + 1) / (len(pair.platelets) + 1)
        labelled = judged.true_positives + judged.false_negatives
        counts.append(
            SlideCount(
                share * pair.blood_ul, labelled, judged.true_positives, judged.false_positives
            )
        )
    errors = measured_errors(
        counts, [count for count in counts if count.labelled], simulated=simulated
    )
    return scored.with_card(calibration=errors), f"{summary} Its errors there are its calibration."


def _study(
    curves: dict[str, dict[int, Confusion]],
    affine: Affine,
    pairs: int,
    conclusions: list[str],
    simulated: bool,
) -> Study:
    rows: list[dict[str, Value]] = [
        {
            "method": name,
            "radius_px": radius,
            **{key: getattr(counts, key) or 0.0 for key in MEASURES},
        }
        for name, curve in curves.items()
        for radius, counts in curve.items()
    ]
    plots = [
        share_plot(
            RADII_PX,
            {
                name: [getattr(counts, key) or 0 for counts in curve.values()]
                for name, curve in curves.items()
            },
            x_title="Radius, in pixels of the hologram",
            description=f"{title} against radius",
        )
        for key, title in MEASURES.items()
    ]
    at_radius = [row for row in rows if row["radius_px"] == TUNING_RADIUS_PX]
    factor = max(affine.a, affine.b, key=abs)
    return Study(
        title="Platelets against fluorescence",
        conclusions=conclusions,
        tables={
            "results": Table(
                at_radius,
                f"Within {TUNING_RADIUS_PX} pixels",
                headings={"method": "Method", **MEASURES},
            ),
            "by_radius": Table(rows),
        },
        figures=[
            Figure(
                "Scores against radius",
                "A finding is right if a spot of its own lies within the radius.",
                list(MEASURES.values()),
                {"": plots},
            )
        ],
        method={
            "Pairs": f"{pairs}, scored where both images show the channel",
            "Alignment": f"Scale {abs(factor):.4f}, turn {np.degrees(np.angle(factor)):.2f}°"
            + ", mirrored" * (factor == affine.b),
            "Baselines": "The best threshold and the template are tuned on these very pairs. The "
            "cross-validated threshold is tuned on one half of them and scored on the other.",
        },
        simulated=simulated,
    )


def _by_threshold(values: tuple[float, ...], pair: Seen) -> Places:
    return pair.candidates.by_threshold(*values)


def _by_template(values: tuple[float, ...], pair: Seen) -> Places:
    return pair.candidates.by_template(*values)


def _inside(places: Places, size: complex) -> NDArray[np.bool_]:
    return (
        (places.real >= 0)
        & (places.real < size.real)
        & (places.imag >= 0)
        & (places.imag < size.imag)
    )
