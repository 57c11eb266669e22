"""The library in a few calls. The `hemolux` command is built on these."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from hemolux.assays import ASSAY_NAMES, get_assay
from hemolux.assays.interface import Analysis, Evaluation, PixelMap, ReferencePair, TrainingSettings
from hemolux.errors import HemoluxError, InputError
from hemolux.fields import LabelledField
from hemolux.formats import images
from hemolux.formats.folder import find_fields, labelled_fields
from hemolux.formats.model_file import Model
from hemolux.formats.pairs import paired_fields
from hemolux.formats.plan import SETUP
from hemolux.formats.setup import Setup, read_setup
from hemolux.formats.study_files import write_study
from hemolux.optics.capture import Capture
from hemolux.progress import OnProgress, ignore_progress
from hemolux.reconstruct.methods import reconstruct_field as reconstruct_field
from hemolux.study import Study

Schema = TypeVar("Schema", bound=BaseModel)
Folder = str | Path | Sequence[LabelledField]


def load_model(model: str | Path | Model) -> Model:
    """A model file, or an assay's name for its starter model."""
    if isinstance(model, Model):
        return model
    if Path(model).is_file():
        return Model.load(model)
    if str(model) in ASSAY_NAMES:
        return Model.load(get_assay(str(model)).starter_path)
    raise InputError(f"{model}: no such model file, and not an assay ({', '.join(ASSAY_NAMES)})")


def open_capture(path: str | Path, **setup: Any) -> Capture:
    """One field, with the setup.toml and frames.csv beside it. Keywords override setup.toml."""
    return _open_field(path, setup, exposures=None)


def _open_field(path: str | Path, setup: Mapping[str, Any], *, exposures: int | None) -> Capture:
    plan = find_fields([path], overrides=checked(Setup, setup))
    if plan.problems:
        raise InputError(plan.problems[0][1])
    if not plan.fields:
        raise InputError(f"{path}: not an image")
    if len(plan.fields) == 1:
        return plan.fields[0].open(exposures=exposures)
    if any(field.lights or field.has_file_per_frame or "/" in field.name for field in plan.fields):
        raise InputError(f"{path}: the folder holds {len(plan.fields):,} fields. Name one of them.")
    return images.open_capture(Path(path), setup=plan.fields[0].setup)


def exposures_of(model: Model) -> int | None:
    pattern = model.manifest.pattern
    return pattern.exposures if pattern else None


def setup_for(assay: str, setup: Mapping[str, Any]) -> Mapping[str, Any]:
    """Whatever an assay of recordings is given is one, even if no setup.toml says so."""
    return {**setup, "recording": True} if get_assay(assay).reads_recordings else setup


def _fields_for(model: Model, folder: Folder, setup: Mapping[str, Any]) -> Sequence[LabelledField]:
    return fields_of(folder, setup, exposures_of(model), assay=model.manifest.assay)


def analyse(
    model: str | Path | Model,
    capture: str | Path | Capture,
    *,
    min_score: float | None = None,
    cell: bool = False,
    **setup: Any,
) -> Analysis:
    """Findings in one field or, with `cell`, the verdict on one cut-out cell."""
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError(f"min_score = {min_score!r}: scores run from 0 to 1")
    model = load_model(model)
    capture = capture_of(capture, setup, model)
    assay = get_assay(model.manifest.assay)
    if cell:
        return assay.analyse_cell(model, capture)
    return assay.analyse(model, capture, min_score=min_score)


def map_pixels(
    model: str | Path | Model,
    capture: str | Path | Capture,
    *,
    on_progress: OnProgress = ignore_progress,
    **setup: Any,
) -> PixelMap:
    """The sliding-window map of one field. An unsuitable field raises `UnsuitableError`."""
    model = load_model(model)
    assay = get_assay(model.manifest.assay)
    return assay.map_pixels(model, capture_of(capture, setup, model), on_progress=on_progress)


def simulate(
    assay: str, out: str | Path, *, on_progress: OnProgress = ignore_progress, **options: Any
) -> None:
    """Write a labelled folder of simulated fields. Options are the assay's simulation settings."""
    settings = checked(get_assay(assay).simulation_settings, options)
    get_assay(assay).simulate(Path(out), settings, on_progress=on_progress)


def train(
    assay: str,
    folder: Folder,
    *,
    start_from: str | Path | Model | None = None,
    on_progress: OnProgress = ignore_progress,
    **options: Any,
) -> Model:
    """Train on a labelled folder. Options are the assay's settings and those of setup.toml."""
    fields, settings = training_inputs(assay, folder, options)
    start = None if start_from is None else load_model(start_from)
    return get_assay(assay).train(fields, settings, start_from=start, on_progress=on_progress)


