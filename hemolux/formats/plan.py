"""Which fields a set of named files makes, going by their names and the three small files."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hemolux.errors import InputError
from hemolux.fields import ARTEFACT, UNSURE, Label
from hemolux.formats.cell_arrays import CellArray, find_cell_array
from hemolux.formats.frames import FrameRow, read_frames
from hemolux.formats.images import (
    PHOTO_SUFFIXES,
    is_image_name,
    open_capture,
    open_frames,
    upright_size,
)
from hemolux.formats.label_file import Canvas, renamed
from hemolux.formats.label_files import LABEL_SUFFIXES, read_label_files
from hemolux.formats.label_matching import LabelMatcher, Matches, describe_failures, match_table
from hemolux.formats.labels import read_labels
from hemolux.formats.mode_stacks import ModeStack, group_mode_stacks, open_mode_stacks
from hemolux.formats.names import (
    folders_above,
    is_hidden,
    match_names,
    natural_order,
    parts_of,
    suffix_of,
)
from hemolux.formats.outlines import OUTLINES
from hemolux.formats.setup import Setup, read_setup
from hemolux.optics.capture import Capture, Light

LABELS, FRAMES, SETUP = "labels.csv", "frames.csv", "setup.toml"
# A folder of images by another method, which show the truth about the fields beside it.
REFERENCES = "fluorescence"


def guides_plan(name: str) -> bool:
    """Whether a plan may need to read this file."""
    return suffix_of(name) in (".csv", ".toml", *LABEL_SUFFIXES)


@dataclass(frozen=True)
class PlannedField:
    """A field whose files have not been opened yet.

    `labels` is `None` when no label file mentions it, and empty when nothing is in it. Their
    places are on `canvas`. `complete_classes` are those of its label files, which say nothing
    about any other.
    `cell` is set for one cut-out of an array of cells: the array, and the place in it.
    """

    name: str
    files: tuple[tuple[str, Path], ...]
    setup: Setup
    lights: tuple[Light, ...] = ()
    has_file_per_frame: bool = False
    labels: tuple[Label, ...] | None = None
    slide: str | None = None
    complete_classes: frozenset[str] = frozenset()
    cell: tuple[CellArray, int] | None = None
    canvas: Canvas = field(default_factory=Canvas)
    # One for each file, if the field is a stack for each mode. `lights` are then frames.csv's rows.
    mode_stacks: tuple[ModeStack, ...] = ()

    @property
    def file_names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.files)

    def labels_in(self, capture: Capture) -> tuple[Label, ...]:
        """In the capture's pixels. Raises if they don't fit it."""
        return self.canvas.place(self.labels or (), self.name, capture.width, capture.height)

    def read_size(self) -> tuple[int, int]:
        """Width and height, from a header."""
        if self.mode_stacks:
            capture = self.open()
            return capture.width, capture.height
        name, path = self.files[0]
        return upright_size(
            path, name, self.setup, 0 if self.has_file_per_frame else len(self.lights)
        )

    def split_cells(self) -> list["PlannedField"]:
        """A field for each cell if the file is an array of cells, else this one. Reads a header."""
        if self.has_file_per_frame or self.mode_stacks:
            return [self]
        cells = find_cell_array(self.files[0][1], self.name, self.setup, len(self.lights))
        if cells is None:
            return [self]
        if any(label.x is not None for label in self.labels or ()):
            raise InputError(f"{self.name}: it holds cut-out cells, so its label takes no x and y")
        return [
            replace(self, name=f"{self.name}#{index}", cell=(cells, index))
            for index in range(len(cells))
        ]

    def open(self, *, exposures: int | None = None) -> Capture:
        """`exposures` is their number in the pattern of the model that will see the field."""
        if self.cell:
            cells, index = self.cell
            return Capture(cells[index], self.setup.optics, self.lights, cells.is_colour, self.name)
        if self.mode_stacks:
            stacks = [(stack, dict(self.files)[stack.name]) for stack in self.mode_stacks]
            return open_mode_stacks(stacks, name=self.name, setup=self.setup, rows=self.lights)
        if self.has_file_per_frame:
            return open_frames(self.files, setup=self.setup, lights=self.lights, name=self.name)
        path = self.files[0][1]
        return open_capture(
            path, setup=self.setup, lights=self.lights, name=self.name, exposures=exposures
        )


@dataclass(frozen=True)
class FolderPlan:
    """Fields in natural order, (file name, message) for what can't be used, and others' files."""

    fields: list[PlannedField] = field(default_factory=list)
    problems: list[tuple[str, str]] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


class Planner:
    """A small file governs its folder and those below it. A nearer one takes precedence.

    With `is_selection`, the images were picked from their folder, so frames.csv may list more.
    `top_name` names a series of frames that has neither a field nor a sub-folder to go by.
    """

    def __init__(
        self,
        files: Mapping[str, Path],
        overrides: Setup | None,
        *,
        top_name: str = "",
        is_selection: bool = False,
    ) -> None:
        self._files = files
        self._overrides = overrides
        self._top_name = top_name or "frames"
        self._is_selection = is_selection
        self._plan = FolderPlan()
        self._small: dict[str, dict[str, str]] = {LABELS: {}, FRAMES: {}, SETUP: {}}
        self._setups: dict[str, Setup] = {}
        self._frames: dict[str, list[FrameRow]] = {}
        self._unusable: dict[str, str] = {}
        self._label_sources: dict[str, str] = {}

    def plan(self) -> FolderPlan:
        images = self._sort_files()
        self._read_settings()
        governed: dict[str | None, list[str]] = defaultdict(list)
        for image in images:
            folders = folders_above(image)
            if bad := next((self._unusable[f] for f in folders if f in self._unusable), None):
                # Without its scale or its light, the image would be analysed wrongly.
                self._refuse(image, f"{image}: not used, because {bad} must be corrected first")
            else:
                governed[next((f for f in folders if f in self._frames), None)].append(image)
        fields = {each.name: each for each in self._stacks(governed.pop(None, []), ())}
        for folder, rows in self._frames.items():
            group = self._fields_by_file if rows[0].file else self._fields_by_order
            for planned in group(folder, rows, governed[folder]):
                if fields.setdefault(planned.name, planned) is not planned:
                    for file in planned.file_names:
                        self._refuse(file, f"{file}: two fields are named {planned.name}")
        self._attach_labels(fields)
        self._plan.fields.extend(fields[name] for name in natural_order(fields))
        return self._plan

    def _refuse(self, name: str, message: object) -> None:
        self._plan.problems.append((name, str(message)))

    def _sort_files(self) -> list[str]:
        images = []
        for name in self._files:
            kind = "".join(parts_of(name)[-1:]).casefold()
            if is_image_name(name) and parts_of(name)[-2:-1] not in ([OUTLINES], [REFERENCES]):
                images.append(name)
            elif kind not in self._small or is_hidden(name):
                self._plan.ignored.append(name)
            elif (other := self._small[kind].setdefault(folders_above(name)[0], name)) != name:
                self._refuse(name, f"{name}: the folder also has {other}. Keep one of them.")
        return images

    def _read_settings(self) -> None:
        for kind in (SETUP, FRAMES):
            for folder, name in self._small[kind].items():
                try:
                    if kind == SETUP:
                        self._setups[folder] = read_setup(self._files[name], name=name)
                    else:
                        self._frames[folder] = read_frames(self._files[name], name=name)
                except InputError as error:
                    self._refuse(name, error)
                    self._unusable[folder] = name

    def _setup_of(self, image: str) -> Setup:
        setup = Setup()
        for folder in reversed(folders_above(image)):
            setup = setup.overridden_by(self._setups.get(folder))
        return setup.overridden_by(self._overrides)

    def _single(self, image: str, lights: tuple[Light, ...]) -> PlannedField:
        return PlannedField(image, ((image, self._files[image]),), self._setup_of(image), lights)

    def _stacks(self, images: list[str], lights: tuple[Light, ...]) -> Iterator[PlannedField]:
        """Each image is a field, unless it is one mode of a field."""
        grouped: set[str] = set()
        for name, stacks in group_mode_stacks(images).items():
            files = tuple((stack.name, self._files[stack.name]) for stack in stacks)
            grouped.update(dict(files))
            setup = self._setup_of(stacks[0].name)
            yield PlannedField(name, files, setup, lights, mode_stacks=tuple(stacks))
        yield from (self._single(image, lights) for image in images if image not in grouped)

    def _series(self, name: str, images: Sequence[str], lights: tuple[Light, ...]) -> PlannedField:
        files = tuple((image, self._files[image]) for image in images)
        setup = self._setup_of(images[0])
        return PlannedField(name or self._top_name, files, setup, lights, has_file_per_frame=True)

    def _fields_by_order(
        self, _folder: str, rows: list[FrameRow], images: list[str]
    ) -> Iterator[PlannedField]:
        lights = tuple(row.light for row in rows)
        siblings = defaultdict(list)
        for image in images:
            siblings[folders_above(image)[0]].append(image)
        for folder, names in siblings.items():
            # These formats hold no stacks, so one file for each row is a folder of frames.
            # Three rows may describe the channels of each photograph instead.
            are_photos = all(suffix_of(name) in PHOTO_SUFFIXES for name in names)
            if are_photos and len(names) == len(rows) and len(rows) not in (1, 3):
                yield self._series(folder, natural_order(names), lights)
            else:
                yield from self._stacks(names, lights)

    def _fields_by_file(
        self, folder: str, rows: list[FrameRow], images: list[str]
    ) -> Iterator[PlannedField]:
        if any(above in self._unusable for above in folders_above(f"{folder}/{FRAMES}")):
            return
        table = self._small[FRAMES][folder]
        found, failures = match_names({row.file for row in rows}, images, folder=folder)
        groups: dict[str, list[FrameRow]] = defaultdict(list)
        for row in rows:
            if row.file in found or not self._is_selection:
                groups[row.field.casefold()].append(row)
        for group in groups.values():
            name = posixpath.join(folder, group[0].field).rstrip("/")
            names = [found[row.file] for row in group if row.file in found]
            if lost := next((row.file for row in group if row.file in failures), None):
                cause = f"{table} lists the frame {lost}, which {failures[lost]}"
                self._refuse(table, cause)
                for image in names:
                    self._refuse(image, f"{image}: not used, because {cause}")
            elif self._is_selection and len(names) == 1:
                yield self._single(names[0], (group[0].light,))
            else:
                yield self._series(name, names, tuple(row.light for row in group))
        listed = set(found.values())
        yield from (self._single(image, ()) for image in images if image not in listed)

    def _attach_labels(self, fields: dict[str, PlannedField]) -> None:
        below = defaultdict(list)
        for name, planned in fields.items():
            # A series may be named after the folder that holds its labels.csv.
            for folder in folders_above(f"{name}/-" if planned.has_file_per_frame else name):
                below[folder].append(name)
        # Nearest first, so that a field keeps the labels that lie beside it.
        for folder in sorted(self._small[LABELS], key=len, reverse=True):
            source = self._small[LABELS][folder]
            try:
                table = read_labels(self._files[source], name=source)
            except InputError as error:
                self._refuse(source, error)
            else:
                matches = match_table(table, below[folder], folder)
                self._attach(source, matches, table.classes, fields)
        self._attach_other_formats(fields)

    def _attach_other_formats(self, fields: dict[str, PlannedField]) -> None:
        """A labels.csv takes precedence over any in its folder and below."""
        label_files, problems = read_label_files(
            {
                name: self._files[name]
                for name in self._plan.ignored
                if self._small[LABELS].keys().isdisjoint(folders_above(name))
            }
        )
        self._plan.problems.extend(problems)
        used = {name for name, _ in problems}
        classes = {name for label_file in label_files for name in label_file.classes}
        matcher = LabelMatcher(list(fields))
        for label_file in label_files:
            found, failures = matcher.match(label_file)
            # Any folder may hold an empty text file.
            if found or label_file.classes:
                used.add(label_file.name)
                self._attach(label_file.name, (found, failures), classes, fields)
        self._plan.ignored[:] = [name for name in self._plan.ignored if name not in used]

    def _attach(
        self, source: str, matches: Matches, classes: set[str], fields: dict[str, PlannedField]
    ) -> None:
        found, failures = matches
        for name, image in found.items():
            planned = fields[name]
            new_names = planned.setup.new_class_names
            labels = renamed(image.labels, new_names)
            if planned.labels not in (None, labels):
                failures[name] = f"has other labels in {self._label_sources[name]}"
                continue
            self._label_sources[name] = source
            complete = {new_names.get(each, each) for each in classes} - {"", UNSURE, ARTEFACT}
            fields[name] = replace(
                planned,
                labels=labels,
                canvas=image.canvas,
                slide=image.slide or planned.slide,
                complete_classes=planned.complete_classes | complete,
            )
        if failures:
            self._refuse(
                source, f"{source}: some labels were not used: {describe_failures(failures)}"
            )
