"""Whether a microscope can run a model, and the light that it would use."""

from dataclasses import dataclass

from backend.microscopes.models import Microscope
from backend.registry.models import Model
from hemolux.optics.pattern_mapping import MappedPattern


@dataclass(frozen=True)
class Fit:
    light: MappedPattern | None = None
    refusal: str = ""


def fit_of(model: Model, microscope: Microscope) -> Fit:
    return Fit()
