"""LED arrays, described by the angle and wavelength of each source."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hemolux.errors import InputError
from hemolux.optics.capture import Light

RGB_NM = (630.0, 530.0, 480.0)
MAX_LEDS = 20_000
TABLES = {path.stem: path for path in sorted(Path(__file__).with_name("led_tables").glob("*.csv"))}
SPEC_FORMS = (
    f"{', '.join(TABLES)}, matrix:8x8:4mm:60mm (columns x rows, pitch, distance), "
    "rings:1@0,8@0.3,12@0.6 (LEDs@NA) or a CSV file, with an optional ending such as :630,530nm"
)

_NUMBER = r"\d*\.?\d+"
_RING = rf"\d+@{_NUMBER}"
_POSITION_COLUMNS = ("x_mm", "y_mm", "z_mm")
_ANGLE_COLUMNS = ("na_x", "na_y")


@dataclass(frozen=True, eq=False)
class LedArray:
    """One entry for each source, a source being one colour of one LED.

    The constructors list every LED in the first colour, then every LED in the next.
    """

    na_x: NDArray[np.float64]
    na_y: NDArray[np.float64]
    wavelength_nm: NDArray[np.float64]

    def __post_init__(self) -> None:
        if not len(self):
            raise InputError("an LED array needs at least one LED and one colour")
        if not np.all(self.na < 1):
            raise InputError("every LED needs an NA (the sine of its angle) below 1")
        if not np.all((self.wavelength_nm >= 200) & (self.wavelength_nm <= 2000)):
            raise InputError("LED wavelengths must lie between 200 and 2000 nm")

    def __len__(self) -> int:
        return len(self.na_x)

    @property
    def na(self) -> NDArray[np.float64]:
        """The sine of each source's angle to the axis. Below the objective's NA is bright field."""
        return np.hypot(self.na_x, self.na_y)

    @property
    def lights(self) -> tuple[Light, ...]:
        return tuple(
            Light(na_x=na_x, na_y=na_y, wavelength_nm=wavelength_nm)
            for na_x, na_y, wavelength_nm in zip(
                self.na_x, self.na_y, self.wavelength_nm, strict=True
            )
        )

    @classmethod
    def from_lights(cls, lights: Sequence[Light]) -> "LedArray":
        table = np.array([(each.na_x, each.na_y, each.wavelength_nm) for each in lights], float)
        if np.isnan(table).any():
            raise InputError("every light needs its na_x, na_y and wavelength_nm")
        return cls(*table.reshape(-1, 3).T)

    @classmethod
    def from_angles(cls, na_xy: ArrayLike, wavelengths_nm: Sequence[float] = RGB_NM) -> "LedArray":
        """`na_xy` is LEDs × 2."""
        # Rounding keeps symmetric layouts exactly symmetric, and adding zero clears -0.0.
        angles = np.round(np.asarray(na_xy, float).reshape(-1, 2), 6) + 0.0
        na_x, na_y = np.tile(angles, (len(wavelengths_nm), 1)).T
        return cls(na_x, na_y, np.repeat(np.array(wavelengths_nm, float), len(angles)))

    @classmethod
    def from_positions(
        cls, xyz_mm: ArrayLike, wavelengths_nm: Sequence[float] = RGB_NM
    ) -> "LedArray":
        """`xyz_mm` is LEDs × 3, from the specimen, with z positive towards the array."""
        positions = np.asarray(xyz_mm, float).reshape(-1, 3)
        if not np.all(positions[:, 2] > 0):
            raise InputError("every LED's distance below the specimen (z_mm) must be above 0")
        distances = np.linalg.norm(positions, axis=1, keepdims=True)
        return cls.from_angles(positions[:, :2] / distances, wavelengths_nm)

    @classmethod
    def matrix(
        cls,
        columns: int,
        rows: int,
        *,
        pitch_mm: float,
        distance_mm: float,
        wavelengths_nm: Sequence[float] = RGB_NM,
    ) -> "LedArray":
        """A flat matrix centred on the axis, numbered row by row."""
        _check_count(max(columns * rows, columns, rows))
        if pitch_mm <= 0:
            raise InputError("the pitch of a matrix must be above 0")
        x, y = np.meshgrid(*((np.arange(n) - (n - 1) / 2) * pitch_mm for n in (columns, rows)))
        return cls.from_positions(np.dstack([x, y, np.full_like(x, distance_mm)]), wavelengths_nm)

    @classmethod
    def rings(
        cls, rings: Sequence[tuple[int, float]], wavelengths_nm: Sequence[float] = RGB_NM
    ) -> "LedArray":
        """Rings of (LED count, NA), each starting on the x axis. (1, 0) is a centre LED."""
        _check_count(sum(count for count, _ in rings))
        points = np.array(
            [na * np.exp(2j * np.pi * led / count) for count, na in rings for led in range(count)]
        )
        return cls.from_angles(np.column_stack([points.real, points.imag]), wavelengths_nm)

    @classmethod
    def from_csv(cls, path: Path, wavelengths_nm: Sequence[float] = RGB_NM) -> "LedArray":
        """One row for each LED, with the columns `x_mm,y_mm,z_mm` or `na_x,na_y`."""
        table = _read_led_table(path)
        build = cls.from_positions if table.shape[1] == 3 else cls.from_angles
        return build(table, wavelengths_nm)


def parse_led_array(spec: str) -> LedArray:
    """Read an array as typed on a command line: see `SPEC_FORMS`."""
    layout, wavelengths_nm = spec.strip(), list(RGB_NM)
    if coloured := re.fullmatch(rf"(?i)(.+):({_NUMBER}(?:,\s*{_NUMBER})*)\s*nm", layout):
        layout, wavelengths_nm = coloured[1], [float(nm) for nm in coloured[2].split(",")]
    words = layout.lower().replace(" ", "")
    try:
        if grid := re.fullmatch(rf"matrix:(\d+)[x×](\d+):({_NUMBER})mm:({_NUMBER})mm", words):
            return LedArray.matrix(
                int(grid[1]),
                int(grid[2]),
                pitch_mm=float(grid[3]),
                distance_mm=float(grid[4]),
                wavelengths_nm=wavelengths_nm,
            )
        if re.fullmatch(rf"rings:{_RING}(,{_RING})*", words):
            rings = [ring.split("@") for ring in re.findall(_RING, words)]
            return LedArray.rings([(int(n), float(na)) for n, na in rings], wavelengths_nm)
        path = TABLES.get(words, Path(layout))
        if not path.is_file():
            raise InputError(f"no such LED array or file. Give {SPEC_FORMS}")
        return LedArray.from_csv(path, wavelengths_nm)
    except InputError as error:
        raise InputError(f"{spec}: {error}") from error


def _check_count(leds: int) -> None:
    if leds > MAX_LEDS:
        raise InputError(f"{leds:,} LEDs is past the limit of {MAX_LEDS:,}")


def _read_led_table(path: Path) -> NDArray[np.float64]:
    lines = path.read_text(encoding="utf-8-sig", errors="replace").lower().splitlines()
    header_line, separator, wanted = _find_header(lines)
    header, *rows = csv.reader(lines[header_line:], delimiter=separator)
    places = [[name.strip() for name in header].index(name) for name in wanted]
    table: list[list[float]] = []
    for line_number, row in enumerate(rows, header_line + 2):
        if not "".join(row).strip():
            continue
        try:
            table.append([float(row[place].replace(",", ".")) for place in places])
        except (ValueError, IndexError):
            raise InputError(f"line {line_number} needs numbers for {', '.join(wanted)}") from None
        _check_count(len(table))
    return np.array(table).reshape(-1, len(wanted))


def _find_header(lines: list[str]) -> tuple[int, str, tuple[str, ...]]:
    for index, line in enumerate(lines):
        for separator in ",;\t":
            names = {name.strip().strip('"') for name in line.split(separator)}
            for wanted in (_POSITION_COLUMNS, _ANGLE_COLUMNS):
                if names.issuperset(wanted):
                    return index, separator, wanted
    raise InputError("expected UTF-8 text with the columns x_mm, y_mm, z_mm or na_x, na_y")
