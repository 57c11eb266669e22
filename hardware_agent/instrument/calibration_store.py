"""Every calibration of this microscope, one file each. None is ever deleted."""

import logging
import os
from pathlib import Path
from uuid import UUID

from hemolux.errors import InputError
from hemolux.optics.calibration import Calibration, CalibrationSummary

logger = logging.getLogger(__name__)


class CalibrationStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def history(self) -> list[CalibrationSummary]:
        """Newest first, by the files' numbers, since this computer's clock may be wrong."""
        summaries = []
        for path in sorted(self._folder.glob("*.zip"), reverse=True):
            try:
                with path.open("rb") as stream:
                    summaries.append(CalibrationSummary.read(stream))
            except InputError as error:
                logger.warning("%s: %s", path, error)
        return summaries

    def path(self, id: UUID) -> Path:
        for path in self._folder.glob(f"*-{id}.zip"):
            return path
        raise InputError(f"Calibration {id} is missing from {self._folder}.")

    def load(self, id: UUID) -> Calibration:
        return Calibration.from_bytes(self.path(id).read_bytes())

    def add(self, calibration: Calibration) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        number = len(list(self._folder.glob("*.zip"))) + 1
        partial = self._folder / "partial"
        with partial.open("wb") as stream:
            stream.write(calibration.to_bytes())
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(self._folder / f"{number:06}-{calibration.summary.id}.zip")
