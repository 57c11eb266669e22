"""The assays, by name."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from hemolux.errors import InputError

if TYPE_CHECKING:
    from hemolux.assays.interface import Assay

# Imported on first use, so that a command pays only for the assay that it runs.
_ASSAYS = {
    "thick": ("hemolux.assays.malaria.thick", "ThickAssay"),
    "thin": ("hemolux.assays.malaria.thin", "ThinAssay"),
    "platelets": ("hemolux.assays.platelets.assay", "PlateletAssay"),
    "spectral": ("hemolux.assays.spectral.assay", "SpectralAssay"),
    "flow": ("hemolux.assays.flow.assay", "FlowAssay"),
}
ASSAY_NAMES = tuple(_ASSAYS)


@cache
def get_assay(name: str) -> "Assay":
    if name not in _ASSAYS:
        raise InputError(f"There is no assay named {name!r}. Choose from: {', '.join(_ASSAYS)}.")
    module, class_name = _ASSAYS[name]
    return getattr(import_module(module), class_name)()
