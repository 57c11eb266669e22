"""What an agent's model made of one field."""

import zlib

from pydantic import ConfigDict, PositiveInt

from hardware_agent.protocol.base import Wire
from hemolux.assays.interface import Analysis, Fault
from hemolux.errors import InputError

MAX_UNPACKED_BYTES = 64 << 20
# Doubtful findings are kept too, so that a reader can lower the threshold without a new analysis.
LOWEST_KEPT_SCORE = 0.05

PAINTED_LIGHT = Fault(
    "light", "This field was captured under a painted pattern, which no model was trained on."
)


def kept_score(threshold: float) -> float:
    return min(LOWEST_KEPT_SCORE, threshold / 2)


class FieldResult(Wire):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    analysis: Analysis
    width: PositiveInt
    height: PositiveInt
    fingerprint: bytes

    def pack(self) -> bytes:
        return zlib.compress(self.model_dump_json().encode())

    @classmethod
    def unpack(cls, packed: bytes) -> "FieldResult":
        try:
            text = zlib.decompressobj().decompress(packed, MAX_UNPACKED_BYTES)
            return cls.model_validate_json(text)
        except (zlib.error, ValueError) as error:
            raise InputError("The result is damaged, or too large.") from error
