"""The pictures behind a field's findings, small enough for a thin link."""

import io
import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hardware_agent.protocol.deliveries import CROPS_PER_SHEET, MAX_CROP_PX, CropsNote, ResultNote
from hemolux.fields import Finding
from hemolux.optics.capture import Capture
from hemolux.optics.overview import plain_frames

MIN_SIDE_PX = 48
# JPEG's blocks then never straddle two crops.
_BLOCK_PX = 16
_QUALITY = 80


def crop_sheets(
    capture: Capture,
    findings: Sequence[Finding],
    *,
    result: ResultNote,
    threshold: float,
    healthy_classes: Collection[str],
) -> Iterator[tuple[CropsNote, bytes]]:
    """Every suspect finding that counts, then doubtful and healthy ones to fill the first sheet."""
    is_healthy = [finding.class_name in healthy_classes for finding in findings]
    order = sorted(range(len(findings)), key=lambda n: (is_healthy[n], -findings[n].score))
    counted = sum(not is_healthy[n] and findings[n].score >= threshold for n in order)
    chosen = order[: max(counted, CROPS_PER_SHEET)]
    if not chosen:
        return
    box_px = float(np.median([max(findings[n].width, findings[n].height) for n in chosen]))
    side_px = max(math.ceil(1.5 * box_px / _BLOCK_PX) * _BLOCK_PX, MIN_SIDE_PX)
    crop_px = min(side_px, MAX_CROP_PX)
    picture = Image.fromarray(_picture(capture))
    for start in range(0, len(chosen), CROPS_PER_SHEET):
        places = chosen[start : start + CROPS_PER_SHEET]
        sheet = Image.new(picture.mode, (crop_px, crop_px * len(places)))
        for row, place in enumerate(places):
            left = round(findings[place].x - side_px / 2)
            top = round(findings[place].y - side_px / 2)
            crop = picture.crop((left, top, left + side_px, top + side_px))
            sheet.paste(crop.resize((crop_px, crop_px)), (0, row * crop_px))
        jpeg = io.BytesIO()
        sheet.save(jpeg, "JPEG", quality=_QUALITY, optimize=True)
        note = CropsNote(
            field=result.field,
            result=result.id,
            findings=tuple(places),
            side_px=side_px,
            crop_px=crop_px,
            is_first=not start,
        )
        yield note, jpeg.getvalue()


def _picture(capture: Capture) -> NDArray[np.uint8]:
    """A photograph's colours, a stack's frame nearest the axis, or a pattern's first exposure."""
    if capture.is_colour:
        pixels = np.moveaxis(capture.read(), 0, 2)
    else:
        pixels = capture.read(plain_frames(capture))[0]
    low, high = np.percentile(pixels[::3, ::3], (0.05, 99.95))
    # A stain's colours are judged from true black.
    low = 0 if capture.is_colour else low
    shown = (pixels.astype(np.float32) - np.float32(low)) * np.float32(255 / max(high - low, 1e-9))
    return np.clip(shown, 0, 255, out=shown).astype(np.uint8)
