"""Errors whose messages are written for users."""


class HemoluxError(Exception):
    """A failure that the user can act on. The message names the cause."""


class InputError(HemoluxError):
    """A file or setting that cannot be used."""


class TrainingError(HemoluxError):
    """Data that no trustworthy model can be trained on."""


class UnsuitableError(HemoluxError):
    """A capture unlike what a model was trained on. `code` says in which way."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.quality: dict[str, float] = {}
