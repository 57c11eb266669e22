"""Users' names for files: their order, and which file a name typed in a table means."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from natsort import natsorted, ns

_SYSTEM_FOLDERS = ("__MACOSX", "$RECYCLE.BIN")

_Key = tuple[str, ...]


def parts_of(name: str) -> list[str]:
    return [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]


def folders_above(name: str) -> list[str]:
    """From the file's own folder up to the top one, which is ""."""
    parts = parts_of(name)[:-1]
    return ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]


def suffix_of(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def is_hidden(name: str) -> bool:
    """Whether the file is a system's own, such as the `._photo.jpg` that macOS adds."""
    return any(
        (part.startswith(".") and part != "..") or part in _SYSTEM_FOLDERS
        for part in parts_of(name)
    )


def natural_order(names: Iterable[str]) -> list[str]:
    """Sort as people count: image2 before image10."""
    return natsorted(sorted(names), alg=ns.IGNORECASE | ns.PATH)


def match_names(
    typed_names: Iterable[str], names: Iterable[str], *, folder: str
) -> tuple[dict[str, str], dict[str, str]]:
    """Find which of `names` is meant by each name typed in a table that lies in `folder`.

    Returns the matches, and for every other typed name the reason why it has none.
    """
    depth = len(parts_of(folder))
    exact: dict[_Key, str] = {}
    whole: dict[_Key, list[str]] = defaultdict(list)
    endings: dict[_Key, list[str]] = defaultdict(list)
    for name in names:
        exact[tuple(parts_of(name)[depth:])] = name
        key = name_key(name)[depth:] or name_key(name)[-1:]
        whole[key].append(name)
        for spelling in {key, (*key[:-1], posixpath.splitext(key[-1])[0])}:
            for start in range(len(key)):
                endings[spelling[start:]].append(name)

    matches, failures = {}, {}
    spellings: dict[str, set[_Key]] = defaultdict(set)
    shortened = []
    for typed in typed_names:
        key = name_key(typed)
        same = exact.get(tuple(parts_of(typed)))
        found = [same] if same else whole.get(key) or endings.get(key)
        if not found:  # Perhaps typed with folders that lie above this one.
            found = next((whole[key[n:]] for n in range(1, len(key)) if key[n:] in whole), [])
            shortened.append(typed)
        if len(found) == 1:
            matches[typed] = found[0]
            spellings[found[0]].add(key)
        else:
            failures[typed] = f"could be {found[0]} or {found[1]}" if found else "is missing"
    for typed in shortened:
        # Of a/1.jpg and b/1.jpg, only one can be the 1.jpg that is here.
        if typed in matches and len(spellings[matches[typed]]) > 1:
            failures[typed] = f"is one of several names that could mean {matches.pop(typed)}"
    return matches, failures


def name_key(name: str) -> _Key:
    # macOS stores accents as separate characters, and spreadsheets don't.
    return tuple(part.strip() for part in parts_of(unicodedata.normalize("NFC", name).casefold()))
