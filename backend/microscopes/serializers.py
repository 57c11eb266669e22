from typing import Any

from rest_framework import serializers

from backend.accounts.access import VisibleRelatedField
from backend.accounts.models import Site
from backend.core.schema import pydantic_field
from backend.microscopes.models import Microscope
from hardware_agent.protocol.status import Status


class MicroscopeSerializer(serializers.ModelSerializer[Microscope]):
    site = VisibleRelatedField(Site)
    site_name = serializers.CharField(source="site.name", read_only=True)
    is_enrolled = serializers.BooleanField(read_only=True)
    is_online = serializers.BooleanField(read_only=True)
    status = pydantic_field(Status, read_only=True, allow_null=True, help_text="The last reported")
    calibrated_at = serializers.DateTimeField(read_only=True, allow_null=True)

    class Meta:
        model = Microscope
        read_only_fields = [
            *("id", "site_name", "is_enrolled", "is_online", "last_contact_at", "agent_version"),
            *("status", "calibrated_at", "created_at"),
        ]
        fields = ["site", "name", *read_only_fields]


class EnrolmentCodeSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    expires_at = serializers.DateTimeField()
    command = serializers.CharField(help_text="To run on the microscope's PC")


class EnrolmentRequestSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(max_length=100)
    previous_microscope = serializers.UUIDField(
        default=None, allow_null=True, help_text="Whose spool the agent holds"
    )


class EnrolledSerializer(serializers.Serializer[Any]):
    microscope = serializers.UUIDField()
    name = serializers.CharField()
    site_name = serializers.CharField()
    credential = serializers.CharField(help_text="Good for this microscope's socket alone")
