"""A study as files: one page, and a CSV file for each table."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TextIO

from hemolux.formats.study_page import render_page
from hemolux.formats.tables import as_spreadsheet_text
from hemolux.study import Study, Value

PAGE_NAME = "index.html"


def write_study(study: Study, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in study.tables.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as stream:
            # A file travels without its page, so each says for itself whether it is simulated.
            source = {"simulated": str(study.simulated).lower()}
            write_rows(stream, [{**row, **source} for row in table.rows])
    (folder / PAGE_NAME).write_text(render_page(study), encoding="utf-8")


def write_rows(stream: TextIO, rows: Sequence[Mapping[str, Value]]) -> None:
    fullest_first = sorted(rows, key=len, reverse=True)
    columns = list(dict.fromkeys(column for row in fullest_first for column in row))
    writer = csv.DictWriter(stream, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({column: _as_cell(value) for column, value in row.items()} for row in rows)


def _as_cell(value: Value) -> Value:
    if isinstance(value, str):
        return as_spreadsheet_text(value)
    return f"{value:.7g}" if isinstance(value, float) else value
