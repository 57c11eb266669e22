"""Other tools' label files, told from a folder's other files by their content."""

import json
import posixpath
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from hemolux.errors import InputError
from hemolux.formats.geojson import features_of, read_features
from hemolux.formats.label_file import ImageLabels, LabelFile
from hemolux.formats.limits import MAX_SETUP_BYTES, MAX_TABLE_BYTES, MAX_TABLE_ROWS
from hemolux.formats.names import folders_above, is_hidden, suffix_of
from hemolux.formats.pixels import reading
from hemolux.formats.tables import open_text

_SIGNATURES = {
    ".xml": rb"<annotations?[\s>]",
    ".json": rb'"(?:annotations|images|categories)"\s*:\s*\[|"Feature(?:Collection)?"',
    ".geojson": rb"",
    ".txt": rb"\A(?:\xef\xbb\xbf)?\s*(?:\Z|\d+(?:[ \t]+[-+\d.,eE]+){4})",
}
_START_BYTES = 1 << 16
_CLASS_LISTS = re.compile(r"(?:^|/)(?:[^/]*\.(?:names|ya?ml)|classes\.txt)$", re.IGNORECASE)
LABEL_SUFFIXES = (*_SIGNATURES, ".names", ".yaml", ".yml")


def read_label_files(files: Mapping[str, Path]) -> tuple[list[LabelFile], list[tuple[str, str]]]:
    """Those of `files` that hold labels, and (name, message) for each that is faulty."""
    reader = _Reader({name: path for name, path in files.items() if not is_hidden(name)})
    found, problems = [], []
    for name in reader.candidates:
        try:
            if label_file := reader.read(name):
                found.append(label_file)
        except InputError as error:
            message = str(error)
            problems.append((name, message if message.startswith(name) else f"{name}: {message}"))
    # An empty text file means an empty image only among YOLO's files.
    if not reader.has_class_list and not any(
        each.format == "yolo" and each.classes for each in found
    ):
        found = [each for each in found if each.format != "yolo"]
    return found, problems


class _Reader:
    def __init__(self, files: Mapping[str, Path]) -> None:
        self._files = files
        self._class_lists = sorted(name for name in files if _CLASS_LISTS.search(name))
        self.has_class_list = any(
            suffix_of(name) in (".names", ".txt") for name in self._class_lists
        )
        self.candidates = [
            name
            for name in files
            if suffix_of(name) in _SIGNATURES and not _CLASS_LISTS.search(name)
        ]
        self._class_names = cache(self._nearest_class_names)

    def read(self, name: str) -> LabelFile | None:
        path = self._files[name]
        with reading(name), path.open("rb") as file:
            # Without its zero bytes UTF-16 is recognised too, and refused rather than missed.
            start = file.read(_START_BYTES).replace(b"\0", b"").removeprefix(b"\xff\xfe")
        if not re.search(_SIGNATURES[suffix_of(name)], start):
            return None
        with open_text(path, name, max_bytes=MAX_TABLE_BYTES) as stream:
            text = stream.read()
        try:
            label_file = self._parse(name, text)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # A file of the wrong shape can raise nearly any type.
            cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
            raise InputError(f"not a valid label file: {cause}") from error
        if (
            label_file
            and sum(len(each.labels) for each in label_file.images.values()) > MAX_TABLE_ROWS
        ):
            raise InputError(f"too many labels: the limit is {MAX_TABLE_ROWS:,}")
        return label_file

    def _parse(self, name: str, text: str) -> LabelFile | None:
        from hemolux.formats import box_formats

        if suffix_of(name) == ".txt":
            labels = box_formats.read_yolo(text, self._class_names(folders_above(name)[0]))
            return LabelFile(name, "yolo", {"": labels}, is_named_after_image=True)
        if suffix_of(name) == ".xml":
            root = ElementTree.fromstring(text.lstrip())
            if root.tag == "annotation":
                return LabelFile(name, "voc", box_formats.read_voc(root), is_named_after_image=True)
            is_cvat = root.tag == "annotations"
            return LabelFile(name, "cvat", box_formats.read_cvat(root)) if is_cvat else None
        content = json.loads(text)
        if isinstance(content, dict) and {"images", "annotations"} <= content.keys():
            return LabelFile(name, "coco", box_formats.read_coco(content))
        if (features := features_of(content)) is not None:
            image = ImageLabels(tuple(read_features(features)))
            return LabelFile(name, "geojson", {"": image}, is_named_after_image=True)
        if suffix_of(name) == ".geojson":
            raise InputError("it holds no GeoJSON features")
        return None

    def _nearest_class_names(self, folder: str) -> dict[str, str]:
        """From the folder or one above it, or else from the only list there is."""
        for above in (*folders_above(f"{folder}/-"), None):
            lists = [name for name in self._class_lists if above in (None, posixpath.dirname(name))]
            named = {name: names for name in lists if (names := self._read_class_list(name))}
            if len({tuple(names.items()) for names in named.values()}) > 1:
                raise InputError(f"{' and '.join(named)} name the classes differently")
            if named:
                return named.popitem()[1]
        return {}

    def _read_class_list(self, name: str) -> dict[str, str]:
        import yaml

        with open_text(self._files[name], name, max_bytes=MAX_SETUP_BYTES) as stream:
            if suffix_of(name) in (".yaml", ".yml"):
                # This loader keeps every value as text, even a class named "no".
                content = yaml.load(stream, yaml.BaseLoader)
                names = content.get("names", ()) if isinstance(content, dict) else ()
            else:
                names = stream.read().strip().splitlines()
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return {str(number): typed for number, typed in pairs}
