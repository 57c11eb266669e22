"""A field's cells as spectra and clusters, for people to look at. It is never a result."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field


class Figures(BaseModel):
    """Places are in the capture's pixels."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    width: float = Field(description="Of the part of the field that the pictures cover")
    height: float
    modes: list[str] = Field(description="Of each band")
    wavelengths_nm: list[float | None] = Field(description="null for an exposure of several LEDs")
    boxes: list[list[float]] = Field(description="Of each cell: x, y, width and height")
    spectra: list[list[float]] = Field(description="Cells × bands, over the bright reference")
    singular_values: list[float]
    noise_floor: list[float] = Field(description="At each singular value. Empty with few bands.")
    base_spectra: list[list[float]] = Field(description="Components × bands")
    merges: list[list[int]] = Field(description="Pairs of nodes. Cells come first, then merges.")
    merge_distances: list[float]
    leaves: list[int] = Field(description="The cells in the tree's order")
    clusters: list[int] = Field(description="Of each cell, from 0 for the smallest")


@dataclass(frozen=True)
class Exploration:
    """`pictures` are each mode's true colours, as rows × columns × RGB."""

    figures: Figures
    pictures: Mapping[str, NDArray[np.uint8]]
