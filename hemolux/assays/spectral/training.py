"""Training the spectral classifier, on every band or on a few learned exposures."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import logit

from hemolux import __version__
from hemolux.assays.interface import Evaluation
from hemolux.assays.malaria.fitting import new_card
from hemolux.assays.malaria.outset import Outset
from hemolux.assays.malaria.thin_classifier import GRAPH_NAME
from hemolux.assays.malaria.thin_scores import INFECTED_CLASSES
from hemolux.assays.spectral.classifier import (
    CLASSES,
    SIDE_PX,
    SpectralClassifier,
    SpectralParameters,
)
from hemolux.assays.spectral.examples import Examples, read_examples
from hemolux.assays.spectral.light import BandLight, budget_of, shares_of_modes
from hemolux.assays.spectral.network import BATCH, CellRun
from hemolux.assays.spectral.scores import evaluation_of, judge_cells
from hemolux.assays.spectral.settings import SpectralSettings
from hemolux.detect.quality import QualityLimits
from hemolux.errors import TrainingError
from hemolux.fields import LabelledField
from hemolux.formats.model_file import Manifest, Model
from hemolux.learning.checkpoint import Checkpoint
from hemolux.learning.descent import Schedule, training_context
from hemolux.learning.networks import to_onnx
from hemolux.learning.splits import Split, split_by_slide
from hemolux.learning.warm_start import TUNING_RATE_FACTOR, taking_weights
from hemolux.optics.bands import band_name
from hemolux.optics.capture import Capture, Light
from hemolux.progress import OnProgress

# Of the network's steps: how long a light is learned for, and how much of that is the race.
LIGHT_SHARE = 0.4
RACE_SHARE = 0.3
# A usual cell may lie beyond the training fields' by this share of its contrast, and this much.
CONTRAST_LEEWAY, LEVEL_LEEWAY = 0.3, 0.03


def train_spectral(
    fields: Sequence[LabelledField],
    settings: SpectralSettings,
    outset: Outset,
    on_progress: OnProgress,
) -> tuple[Model, Evaluation]:
    """The model, and how it does on the validation fields."""
    split = split_by_slide(
        fields,
        held_out_share=0.15,
        is_positive=lambda field: any(each.class_name in INFECTED_CLASSES for each in field.labels),
        seed=settings.seed,
    )
    first = split.kept[0].open()
    cells = sum(len(field.labels) for field in split.kept)
    schedule = Schedule(
        settings.steps or int(np.clip(cells // 5, 400, 4000)), BATCH, is_paper=False
    )
    named = [(field.name, field.labels) for field in (*split.kept, *split.held_out)]
    training = repr((__version__, settings, named, outset.model and outset.model.sha256))

    with training_context(settings.seed):
        if outset.model:
            classifier = _to_tune(outset.model, settings)
            schedule = replace(schedule, rate_factor=TUNING_RATE_FACTOR)
        else:
            classifier = SpectralClassifier(SpectralParameters(bands=_bands_of(first)))
            if settings.exposures:
                classifier = _with_learned_light(
                    classifier, split, first, settings, schedule, outset, training, on_progress
                )
        examples = read_examples(classifier, split.kept, on_progress)
        channels = len(examples.squares[0])
        run = CellRun(examples, channels, schedule, settings.seed)
        if outset.graph:
            with taking_weights(run.network, outset.graph, keeps_head=True):
                run.loss()
        run.advance(1, _resumed(outset.checkpoint, training, [run], on_progress))
        graph = to_onnx(run.network.eval(), channels=channels, side_px=SIDE_PX)

    classifier = _tuned(replace(classifier, graph=graph), **_limits(examples))
    outcome = judge_cells(classifier, split.held_out, on_progress, "Choosing a threshold")
    classifier = _tuned(classifier, logit_offset=-logit(outcome.ranking.best_threshold()))
    validation = evaluation_of(judge_cells(classifier, split.held_out, on_progress, "Validating"))
    bands = classifier.parameters.bands
    manifest = Manifest(
        assay="spectral",
        classes=CLASSES,
        threshold=0.5,
        card=new_card(
            "Unstained",
            fields,
            split,
            validation,
            imaging=f"{channels} exposures of {len(bands)} bands"
            if classifier.pattern
            else f"{len(bands)} bands",
            seed=settings.seed,
            outset=outset,
        ),
        pattern=classifier.pattern,
        parameters=classifier.parameters.model_dump(mode="json"),
    )
    return Model(manifest, {GRAPH_NAME: graph}), validation


def _bands_of(first: Capture) -> tuple[Light, ...]:
    samples = [light for light in first.lights if light.role == "sample"]
    if not samples or not all(light.wavelength_nm for light in samples):
        raise TrainingError(
            f"{first.name}: give each frame's mode and wavelength_nm in frames.csv."
        )
    names = [band_name(light) for light in samples]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise TrainingError(f"{first.name}: it has two sample frames of {repeated}.")
    return tuple(samples)


def _to_tune(model: Model, settings: SpectralSettings) -> SpectralClassifier:
    """Tuning keeps the model's light."""
    pattern = model.manifest.pattern
    if settings.exposures not in (None, pattern and pattern.exposures):
        has = f"{pattern.exposures} exposures" if pattern else "every band"
        raise TrainingError(f"The model to start from uses {has}, not {settings.exposures}.")
    return _tuned(SpectralClassifier.of(model), logit_offset=0)


