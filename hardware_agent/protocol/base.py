from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field


class Wire(BaseModel):
    """Anything that crosses the socket. An unknown key is a mistake, never an extension."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        json_schema_serialization_defaults_required=True,
    )


Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
AssayName = Annotated[str, Field(pattern=r"^[a-z_]{1,40}$")]
Count = Annotated[int, Field(ge=0, lt=2**53)]
Level = Annotated[float, Field(ge=0, le=1)]
