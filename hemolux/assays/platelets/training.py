"""Training the platelet detector on simulated holograms alone."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from hemolux import __version__
from hemolux.assays.platelets.descents import DetectorDescent, SecondLookDescent
from hemolux.assays.platelets.detector import (
    GRAPH_NAME,
    PAPER_GRAPH_NAME,
    SECOND_GRAPH_NAME,
    PlateletDetector,
    PlateletParameters,
)
from hemolux.assays.platelets.examples import (
    Example,
    ordinary_fields,
)
from hemolux.assays.platelets.scores import counts_of, judge_holograms
from hemolux.assays.platelets.second_look import VIEW_CHANNELS, VIEW_PX
from hemolux.assays.platelets.settings import PlateletSettings
from hemolux.clinical.calibration import measured_errors
from hemolux.clinical.platelets import PLATELET
from hemolux.errors import TrainingError
from hemolux.fields import LabelledField
from hemolux.formats.model_file import Card, Manifest, Model
from hemolux.learning import networks
from hemolux.learning.checkpoint import Checkpoint
from hemolux.learning.descent import Schedule, training_context
from hemolux.learning.warm_start import TUNING_RATE_FACTOR, taking_weights
from hemolux.progress import OnProgress, Progress
from hemolux.reconstruct.hologram.settings import HologramSettings

STEPS = 12_000
STEPS_PER_HOLOGRAM = 20
MAX_HOLOGRAMS = 600
SECOND_LOOK_BATCH = 64
PAPER_STEPS = 5000
PAPER_ITERATIONS = 30
# A threshold must keep false platelets few beside the lowest counts that matter.
MAX_FALSE_PER_UL = 3500
THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.98)
# Beyond this many times the densest training blood, or its clutter, there is no count.
LEEWAY = 1.4
# Of the noisiest training holograms, which a short training may not have drawn.
USUAL_CLUTTER = 0.055


def train_platelets(
    settings: PlateletSettings,
    start_from: Model | None,
    checkpoint: Path | None,
    on_progress: OnProgress,
) -> Model:
    is_paper = settings.recipe == "paper"
    recovery = HologramSettings(iterations=PAPER_ITERATIONS) if is_paper else HologramSettings()
    steps = settings.steps or (PAPER_STEPS if is_paper else STEPS)
    schedule = Schedule(
        steps, 10 if is_paper else 16, is_paper, TUNING_RATE_FACTOR if start_from else 1
    )

    # A child of the seed, so that no seed gives the holograms of a validation or a test.
    (rng,) = np.random.default_rng([settings.seed, *b"platelets"]).spawn(1)
    count = int(np.clip(steps // STEPS_PER_HOLOGRAM, 3, MAX_HOLOGRAMS))
    examples = []
    for done in range(count):
        on_progress(Progress("Simulating", done, count))
        examples.append(Example.draw(settings, recovery, rng))
    with training_context(settings.seed):
        graphs = _descend(settings, schedule, examples, start_from, checkpoint, on_progress)
    parameters = PlateletParameters(
        settings=settings,
        recovery=recovery,
        max_red_cells_per_mm2=LEEWAY * settings.densest_per_mm2,
        max_clutter=LEEWAY * max(USUAL_CLUTTER, *(example.clutter for example in examples)),
    )
    detector = PlateletDetector(parameters, graphs)
    on_progress(Progress("Validating", 0, 0))
    fields = ordinary_fields(settings, max(count // 6, 3), seed=[settings.seed, *b"validation"])
    return _validated(detector, fields, settings, start_from, count, on_progress)


def _descend(
    settings: PlateletSettings,
    schedule: Schedule,
    examples: list[Example],
    start_from: Model | None,
    checkpoint: Path | None,
    on_progress: OnProgress,
) -> dict[str, bytes]:
    first = DetectorDescent(settings, schedule, examples)
    second = SecondLookDescent(settings, replace(schedule, batch=SECOND_LOOK_BATCH), examples)
    if start_from:
        with taking_weights(first.detector, start_from.graph(GRAPH_NAME), keeps_head=True):
            first.loss()
    if checkpoint:
        training = repr((__version__, settings, start_from and start_from.sha256))
        on_progress = Checkpoint(checkpoint, training, [first, second]).resume(on_progress)
    first.advance(1, on_progress)
    graphs = {GRAPH_NAME: networks.to_onnx(first.detector, channels=2, side_px=64)}
    if first.paper:
        return graphs | {PAPER_GRAPH_NAME: networks.to_onnx(first.paper, channels=2, side_px=64)}
    second.collect(graphs[GRAPH_NAME], on_progress)
    if start_from and not second.step:
        with taking_weights(second.network, start_from.graph(SECOND_GRAPH_NAME), keeps_head=True):
            second.loss()
    second.advance(1, on_progress, stage="Training the second look")
    graph = networks.to_onnx(second.network, channels=VIEW_CHANNELS, side_px=VIEW_PX)
    return graphs | {SECOND_GRAPH_NAME: graph}


def _validated(
    detector: PlateletDetector,
    fields: list[LabelledField],
    settings: PlateletSettings,
    start_from: Model | None,
    holograms: int,
    on_progress: OnProgress,
) -> Model:
    outcome = judge_holograms(detector, fields, on_progress, "Validating")
    suitable = tuple(field for field in outcome.judged if field.examined)
    if not any(
        right and found.score > 0.5 for field in suitable for found, right in field.candidates
    ):
        cause = next(iter(outcome.unsuitable.values()), "It found no platelet.")
        raise TrainingError(
            f"The model fails on simulated holograms. Train for more steps. {cause}"
        )
    outcome = replace(outcome, judged=suitable)

    def is_clean(threshold: float) -> bool:
        counts = counts_of(suitable, threshold)
        return sum(c.false for c in counts) <= MAX_FALSE_PER_UL * sum(c.volume_ul for c in counts)

    most_sensitive = next(filter(is_clean, THRESHOLDS), THRESHOLDS[-1])
    threshold = 0.5 if settings.recipe == "paper" else most_sensitive
    counts = counts_of(suitable, threshold)
    low_um, high_um = settings.distances_um
    card = Card(
        title="Platelets, simulated",
        data=f"{holograms:,} simulated holograms",
        split=f"{len(fields)} other simulated holograms.",
        scores={
            k: round(v, 4) for k, v in outcome.evaluation(threshold).scores.items() if v is not None
        },
        limits=[
            "Trained on simulated data. It makes no call on real blood by itself until it has "
            "been validated against real fluorescence images.",
            "Its simulator has no platelet clumps, giant platelets, red-cell fragments or dust.",
        ],
        simulated=True,
        hemolux_version=__version__,
        seed=settings.seed,
        started_from=start_from.sha256 if start_from else "",
        optics=(
            f"Lens-free, {settings.pixel_size_um:g} µm pixels, {settings.wavelength_nm:g} nm, "
            f"{low_um:g} to {high_um:g} µm from the sensor"
        ),
        calibration=measured_errors(counts, [c for c in counts if c.labelled], simulated=True),
    )
    manifest = Manifest(
        assay="platelets",
        classes=[PLATELET],
        threshold=threshold,
        card=card,
        parameters=detector.parameters.model_dump(mode="json"),
    )
    return Model(manifest, dict(detector.graphs))
