"""Datasets and runs are read across sites, and must not name another site or its microscopes."""

from functools import cached_property
from typing import Any

from backend.accounts.access import sites_of, user_of, visible
from backend.microscopes.models import Microscope


class KnowsOwnPlaces:
    """For a serializer."""

    context: Any

    @cached_property
    def own_place_ids(self) -> set[str]:
        user = user_of(self.context["request"])
        microscopes = visible(Microscope.objects.all(), user)
        return {
            str(id)
            for rows in (sites_of(user), microscopes)
            for id in rows.values_list("id", flat=True)
        }
