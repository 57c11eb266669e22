"""The size of a field's pixels: as stated, until a user has measured a known length."""

from django.db.models import Q

from backend.accounts.models import User
from backend.reconstructions.models import ScaleCalibration
from backend.slides.models import Field
from backend.slides.tiles import description_of


def stated_pixel_size_um(field: Field) -> float | None:
    return description_of(field)["optics"].get("pixel_size_um")


def calibration_of(field: Field) -> ScaleCalibration | None:
    """The newest one made in its session or on its microscope, with the same stated pixel size.

    Another stated size means another objective. With none stated, only the field's own will do.
    """
    stated_um = stated_pixel_size_um(field)
    alike = Q(field=field)
    if stated_um:
        alike |= Q(field__session=field.session_id)
        if field.session.microscope_id:
            alike |= Q(field__session__microscope=field.session.microscope_id)
    newest = (
        ScaleCalibration.objects.filter(
            alike,
            stated_pixel_size_um=stated_um,
            field__session__slide__site=field.session.slide.site_id,
        )
        .select_related("created_by")
        .order_by("created_at")
        .last()
    )
    return newest if newest and newest.pixel_size_um else None


def calibrate(field: Field, pixel_size_um: float | None, user: User) -> None:
    """`None` goes back to the stated size. Earlier calibrations stay on record."""
    ScaleCalibration.objects.create(
        field=field,
        stated_pixel_size_um=stated_pixel_size_um(field),
        pixel_size_um=pixel_size_um,
        created_by=user,
    )
