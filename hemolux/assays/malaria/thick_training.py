"""Training the thick-film detector."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from torch import nn

from hemolux.assays.interface import Evaluation
from hemolux.assays.labelling import is_cut_out
from hemolux.assays.malaria.cut_outs import MAX_CUT_OUT_PX
from hemolux.assays.malaria.fitting import Task, appearance_of, fit, new_card, quality_limits_of
from hemolux.assays.malaria.outset import Outset
from hemolux.assays.malaria.settings import ThickSettings
from hemolux.assays.malaria.thick_detector import GRAPH_NAME, ThickDetector, ThickParameters
from hemolux.assays.malaria.thick_examples import ThickExamples, example_side_px
from hemolux.assays.malaria.thick_scores import CLASSES, judge_fields
from hemolux.clinical.films import PARASITE
from hemolux.detect.appearance import MIN_SIDE_PX, Traits, describe, rare_traits
from hemolux.detect.background import survey
from hemolux.detect.view import View
from hemolux.detect.window import Outputs
from hemolux.errors import TrainingError
from hemolux.fields import LabelledField
from hemolux.formats.model_file import Manifest, Model
from hemolux.learning import networks
from hemolux.learning.learner import Learner, Variation
from hemolux.learning.lighting import imaging_of, stack_of
from hemolux.learning.loop import schedule_of
from hemolux.learning.splits import Split, split_by_slide
from hemolux.learning.warm_start import convolutions_of
from hemolux.optics.capture import Capture
from hemolux.progress import OnProgress

# A parasite's box, in working pixels where the optics allow.
WORKING_SIZE_PX = 20
# Its size where labels are points, with and without a stated pixel size.
DEFAULT_SIZE_UM = 4
DEFAULT_SIZE_PX = 40
MIN_PARASITES = 10
# A parasite is a few pixels wide, so a lens's slight chromatic faults change how it looks.
VARIATION = Variation(zoom_spread=0.1, stain_spread=0.08, focus_spread=0.45, shift_spread_px=0.25)


def train_thick(
    fields: Sequence[LabelledField],
    settings: ThickSettings,
    outset: Outset,
    on_progress: OnProgress,
) -> tuple[Model, Evaluation]:
    """The model, and how it does on the validation fields."""
    present = [label.class_name for field in fields for label in field.labels]
    parasites = present.count(PARASITE)
    if parasites < MIN_PARASITES:
        raise TrainingError(
            f"{parasites} parasites are labelled, and training needs at least {MIN_PARASITES}."
        )
    are_cut_outs = any(map(is_cut_out, fields))
    if are_cut_outs and all(map(_has_parasite, fields)):
        raise TrainingError("Every cut-out is of one class. Add some that hold no parasite.")
    classes = [name for name in CLASSES if name in present]
    split = split_by_slide(
        fields, held_out_share=0.15, is_positive=_has_parasite, seed=settings.seed
    )
    detector = _fit(split, classes, settings, outset, on_progress)
    imaging = detector.parameters.imaging
    appearance = appearance_of(
        fields,
        lambda capture, noise: _traits(detector.view(capture, noise=noise)),
        imaging,
        on_progress,
        is_rare=rare_traits(imaging.channels, is_photograph=imaging.is_photograph),
    )
    parameters = detector.parameters.model_copy(update={"appearance": appearance})
    if appearance:
        quality = quality_limits_of(
            fields,
            lambda capture, noise: detector.view(capture, noise=noise),
            more_blur_px=max(0.07 * parameters.object_size_px / imaging.scale, 1),
        )
        parameters = parameters.model_copy(update={"quality": quality})
    detector = replace(detector, parameters=parameters)

    outcome = judge_fields(detector, split.held_out, on_progress, "Validating")
    threshold = outcome.ranking.best_threshold()
    limits = (
        []
        if appearance
        else ["Its training images were small, so it cannot tell an unsuitable field."]
    )
    validation = outcome.evaluation(threshold)
    card = new_card(
        "Thick",
        fields,
        split,
        validation,
        imaging=imaging,
        seed=settings.seed,
        outset=outset,
        limits=limits,
    )
    manifest = Manifest(
        assay="thick",
        classes=classes,
        threshold=threshold,
        card=card,
        pattern=detector.pattern,
        parameters=detector.parameters.model_dump(mode="json"),
    )
    return Model(manifest, {GRAPH_NAME: detector.graph}), validation


def _fit(
    split: Split,
    classes: list[str],
    settings: ThickSettings,
    outset: Outset,
    on_progress: OnProgress,
) -> ThickDetector:
    first = split.kept[0].open()
    stack = stack_of(first, settings)
    is_paper = settings.recipe == "paper"
    size_px = settings.object_size_px or _object_size_px(split.kept, first)
    parameters = ThickParameters(
        imaging=imaging_of(first, stack, settings, scale=_binning(size_px, first)),
        object_size_px=size_px,
        window_px=networks.PAPER_WINDOW_PX if is_paper else networks.DETECTOR_WINDOW_PX,
    )

    windows = 1 if is_paper else 5

    def body(channels: int) -> nn.Sequential:
        outputs = Outputs(len(classes)).count
        if is_paper:
            return networks.paper_network(channels, outputs)
        # Unbinned fields have four times the pixels, and as much less room in each for detail.
        widths = (16, 32, 48) if parameters.imaging.scale > 1 else (16, 16, 16)
        if outset.graph and len(layers := convolutions_of(outset.graph)) > 2:
            widths = (len(layers[0][1]), len(layers[1][1]), len(layers[2][1]))
        return networks.detector(channels, outputs, widths=widths)

    def detector_of(learner: Learner) -> ThickDetector:
        graph, imaging, pattern = learner.export()
        exported = parameters.model_copy(update={"imaging": imaging})
        return ThickDetector(exported, classes, graph, pattern)

    labels = sum(len(field.labels) for field in split.kept)
    steps = min(max(5 * labels, 600), 4000 if stack else 9000)
    task = Task(
        classes=classes,
        imaging=parameters.imaging,
        side_px=example_side_px(parameters, windows),
        has_own_background=False,
        variation=VARIATION,
        schedule=schedule_of(settings, steps=steps, batch=32 if stack else 64),
        mining_shares=(0.3, 0.55) if stack else (0.15, 0.45),
        body=body,
        examples=lambda bytes_: ThickExamples(
            parameters, classes, stack, windows=windows, bytes_per_field=bytes_
        ),
        export=detector_of,
    )
    return fit(task, split, first, stack, settings, outset, on_progress)


def _traits(view: View) -> Traits | None:
    return describe(view, survey(view)) if min(view.height, view.width) >= MIN_SIDE_PX else None


def _has_parasite(field: LabelledField) -> bool:
    return any(label.class_name == PARASITE for label in field.labels)


def _object_size_px(fields: Sequence[LabelledField], first: Capture) -> float:
    """The median box of the labels, in the pixels of `first`."""
    if any(map(is_cut_out, fields)):
        if min(first.height, first.width) > MAX_CUT_OUT_PX:
            raise TrainingError(
                f"{first.name} is too large for a cut-out. In a whole field, each parasite's "
                "label needs its x and y."
            )
        return min(first.height, first.width) / 2
    sizes = []
    for field in fields:
        boxes = [
            (label.width + label.height) / 2
            for label in field.labels
            if label.class_name == PARASITE and label.width and label.height
        ]
        first_um = first.optics.pixel_size_um
        own_um = field.open().optics.pixel_size_um if boxes and first_um else None
        sizes += [box * own_um / first_um if own_um and first_um else box for box in boxes]
    if sizes:
        return float(np.median(sizes))
    pixel_size_um = first.optics.pixel_size_um
    return max(DEFAULT_SIZE_UM / pixel_size_um, 3) if pixel_size_um else DEFAULT_SIZE_PX


def _binning(size_px: float, capture: Capture) -> int:
    """Bin as far as the parasites' size allows, or further if the lens resolves no finer."""
    binning = round(size_px / WORKING_SIZE_PX)
    optics = capture.optics
    stated_nm = [light.wavelength_nm for light in capture.lights if light.wavelength_nm]
    shortest_nm = min(stated_nm, default=optics.wavelength_nm)
    if shortest_nm and optics.objective_na and optics.pixel_size_um:
        nyquist_px = shortest_nm / 1000 / (4 * optics.objective_na) / optics.pixel_size_um
        binning = max(binning, int(min(nyquist_px, size_px / 4)))
    return max(binning, 1)
