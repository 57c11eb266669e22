from rest_framework import serializers

from backend.jobs.models import Job


class JobSerializer(serializers.ModelSerializer[Job]):
    details = serializers.DictField(read_only=True, help_text="More about its progress, by kind")

    class Meta:
        model = Job
        fields = read_only_fields = [
            *("id", "site", "kind", "queue", "title", "slide", "field"),
            *("state", "reason", "cancel_requested", "stage", "done", "total", "details"),
            *("attempt", "created_at", "started_at", "finished_at", "updated_at"),
        ]