def _with_learned_light(
    every_band: SpectralClassifier,
    split: Split,
    first: Capture,
    settings: SpectralSettings,
    schedule: Schedule,
    outset: Outset,
    training: str,
    on_progress: OnProgress,
) -> SpectralClassifier:
    """Ways to share the exposures among the modes race, and the best goes on."""
    bands, exposures = every_band.parameters.bands, settings.exposures or 0
    if exposures >= len(bands):
        raise TrainingError(f"{len(bands)} bands are too few for {exposures} exposures.")
    examples = read_examples(every_band, split.kept, on_progress)
    validation = read_examples(every_band, split.held_out, on_progress, min_cells=1)
    budget = budget_of(first, bands, examples, settings.read_noise_electrons)
    schedule = replace(schedule, steps=round(LIGHT_SHARE * schedule.steps))
    lights = [BandLight(bands, way, examples, budget) for way in shares_of_modes(bands, exposures)]
    runs = [CellRun(examples, exposures, schedule, settings.seed, light) for light in lights]
    path = outset.checkpoint and outset.checkpoint.with_suffix(".light")
    on_progress = _resumed(path, training, runs, on_progress)
    for number, run in enumerate(runs, 1):
        run.advance(RACE_SHARE, on_progress, stage=f"Trying pattern {number} of {len(runs)}")
    # A resumed training may be past the race.
    best = min(runs, key=lambda run: (-run.step, run.validation_loss(validation)))
    best.advance(1, on_progress, stage="Learning the light")
    pattern = lights[runs.index(best)].pattern(first.lights)
    return replace(_tuned(every_band, budget=budget), pattern=pattern)


def _resumed(
    path: Path | None, training: str, runs: list[CellRun], on_progress: OnProgress
) -> OnProgress:
    return Checkpoint(path, training, runs).resume(on_progress) if path else on_progress


def _tuned(classifier: SpectralClassifier, **changes: object) -> SpectralClassifier:
    return replace(classifier, parameters=classifier.parameters.model_copy(update=changes))


def _limits(examples: Examples) -> dict[str, object]:
    """Cells differ from a bright ground, near 1, or from a dark one, near 0."""
    usual = examples.usual_cells.astype(float)
    contrast = np.minimum(np.abs(usual), np.abs(1 - usual)).mean(axis=0)
    leeway = CONTRAST_LEEWAY * contrast + LEVEL_LEEWAY
    limits = np.column_stack([usual.min(axis=0) - leeway, usual.max(axis=0) + leeway])
    return {
        "usual_cell": tuple(map(tuple, limits.round(4).tolist())),
        "quality": QualityLimits.fit(examples.qualities, more_blur_px=1),
    }
