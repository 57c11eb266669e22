"""The optics that a TIFF file truly states, as opposed to its writer's defaults."""

import math
from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree

from pydantic import BaseModel, ConfigDict, ValidationError
from tifffile import RESUNIT, TiffFile, TiffPage

from hemolux.optics.capture import Light, Optics

_UM_PER_UNIT = {
    "nm": 1e-3,
    **dict.fromkeys(["um", "μm", "\\u00b5m", "micron", "microns", "micrometer"], 1.0),
    "mm": 1e3,
    "cm": 1e4,
    "m": 1e6,
}
_UM_PER_RESOLUTION_UNIT = {
    RESUNIT.INCH: 25_400.0,
    RESUNIT.CENTIMETER: 1e4,
    RESUNIT.MILLIMETER: 1e3,
    RESUNIT.MICROMETER: 1.0,
}
# Finer than 2,400 dpi. Anything coarser in a bare resolution tag is meant for a printer.
_COARSEST_BARE_PIXEL_UM = 10.0


class OwnDescription(BaseModel):
    """What Hemolux writes as an OME image's description, since OME has no place for most of it."""

    model_config = ConfigDict(extra="forbid")

    optics: Optics = Optics()
    lights: tuple[Light, ...] = ()


def stated_description(tiff: TiffFile, page: TiffPage) -> OwnDescription:
    ome = ElementTree.Element("OME")
    with suppress(ElementTree.ParseError):  # Broken metadata leave the pixels usable.
        ome = ElementTree.fromstring(tiff.ome_metadata or "")
    with suppress(ValidationError):
        return OwnDescription.model_validate_json(ome.findtext("{*}Image/{*}Description", ""))
    return OwnDescription(optics=_stated_optics(tiff, page, ome))


def _stated_optics(tiff: TiffFile, page: TiffPage, ome: ElementTree.Element) -> Optics:
    sizes = (
        float(f"{across:.7g}")
        for across, down in _pixel_sizes_um(tiff, page, ome)
        # Software that was never calibrated writes 0 or 1, and one number can't describe oblongs.
        if 0 < across < math.inf
        and not math.isclose(across, 1)
        and math.isclose(across, down, rel_tol=0.01)
    )
    apertures = {_number(lens.get("LensNA")) for lens in ome.iterfind(".//{*}Objective")}
    aperture = apertures.pop() if len(apertures) == 1 else math.nan
    return Optics(
        pixel_size_um=next(sizes, None), objective_na=aperture if 0 < aperture <= 1.7 else None
    )


def _pixel_sizes_um(
    tiff: TiffFile, page: TiffPage, ome: ElementTree.Element
) -> Iterator[tuple[float, float]]:
    """Every statement of a pixel's width and height, the most explicit first."""
    pixels = ome.find(".//{*}Pixels")
    if pixels is not None:
        across, down = (
            _number(pixels.get(f"PhysicalSize{axis}"))
            * _um_per(pixels.get(f"PhysicalSize{axis}Unit", "um"))
            for axis in "XY"
        )
        yield across, down if "PhysicalSizeY" in pixels.attrib else across

    micro_manager = page.tags.valueof("MicroManagerMetadata")
    if isinstance(micro_manager, dict):
        size = _number(micro_manager.get("PixelSizeUm", micro_manager.get("PixelSize_um")))
        yield size, size

    across, down = (_units_per_pixel(page, tag) for tag in ("XResolution", "YResolution"))
    if across != 1:
        scale = _um_per((tiff.imagej_metadata or {}).get("unit", ""))
        yield across * scale, down * scale
    scale = _UM_PER_RESOLUTION_UNIT.get(page.tags.valueof("ResolutionUnit"), math.nan)
    if across * scale < _COARSEST_BARE_PIXEL_UM:
        yield across * scale, down * scale


def _units_per_pixel(page: TiffPage, tag: str) -> float:
    match page.tags.valueof(tag):
        case (pixels, units) if pixels:
            return units / pixels
        case _:
            return math.nan


def _um_per(unit: object) -> float:
    # Case folding also turns the micro sign into the Greek letter.
    return _UM_PER_UNIT.get(str(unit).casefold(), math.nan)


def _number(value: object) -> float:
    try:
        return float(str(value))
    except ValueError:
        return math.nan
