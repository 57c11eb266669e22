"""The demo's simulated microscope: a real agent, in a folder inside the server's."""

import json
import sys

from django.conf import settings

from backend.accounts.models import Site
from backend.core.durable import write_durably
from backend.demo.content import SIMULATED_SITE
from backend.microscopes.enrolment import issue_code, spend_code
from backend.microscopes.models import Microscope
from hardware_agent.protocol.enrolment import ENROLMENT_FILE

NAME = "Simulated microscope"
_CONFIG = b'[simulated]\nfilm = "thick"\n'


def prepare_agent(server_url: str) -> list[str]:
    """Enrol it afresh, since the port may have changed, and return the command that runs it."""
    folder = settings.DATA_DIR / "microscope"
    site, _ = Site.objects.get_or_create(name=SIMULATED_SITE, defaults={"simulated": True})
    microscope, _ = Microscope.objects.get_or_create(site=site, name=NAME)
    enrolled = spend_code(issue_code(microscope), previous_microscope=None)
    enrolment = {**enrolled.model_dump(mode="json"), "server": server_url}
    write_durably(folder / ENROLMENT_FILE, json.dumps(enrolment).encode())
    if not (folder / "microscope.toml").exists():
        write_durably(folder / "microscope.toml", _CONFIG)
    options = ["--folder", str(folder), "--port", "0", "--stop-with-input"]
    return [sys.executable, "-m", "hardware_agent", "run", *options]
