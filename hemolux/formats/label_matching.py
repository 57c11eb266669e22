"""Which field each part of a label file is about."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property

from hemolux.formats.label_file import ImageLabels, LabelFile
from hemolux.formats.names import folders_above, match_names, name_key

Matches = tuple[dict[str, ImageLabels], dict[str, str]]


class LabelMatcher:
    """Each match gives labels by field name, and why every other name in the file has none."""

    def __init__(self, field_names: Collection[str]) -> None:
        self._names = field_names

    def match(self, label_file: LabelFile) -> Matches:
        if label_file.is_named_after_image:
            return self._match_by_own_name(label_file)
        # The file may lie beside its images, or in a folder of labels beside theirs.
        for folder in folders_above(label_file.name):
            below = [name for name in self._names if folder in folders_above(name)]
            found, failures = match_table(label_file, below, folder)
            if not failures:
                break
        return found, failures

    def _match_by_own_name(self, label_file: LabelFile) -> Matches:
        [(stated, image)] = label_file.images.items()
        *folders, last = name_key(label_file.name)
        stem = posixpath.splitext(last)[0]
        # The name inside a file is often stale, so the file's own comes first.
        names = self._by_stem.get(stem) or self._by_stem.get("".join(name_key(stated)[-1:]))
        if not names:
            return {}, {stated or stem: "is missing"}

        def nearness(name: str) -> tuple[int, bool, int]:
            *own, last = name_key(name)
            shared = len(set(own) & set(folders))
            return shared, last == stem, -len(own)

        best, *others = sorted(names, key=nearness, reverse=True)
        # The depth of a folder tells two names apart only if one lies right beside the file.
        is_beside = name_key(best)[:-1] == tuple(folders)
        decisive = slice(None if is_beside else 2)
        if others and nearness(others[0])[decisive] == nearness(best)[decisive]:
            return {}, {stem: f"could be {best} or {others[0]}"}
        return {best: image}, {}

    @cached_property
    def _by_stem(self) -> Mapping[str, list[str]]:
        """`a.ome.tif` goes by that, `a.ome` and `a`."""
        names = defaultdict(list)
        for name in self._names:
            last = "".join(name_key(name)[-1:])
            stem = posixpath.splitext(last)[0]
            for spelling in {last, stem, stem.removesuffix(".ome")}:
                names[spelling].append(name)
        return names


def match_table(label_file: LabelFile, field_names: Collection[str], folder: str) -> Matches:
    """For a file that names its images, as seen from `folder`."""
    names, failures = match_names(label_file.images, field_names, folder=folder)
    spellings = defaultdict(list)
    for typed, name in names.items():
        spellings[name].append(label_file.images[typed])
    found = {}
    for name, parts in spellings.items():
        labels = tuple(label for part in parts for label in part.labels)
        slides = {part.slide for part in parts if part.slide}
        if labels and not all(part.labels for part in parts):
            failures[name] = "has both labels and an empty class"
        elif len(slides) > 1:
            failures[name] = "is on two slides"
        else:
            found[name] = ImageLabels(labels, next(iter(slides), None), parts[0].canvas)
    return found, failures


def describe_failures(failures: Mapping[str, str]) -> str:
    causes = [f"{typed} {cause}" for typed, cause in failures.items()]
    more = f"; and {len(causes) - 3:,} more" if len(causes) > 3 else ""
    return f"{'; '.join(causes[:3])}{more}"
