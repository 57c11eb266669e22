"""CSV tables as people and spreadsheets save them."""

import csv
import difflib
import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TextIO

from pydantic import ValidationError

from hemolux.errors import InputError
from hemolux.formats.limits import MAX_TABLE_BYTES, MAX_TABLE_ROWS
from hemolux.formats.pixels import reading

_SEPARATORS = ",;\t|"
_LINES_SEARCHED_FOR_HEADER = 100
_FORMULA = re.compile(r"['\s]*[=+\-@]")
_MARKUP = re.compile(r"</?\w+>|\*\*|`")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
# Thousands that can't be taken for decimals: set off by spaces, or before the other mark.
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:( )\d{3}(?:[.,]\d+)?|(,)\d{3}\.\d+|(\.)\d{3},\d+)")
# Corners and centres under other tools' names: ignoring one would lose a label's place.
_COORDINATE = re.compile(r"(?:c|cent(?:er|re|roid)|pos|na)?([xy])(?:\d|min|max|px|pos|cent\w+|na)?")


@contextmanager
def open_text(path: Path, name: str, *, max_bytes: int) -> Iterator[TextIO]:
    with reading(name):
        if path.stat().st_size > max_bytes:
            raise InputError(f"{name}: too large: the limit is {max_bytes >> 20} MiB")
        try:
            with path.open(encoding="utf-8-sig", newline="") as stream:
                yield stream
        except UnicodeDecodeError as error:
            raise InputError(
                f'{name}: not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in a spreadsheet).'
            ) from error


def plain_key(typed: str) -> str:
    """A column or setting in its documented spelling: "Wavelength (nm)" is `wavelength_nm`."""
    return "_".join(re.findall(r"[^\W_]+", typed.casefold().replace("μ", "u")))


def as_word(typed: str) -> str:
    """A class or a choice in the one spelling that is compared: "White cell" is `white_cell`."""
    word = unicodedata.normalize("NFKC", typed).casefold()
    if not word.isprintable() or _MARKUP.search(word):
        raise InputError(f"{word!r} holds markup or hidden characters")
    return "_".join(word.removesuffix(".").split())


def describe_invalid(error: ValidationError) -> str:
    first = error.errors()[0]
    reason = first["msg"].removeprefix("Value error, ").replace("Input", "it")
    return f"{first['loc'][0]} is {first['input']!r}, but {reason}"


def as_spreadsheet_text(text: str) -> str:
    """Keep a cell from being run as a formula. `Table` takes the added apostrophe off again."""
    return f"'{text}" if _FORMULA.match(text) else text


def write_rows(
    stream: TextIO, header: Sequence[str], rows: Iterable[Sequence[str | float]]
) -> None:
    """CSV whose text stays text in a spreadsheet."""
    plain = csv.writer(stream, lineterminator="\n")
    quoted = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    plain.writerow(header)
    for row in rows:
        texts = "".join(cell for cell in row if isinstance(cell, str))
        # Some spreadsheets split cells at these, and what follows could be a formula.
        writer = quoted if ";" in texts or "\t" in texts else plain
        writer.writerow(
            as_spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row
        )


@dataclass(slots=True)
class Row:
    table: "Table"
    line: int
    cells: dict[str, str]

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.table.name}, line {self.line}: {cause}")

    def text(self, column: str) -> str:
        text = self.cells.get(column, "")
        return text[1:].strip() if text.startswith("'") and _FORMULA.match(text) else text

    def word(self, column: str) -> str:
        """A cell that names one of a few choices, in the one spelling that is compared."""
        try:
            return as_word(self.text(column))
        except InputError as error:
            raise self.error(f"{column} {error}") from error

    def number(self, column: str) -> float | None:
        typed = unicodedata.normalize("NFKC", self.text(column)).replace("−", "-")
        if not typed:
            return None
        if _MAYBE_THOUSANDS.fullmatch(typed):
            mark = typed[-4]
            if (self.table.decimal_marks or {"."}) != {mark}:
                raise self.error(
                    f'{column} is "{typed}", which could be {typed.replace(mark, "")} or '
                    f"{typed.replace(mark, '.')}. Use a decimal point and no thousands separator."
                )
        if grouped := _GROUPED.fullmatch(typed):
            typed = typed.replace("".join(grouped.groups("")), "")
        try:
            number = float(typed.replace(",", "."))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise self.error(f'{column} is "{typed}", which is not a plain number')
        return number


