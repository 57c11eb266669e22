"""/ws/v1/labels/?slide=ID&since=CURSOR: a slide's labels and marks as they change."""

from typing import Any

from django.http import QueryDict
from rest_framework import serializers

from backend.accounts.access import visible
from backend.accounts.models import User
from backend.gateway.polling import PollingConsumer
from backend.labels.listing import cursor_of, sides
from backend.labels.marks import field_marks
from backend.labels.models import Label, Mark
from backend.labels.serializers import LabelSerializer
from backend.slides.models import Field

LABELS_PER_MESSAGE = 1000
BAD_ADDRESS = 4400


class _QuerySerializer(serializers.Serializer[Any]):
    slide = serializers.UUIDField()
    since = serializers.IntegerField(min_value=0, max_value=2**62, required=False)


class LabelConsumer(PollingConsumer):
    async def connect(self) -> None:
        query = _QuerySerializer(data=QueryDict(self.scope["query_string"]))
        is_valid = query.is_valid()
        self._slide_id = query.validated_data.get("slide")
        self._cursor: int | None = query.validated_data.get("since")
        self._last_mark = 0
        await super().connect()
        if not is_valid:
            self._streaming.cancel()
            await self.close(BAD_ADDRESS)

    def poll(self, user: User) -> tuple[dict[str, Any], bool]:
        fields = visible(Field.objects.filter(session__slide=self._slide_id), user)
        labels = Label.objects.filter(field__in=fields)
        if self._cursor is None:
            self._cursor = cursor_of(fields)
        newer = labels.filter(row__gt=self._cursor).order_by("row")
        changed = dict(newer.values_list("row", "id")[:LABELS_PER_MESSAGE])
        self._cursor = max(changed, default=self._cursor)
        marks = Mark.objects.filter(field__in=fields, row__gt=self._last_mark)
        marked = dict(marks.values_list("row", "field"))
        self._last_mark = max(marked, default=self._last_mark)
        message = {
            "type": "labels",
            "cursor": self._cursor,
            "labels": LabelSerializer(
                sides(labels.filter(id__in=changed.values())), many=True
            ).data,
            "marks": field_marks(fields.filter(id__in=set(marked.values()))),
        }
        return message, bool(changed or marked)
