"""Trading a one-time code for a microscope's credential."""

import ipaddress
from contextlib import suppress
from uuid import UUID

from pydantic import Field

from hardware_agent.protocol.base import Wire

# Where an agent's folder keeps `Enrolled`, with the address of its `server`.
ENROLMENT_FILE = "enrolment.json"


class EnrolmentRequest(Wire):
    code: str = Field(max_length=100)
    previous_microscope: UUID | None = Field(None, description="Whose spool the agent holds")


class Enrolled(Wire):
    microscope: UUID
    name: str
    site_name: str
    credential: str


def is_loopback(host: str) -> bool:
    """Only here may a credential travel without TLS."""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
