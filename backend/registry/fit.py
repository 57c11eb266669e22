"""Whether a microscope can run a model, and the light that it would use."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from backend.microscopes.models import Microscope
from backend.registry.catalogue import read_file
from backend.registry.models import Model
from hardware_agent.protocol.messages import Description
from hemolux.assays import get_assay
from hemolux.errors import InputError
from hemolux.optics.bands import band_drives
from hemolux.optics.geometry import colour_of
from hemolux.optics.pattern import Pattern
from hemolux.optics.pattern_mapping import MappedPattern


@dataclass(frozen=True)
class Fit:
    light: MappedPattern | None = None
    refusal: str = ""
    note: str = ""


def fit_of(model: Model, microscope: Microscope) -> Fit:
    if not microscope.described:
        return Fit(note="No agent has described its light and optics, so they are not checked.")
    return _fit(
        model.path, microscope.described.model_copy(update={"position": None}).model_dump_json()
    )


def keeps_calibration(model: Model, microscope: Microscope | None) -> bool:
    """On a fit that is only fair, false findings can rise several-fold above the card's."""
    if not (microscope and model.pattern):
        return True
    fit = fit_of(model, microscope)
    return not fit.refusal and (fit.light is None or fit.light.verdict == "good")


@lru_cache(maxsize=256)
def _fit(model_path: Path, description_json: str) -> Fit:
    """Cached, since the fleet page asks this of every microscope every few seconds."""
    model, instrument = read_file(model_path), Description.model_validate_json(description_json)
    assay = get_assay(model.manifest.assay)
    if misfit := assay.misfit(model, instrument.optics):
        return Fit(refusal=misfit)
    plan = assay.capture_plan(model)
    if plan.pattern and not plan.bands:
        return _pattern_fit(plan.pattern, instrument)
    colours = {colour_of(light) for light in instrument.lights}
    if plan.is_colour and not (instrument.sensor.is_colour or colours >= {"red", "green", "blue"}):
        return Fit(refusal="It has neither a colour camera nor red, green and blue LEDs.")
    if instrument.sensor.is_colour and not plan.is_colour:
        return Fit(refusal="The model needs grey pictures, and its camera gives colour.")
    try:
        band_drives(plan.bands, plan.pattern, instrument.lights)
    except InputError as error:
        return Fit(refusal=str(error))
    return Fit()


def _pattern_fit(pattern: Pattern, instrument: Description) -> Fit:
    if instrument.lights and instrument.sensor.is_colour:
        return Fit(refusal="An LED pattern needs grey or raw frames, and its camera gives colour.")
    try:
        light = instrument.fitted(pattern)
    except InputError as error:
        return Fit(refusal=f"The pattern cannot be mapped: {str(error).removesuffix('.')}.")
    if light.verdict == "poor":
        return Fit(refusal=light.summary)
    caution = " Its slides get no automatic call." if light.verdict == "fair" else ""
    return Fit(light, note=light.summary + caution)
