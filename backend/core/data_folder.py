"""The one folder that holds everything an installation knows."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from backend.core.durable import write_durably

DATA_DIR_VARIABLE = "HEMOLUX_DATA_DIR"


def data_folder(*, demo: bool = False) -> Path:
    """The demo never takes the variable, which may name a clinic's real data."""
    if demo:
        return user_data_path("hemolux-demo")
    return Path(os.environ.get(DATA_DIR_VARIABLE) or user_data_path("hemolux"))


def use_data_folder(folder: Path) -> None:
    """Create `folder` and its secret on first use, and make it the one that settings read."""
    folder = folder.expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    secret_path = folder / "secret"
    with FileLock(folder / "secret.lock"):
        if not secret_path.exists():
            write_durably(secret_path, secrets.token_urlsafe(48).encode())
    os.environ[DATA_DIR_VARIABLE] = str(folder)
    os.environ["HEMOLUX_SECRET_KEY"] = secret_path.read_text()
    os.environ["DJANGO_SETTINGS_MODULE"] = "backend.settings"
