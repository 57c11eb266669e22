"""What a study gives: tables and figures, which a page or a server lays out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

Value = str | int | float | None


@dataclass(frozen=True)
class Table:
    """`headings` picks the columns to show. A table with none is for download only.

    A row with a `note` has no figures, and the note says why.
    """

    rows: Sequence[Mapping[str, Value]]
    title: str = ""
    caption: str = ""
    headings: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Drawing:
    """An SVG element whose lines and text take the surrounding text colour."""

    svg: str


@dataclass(frozen=True)
class Picture:
    png: bytes
    description: str


@dataclass(frozen=True)
class Figure:
    """A grid: a heading for each column, and for each row its heading and its panels."""

    title: str
    caption: str
    columns: Sequence[str]
    rows: Mapping[str, Sequence[Drawing | Picture]]


@dataclass(frozen=True)
class Study:
    """`conclusions` are whole sentences, and `method` says how the figures came about."""

    title: str
    conclusions: Sequence[str]
    tables: Mapping[str, Table]
    figures: Sequence[Figure]
    method: Mapping[str, str]
    simulated: bool
