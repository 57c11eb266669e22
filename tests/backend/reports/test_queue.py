from datetime import timedelta

from django.core.cache import cache
from django.utils import timezone

from backend.slides.models import Slide
from tests.support.planted_slides import (
    plant_field,
    plant_session,
    plant_slide,
    planted_model,
    sign,
)


def test_old_signed_slides_are_checked_now_and_then_and_the_rest_always(expert, site):
    slides = [plant_slide(expert, site, name, white_cell=2000) for name in ("old", "recent")]
    for slide in slides:
        sign(expert, slide)
    long_ago = timezone.now() - timedelta(days=30)
    Slide.objects.filter(accession_number="old").update(created_at=long_ago)

    def queue():
        return [row["accession_number"] for row in expert.rows("queue/")]

    assert queue() == []
    for slide in slides:
        plant_field(plant_session(slide), planted_model(), parasite=1)
    plant_slide(expert, site, "new", parasite=1)
    assert queue() == ["recent", "new"]
    cache.clear()
    assert queue() == ["old", "recent", "new"]
