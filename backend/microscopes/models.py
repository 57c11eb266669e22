from datetime import timedelta
from functools import cached_property
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from backend.accounts.models import Site
from backend.core.records import Record
from hardware_agent.protocol import HEARTBEAT_SECONDS
from hardware_agent.protocol.messages import Description
from hardware_agent.protocol.status import Status

_SILENCE = timedelta(seconds=3 * HEARTBEAT_SECONDS)


class Microscope(Record):
    """An instrument. A session that names it is analysed by the model deployed to it."""

    site_path = "site"

    site = models.ForeignKey(Site, models.PROTECT)
    name = models.CharField(max_length=120)

    code_sha256 = models.CharField(max_length=64, unique=True, null=True)  # noqa: DJ001
    code_expires_at = models.DateTimeField(null=True)
    credential_sha256 = models.CharField(max_length=64, unique=True, null=True)  # noqa: DJ001
    enrolled_at = models.DateTimeField(null=True, help_text="null until enrolled, or once revoked")

    connection = models.UUIDField(null=True, help_text="Names the agent's open socket")
    last_contact_at = models.DateTimeField(null=True)
    agent_version = models.CharField(max_length=40, blank=True)
    instrument = models.JSONField(null=True, help_text="As its agent last described it")
    status = models.JSONField(null=True, help_text="As its agent last reported it")
    receipt_count = models.PositiveBigIntegerField(
        default=0, help_text="Falls after a restore, which tells the agent to resend"
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["site", "name"], name="one_microscope_per_name")
        ]

    @property
    def is_enrolled(self) -> bool:
        return self.enrolled_at is not None

    @property
    def is_online(self) -> bool:
        """A server that was killed closed no socket, so silence counts too."""
        heard_at = self.last_contact_at
        return bool(self.connection and heard_at and timezone.now() - heard_at < _SILENCE)

    @cached_property
    def described(self) -> Description | None:
        return Description.model_validate(self.instrument) if self.instrument else None

    @cached_property
    def reported(self) -> Status | None:
        return Status.model_validate(self.status) if self.status else None


class Calibration(Record):
    """One guided run. Its row arrives with the first results, and its file before their frames."""

    site_path = "microscope__site"

    microscope = models.ForeignKey(Microscope, models.PROTECT, related_name="calibrations")
    made_at = models.DateTimeField(help_text="By the clock of the microscope's PC")
    summary = models.JSONField()

    @property
    def path(self) -> Path:
        return settings.DATA_DIR / "calibrations" / f"{self.id}.zip"
