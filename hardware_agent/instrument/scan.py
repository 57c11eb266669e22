"""The path of a tile scan, which never returns to ground that the slide has already given."""

from collections.abc import Iterator
from itertools import count

from hardware_agent.drivers.interfaces import Position
from hardware_agent.instrument.devices import Devices


class Scan:
    def __init__(self, devices: Devices) -> None:
        sensor, pixel_um = devices.camera.sensor, devices.optics.pixel_size_um or 0
        self._width_um, self._height_um = sensor.width * pixel_um, sensor.height * pixel_um
        self._settings = devices.scan
        self._captured: list[Position] = []
        self._path: Iterator[Position] | None = None

    @property
    def has_begun(self) -> bool:
        return bool(self._captured)

    def mark(self, captured: Position) -> None:
        self._captured.append(captured)

    def restart(self) -> None:
        """The path begins again from wherever the stage is next asked."""
        self._path = None

    def next_after(self, here: Position) -> Position:
        """The focus carries over, since the last field's is the best guess for its neighbour."""
        self._path = self._path or self._serpentine(here)
        tile = next(tile for tile in self._path if not self._overlaps(tile))
        return Position(x_um=tile.x_um, y_um=tile.y_um, z_um=here.z_um)

    def _serpentine(self, origin: Position) -> Iterator[Position]:
        pitch = 1 + self._settings.scan_gap_share
        columns = range(self._settings.scan_columns)
        for row in count():
            for column in reversed(columns) if row % 2 else columns:
                yield origin.shifted(column * pitch * self._width_um, row * pitch * self._height_um)

    def _overlaps(self, tile: Position) -> bool:
        # A stage reads back a little off its target.
        return any(
            abs(tile.x_um - other.x_um) < 0.99 * self._width_um
            and abs(tile.y_um - other.y_um) < 0.99 * self._height_um
            for other in self._captured
        )
