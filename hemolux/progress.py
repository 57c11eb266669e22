"""How long work reports on itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Progress:
    """`done` of `total` steps of one stage. `details` holds JSON values, such as the loss."""

    stage: str
    done: int
    total: int
    details: Mapping[str, Any] = field(default_factory=dict)


# Raising from the callback stops the work, which is how jobs are cancelled.
OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The default callback."""
