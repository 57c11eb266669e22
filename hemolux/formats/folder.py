"""Fields from an upload, a folder on disk, or the files and folders on a command line."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from hemolux.errors import InputError
from hemolux.fields import ARTEFACT, LabelledField
from hemolux.formats.images import IMAGE_SUFFIXES, is_image_name
from hemolux.formats.label_file import Canvas, ImageLabels, renamed
from hemolux.formats.label_files import LABEL_SUFFIXES
from hemolux.formats.names import is_hidden, suffix_of
from hemolux.formats.outlines import OutlinedField, outlines_beside
from hemolux.formats.plan import FRAMES, LABELS, SETUP, FolderPlan, PlannedField, Planner
from hemolux.formats.setup import Setup
from hemolux.optics.capture import Capture

__all__ = [
    "FolderPlan",
    "PlannedField",
    "files_below",
    "find_fields",
    "folder_labels",
    "labelled_fields",
    "plan_folder",
    "read_folder",
]


def plan_folder(files: Mapping[str, Path], *, overrides: Setup | None = None) -> FolderPlan:
    """Plan from users' relative names and where the bytes are. No image is opened."""
    return Planner(files, overrides).plan()


def read_folder(root: str | Path, *, overrides: Setup | None = None) -> FolderPlan:
    root = Path(root)
    return Planner(files_below(root), overrides, top_name=root.resolve().name).plan()


def labelled_fields(
    root: str | Path, *, overrides: Setup | None = None, exposures: int | None = None
) -> list[LabelledField]:
    """The fields that the label files mention."""
    return [
        _labelled(field, exposures)
        for planned in _with_labels(root, overrides)
        for field in planned.split_cells()
    ]


def folder_labels(root: str | Path, *, overrides: Setup | None = None) -> dict[str, ImageLabels]:
    """By field, in pixels, and with each image's size."""
    images = {}
    for field in _with_labels(root, overrides):
        size = field.read_size()
        labels = field.canvas.place(field.labels or (), field.name, *size)
        images[field.name] = ImageLabels(labels, field.slide, Canvas(size))
    return images


def _with_labels(root: str | Path, overrides: Setup | None) -> list[PlannedField]:
    """Any problem raises, since it would skew training."""
    plan = read_folder(root, overrides=overrides)
    if plan.problems:
        raise InputError(plan.problems[0][1])
    fields = [field for field in plan.fields if field.labels is not None]
    if not fields:
        raise InputError(
            f"{root}: no labelled images. The folder needs a {LABELS} naming them, or labels as "
            "COCO, Pascal VOC, YOLO, CVAT XML or GeoJSON."
        )
    return fields


def _labelled(field: PlannedField, exposures: int | None) -> LabelledField:
    labels = field.labels or ()
    if field.canvas.is_relative:
        labels = field.canvas.place(labels, field.name, *field.read_size())
    objects = renamed(labels, {ARTEFACT: ""})
    parts = (field.name, partial(_open_checked, field, exposures), objects, field.slide)
    stem = Path(field.name).name if field.has_file_per_frame else Path(field.name).stem
    outlines = None if field.cell else outlines_beside(field.files[0][1], stem)
    return OutlinedField(*parts, outlines_path=outlines) if outlines else LabelledField(*parts)


def _open_checked(field: PlannedField, exposures: int | None) -> Capture:
    capture = field.open(exposures=exposures)
    field.labels_in(capture)
    return capture


def find_fields(
    inputs: Sequence[str | Path], *, overrides: Setup | None = None, cells: bool = False
) -> FolderPlan:
    """The fields to analyse, without their labels.

    A file takes the setup.toml and frames.csv of its folder. Fields are named from their folder,
    and with its path as well if names would otherwise clash. With `cells`, an array of cells gives
    a field for each.
    """
    whole = FolderPlan()
    plans: list[tuple[Path, FolderPlan]] = []
    picked: dict[Path, dict[str, Path]] = defaultdict(dict)
    for path in dict.fromkeys(map(Path, inputs)):
        cause = None
        if path.is_dir():
            files = files_below(path)
            files = {
                name: file
                for name, file in files.items()
                if file.name.casefold() != LABELS and suffix_of(name) not in LABEL_SUFFIXES
            }
            plans.append((path, Planner(files, overrides, top_name=path.resolve().name).plan()))
            cause = None if any(map(is_image_name, files)) else "the folder holds no images"
        elif not path.exists():
            cause = "no such file or folder"
        elif is_image_name(path.name):
            picked[path.parent][path.name] = path
        elif path.name.casefold() not in (LABELS, FRAMES, SETUP):
            cause = f"not an image. Images are named {', '.join(IMAGE_SUFFIXES)}."
        if cause:
            whole.problems.append((str(path), f"{path}: {cause}"))
    for folder, files in picked.items():
        files |= {f.name: f for f in folder.iterdir() if f.name.casefold() in (FRAMES, SETUP)}
        planner = Planner(files, overrides, top_name=folder.resolve().name, is_selection=True)
        plans.append((folder, planner.plan()))

    names = [field.name for _, plan in plans for field in plan.fields]
    names_clash = len(set(names)) < len(names)
    for folder, plan in plans:
        for field in plan.fields:
            named = replace(field, name=(folder / field.name).as_posix()) if names_clash else field
            try:
                whole.fields.extend(named.split_cells() if cells else [named])
            except InputError as error:
                whole.problems.append((named.name, str(error)))
        whole.problems.extend(plan.problems)
        whole.ignored.extend(plan.ignored)
    return whole


def files_below(root: Path) -> dict[str, Path]:
    if not root.is_dir():
        raise InputError(f"{root}: {'not a folder' if root.exists() else 'no such folder'}")

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be read: {error.strerror}") from error

    files: dict[str, Path] = {}
    entered: dict[Path, set[Path]] = {}
    for place, folders, names in os.walk(root, onerror=refuse, followlinks=True):
        here = Path(place)
        entered[here] = entered.get(here.parent, set()) | {here.resolve()}
        # Data sets are often assembled from links, and one that points back up would never end.
        folders[:] = sorted(
            name
            for name in folders
            if not is_hidden(name) and (here / name).resolve() not in entered[here]
        )
        prefix = "".join(f"{part}/" for part in here.relative_to(root).parts)
        files |= {prefix + name: here / name for name in sorted(names)}
    return files