class Table:
    """The rows under a header that names some of the given columns. Other columns are ignored.

    The separator, letter case, spaces, empty rows and a title above the header don't matter.
    """

    def __init__(
        self,
        path: Path,
        name: str,
        *,
        texts: Sequence[str],
        numbers: Sequence[str],
        required: Collection[str] = (),
        extras: Sequence[str] = (),
    ) -> None:
        """`extras` are texts that are read if present, and that no other column is taken for."""
        self.name = name
        self._path = path
        self._numbers = numbers
        known = [*texts, *numbers]
        with open_text(path, name, max_bytes=MAX_TABLE_BYTES) as stream:
            top = list(islice(stream, _LINES_SEARCHED_FOR_HEADER))
            self._header_line, self._separator, self._header = self._find_header(top, known)
            self.columns = {
                key: n for n, key in enumerate(self._header) if key in (*known, *extras)
            }
            self._check_header(known, required)
            stream.seek(0)
            lines = islice(stream, self._header_line, None)
            filled = (line for line in lines if line.strip(f"{_SEPARATORS} \r\n"))
            if next(islice(filled, MAX_TABLE_ROWS, None), None):
                raise InputError(f"{name}: too many rows: the limit is {MAX_TABLE_ROWS:,}")

    def _find_header(self, lines: list[str], known: list[str]) -> tuple[int, str, list[str]]:
        """The first line, under any separator, that names the most columns."""
        if not "".join(lines).strip():
            raise InputError(f"{self.name}: the file is empty")
        if "\0" in lines[0]:
            raise UnicodeDecodeError("utf-8", b"\0", 0, 1, "binary or UTF-16")
        candidates = (
            (number, separator, [plain_key(cell) for cell in cells])
            for number, line in enumerate(lines, 1)
            for separator in _SEPARATORS
            for cells in csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)
        )
        return max(candidates, key=lambda candidate: len(set(known) & set(candidate[2])))

    def _check_header(self, known: list[str], required: Collection[str]) -> None:
        place = f"{self.name}, line {self._header_line}"
        if not self.columns.keys() & known:
            raise InputError(f"{self.name}: no header found. The columns are {', '.join(known)}.")
        for column in required:
            if column not in self.columns:
                raise InputError(f'{place}: the header has no "{column}" column')
        absent = [column for column in known if column not in self.columns]
        for key in self._header:
            if key in known and self._header.count(key) > 1:
                raise InputError(f'{place}: there are two "{key}" columns')
            if key not in known and (meant := _resembled_column(key, absent)):
                raise InputError(
                    f'{place}: "{key}" is not a column. If it holds {meant}, name it so; '
                    "if not, remove it."
                )

    def __iter__(self) -> Iterator[Row]:
        width = max(n for n, key in enumerate(self._header, 1) if key)
        first_column, first_place = next(iter(self.columns.items()))
        with open_text(self._path, self.name, max_bytes=MAX_TABLE_BYTES) as stream:
            lines = islice(stream, self._header_line, None)
            reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True)
            for cells in reader:
                cells = [cell.strip() for cell in cells]
                if not any(cells) or (len(cells) == 1 and cells[0].startswith(("#", "```"))):
                    continue
                is_whole = len(cells) > first_place
                if is_whole and cells[first_place].lstrip("\ufeff").casefold() == first_column:
                    if [plain_key(cell) for cell in cells[:width]] != self._header[:width]:
                        raise InputError(f"{self.name}: a second header has other columns")
                    continue  # Tables that were joined end to end.
                named = {key: cells[n] for key, n in self.columns.items() if n < len(cells)}
                row = Row(self, self._header_line + reader.line_num, named)
                if any(cells[width:]):
                    raise row.error(
                        "there are more cells than the header has columns. "
                        f'Put quotes around a value that holds "{self._separator}".'
                    )
                if any("\n" in cell or "\r" in cell for cell in named.values()):
                    raise row.error("a cell runs over several lines. Is a quote left open?")
                yield row

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The marks that the table's unambiguous numbers use."""
        numbers = (row.text(column) for row in self for column in self._numbers)
        clear = (number for number in numbers if not _MAYBE_THOUSANDS.fullmatch(number))
        return {mark for number in clear for mark in re.findall("[.,]", number)[-1:]}


def _resembled_column(key: str, absent: list[str]) -> str | None:
    words = key.split("_")
    axes = {found[1] for word in words if (found := _COORDINATE.fullmatch(word))}
    for column in absent:
        stem = column.split("_")[0]
        if column[-1] in axes or (len(stem) > 2 and stem in words) or key == column[0]:
            return column
    return next(iter(difflib.get_close_matches(key, absent, n=1, cutoff=0.8)), None)