def calibrate(
    model: str | Path | Model,
    folder: Folder,
    *,
    on_progress: OnProgress = ignore_progress,
    **setup: Any,
) -> Model:
    """A new model that can call slides, from labelled slides that this one has not seen."""
    model = load_model(model)
    fields = _fields_for(model, folder, setup)
    return get_assay(model.manifest.assay).calibrate(model, fields, on_progress=on_progress)


def evaluate(
    model: str | Path | Model,
    folder: Folder,
    *,
    pixels: bool = False,
    on_progress: OnProgress = ignore_progress,
    **setup: Any,
) -> Evaluation:
    """Score the findings against the labels or, with `pixels`, the map against the outlines."""
    model = load_model(model)
    assay = get_assay(model.manifest.assay)
    judge = assay.evaluate_pixels if pixels else assay.evaluate
    return judge(model, _fields_for(model, folder, setup), on_progress=on_progress)


def compare(
    assay: str,
    folder: Folder,
    *,
    test: Folder | None = None,
    out: str | Path | None = None,
    on_progress: OnProgress = ignore_progress,
    **options: Any,
) -> Study:
    """The illumination study. Options are those of the study, of training and of setup.toml.

    `out` gets the page, the CSV files, and each trial as it ends, so that a rerun resumes.
    """
    schema = get_assay(assay).study_settings
    own, rest = _parted(options, schema)
    study_settings = checked(schema, own)
    fields, settings = training_inputs(assay, folder, rest)
    study = get_assay(assay).compare(
        fields,
        settings,
        study_settings,
        test_fields=None if test is None else fields_of(test, _parted(rest, Setup)[0], assay=assay),
        trials_folder=None if out is None else Path(out) / "trials",
        on_progress=on_progress,
    )
    if out is not None:
        write_study(study, Path(out))
    return study


def validate(
    model: str | Path | Model,
    folder: str | Path,
    *,
    on_progress: OnProgress = ignore_progress,
    **options: Any,
) -> tuple[Study, Model]:
    """Score against the images of the same names in the folder's `fluorescence` folder."""
    model = load_model(model)
    assay = get_assay(model.manifest.assay)
    setup, rest = _parted(options, Setup)
    settings = checked(assay.validation_settings, rest)
    paired = paired_fields(Path(folder), overrides=checked(Setup, setup))
    pairs = [ReferencePair(field.name, field.open, reference.open) for field, reference in paired]
    return assay.validate(model, pairs, settings, on_progress=on_progress)


def training_inputs(
    assay: str, folder: Folder, options: Mapping[str, Any]
) -> tuple[Sequence[LabelledField], TrainingSettings]:
    if not (find_spec("torch") and find_spec("onnx")):
        raise HemoluxError("Training needs torch. Install Hemolux with its [server] extra.")
    setup, rest = _parted(options, Setup)
    schema = get_assay(assay).settings
    if get_assay(assay).needs_labels:
        settings = checked(schema, rest)
        return fields_of(folder, setup, assay=assay), settings
    if isinstance(folder, str | Path):
        setup = (
            folder_setup(folder).overridden_by(checked(Setup, setup)).model_dump(exclude_none=True)
        )
    return (), checked(schema, _parted(setup, schema)[0] | rest)


def folder_setup(folder: str | Path) -> Setup:
    found = [path for path in Path(folder).iterdir() if path.name.casefold() == SETUP]
    return read_setup(found[0]) if found else Setup()


def _parted(
    options: Mapping[str, Any], schema: type[BaseModel]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options that belong to `schema`, and the rest."""
    own = {name: value for name, value in options.items() if name in schema.model_fields}
    return own, {name: value for name, value in options.items() if name not in own}


def capture_of(capture: str | Path | Capture, setup: Mapping[str, Any], model: Model) -> Capture:
    if isinstance(capture, str | Path):
        setup = setup_for(model.manifest.assay, setup)
        return _open_field(capture, setup, exposures=exposures_of(model))
    if not isinstance(capture, Capture):
        raise InputError("Give pixels as Capture.from_rgb(array) or Capture(frames).")
    stated = Setup.of(capture.optics).overridden_by(checked(Setup, setup))
    return replace(capture, optics=stated.optics)


def fields_of(
    folder: Folder, setup: Mapping[str, Any], exposures: int | None = None, *, assay: str = ""
) -> Sequence[LabelledField]:
    if isinstance(folder, str | Path):
        setup = setup_for(assay, setup) if assay else setup
        return labelled_fields(folder, overrides=checked(Setup, setup), exposures=exposures)
    if setup:
        raise InputError(f"{', '.join(setup)}: only a folder's setup can be overridden")
    return folder


def checked(schema: type[Schema], options: Mapping[str, Any]) -> Schema:
    try:
        return schema(**options)
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "missing":
            name = first["loc"][0]
            raise InputError(
                f"{name} is not stated. Give it in setup.toml, or as an option."
            ) from error
        cause = "no such setting here" if first["type"] == "extra_forbidden" else first["msg"]
        raise InputError(f"{first['loc'][0]} = {first['input']!r}: {cause}") from error
