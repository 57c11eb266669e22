"""What a training starts from."""

from dataclasses import dataclass
from pathlib import Path

from hemolux.formats.model_file import Model


@dataclass(frozen=True)
class Outset:
    """A model to fine-tune, and the file that keeps a training's progress."""

    model: Model | None = None
    checkpoint: Path | None = None

    @property
    def graph(self) -> bytes | None:
        return next(iter(self.model.graphs.values()), None) if self.model else None
