"""Small pictures round one cell, for galleries and reports."""

import numpy as np
from django.http import Http404

from backend.analysis.models import Crop, Finding
from backend.pictures.contrast import AUTOMATIC, Window, contrast_of
from backend.pictures.lighting import RECONSTRUCTED, Lighting, preset_drives, relight
from backend.slides.models import Field
from backend.slides.tiles import as_jpeg, description_of, eight_bit, to_image
from hemolux.formats.ome_zarr import open_stored

DEFAULT_CROP_PX = 96
LARGEST_CROP_PX = 1024
_SMALLEST_FINDING_CROP_PX = 64
_SURROUNDINGS = 2
# Anything smaller would be lost in such a crop.
_SPECK_PX = 6
# A crop is looked at enlarged, where the blocks of a tile's quality would show.
_QUALITY = 95


def render_crop(
    field: Field,
    x: float,
    y: float,
    size_px: int = DEFAULT_CROP_PX,
    lighting: Lighting | None = None,
    window: Window = AUTOMATIC,
) -> bytes:
    """A square JPEG centred on x, y. What lies outside the field is black."""
    description = description_of(field)
    if not (0 <= x <= description["width"] and 0 <= y <= description["height"]):
        raise Http404
    if lighting is None:
        lights = open_stored(field.capture_path).lights
        centre = preset_drives(lights, None).get("centre")
        lighting = plain_lighting(field)
        if centre is not None and not lighting.is_reconstructed:
            lighting = Lighting.of_drive(centre, lights)
    top, left = round(y - size_px / 2), round(x - size_px / 2)
    rows, columns = (slice(max(start, 0), start + size_px) for start in (top, left))
    values = relight(open_stored(lighting.source(field)), lighting, rows, columns)
    inside = eight_bit(contrast_of(lighting.source(field), lighting).shares(values, window))
    pixels = np.zeros((len(inside), size_px, size_px), np.uint8)
    shifted = pixels[:, rows.start - top :, columns.start - left :]
    shifted[:, : inside.shape[1], : inside.shape[2]] = inside
    return as_jpeg(to_image(pixels), quality=_QUALITY)


def finding_crop(finding: Finding) -> bytes:
    """From the field's pixels or, until they arrive, as the microscope sent it."""
    if not finding.analysis.field.stored_at and (sent := Crop.objects.filter(finding=finding)):
        return bytes(sent[0].jpeg)
    if finding.frame:
        return _event_picture(finding.analysis.field, finding.frame)
    size_px = crop_size_px(finding.width, finding.height)
    return render_crop(finding.analysis.field, finding.x, finding.y, size_px)


def _event_picture(field: Field, frame: int) -> bytes:
    """What the particle changed, with no change in mid-grey."""
    if not field.stored_at:
        raise Http404
    before, after = open_stored(field.capture_path).read(slice(frame - 1, frame + 1)).astype(float)
    change = (after - before)[None]
    image = to_image(eight_bit(0.5 + change / (2 * np.abs(change).max() or 1)))
    return as_jpeg(image, quality=_QUALITY)


def crop_size_px(width: float | None, height: float | None) -> int:
    """The side that shows an object with its surroundings."""
    if width is None or height is None:
        return DEFAULT_CROP_PX
    side = round(_SURROUNDINGS * max(width, height))
    smallest = _SMALLEST_FINDING_CROP_PX // (2 if max(width, height) < _SPECK_PX else 1)
    return min(max(side, smallest), LARGEST_CROP_PX)


def plain_lighting(field: Field, *, raw: bool = False) -> Lighting:
    """What the assay reconstructed, a photograph's colours, or a stack's bright frame."""
    description = description_of(field)
    if description.get("is_reconstructed") and not raw:
        return RECONSTRUCTED
    frames = (0, 1, 2) if description["is_colour"] else (description["bright_frame"],)
    return Lighting.of_frames(*frames)
