"""Refusals that clients tell apart."""

from hemolux.errors import HemoluxError


class ConflictError(HemoluxError):
    """The request contradicts what the server already holds."""


class IdTakenError(ConflictError):
    """Says nothing of the other object, which may belong to another site."""

    def __init__(self) -> None:
        super().__init__("This id is already used for something else. Make a new one.")


class ChecksumError(HemoluxError):
    """Bytes were damaged on the way, and should be sent again."""


class TooLargeError(HemoluxError):
    """Input past a stated limit."""


class DiskFullError(HemoluxError):
    """The server has no room for the input."""
