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


def create_data_folder(folder: Path) -> None:
    """Create the folder and its secret, unless they exist."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(folder / "secret.lock"):
        if not (folder / "secret").exists():
            write_durably(folder / "secret", secrets.token_urlsafe(48).encode())


def use_data_folder(folder: Path) -> None:
    """Make `folder` the one that settings read. Nothing is written."""
    os.environ[DATA_DIR_VARIABLE] = str(folder)
    os.environ["DJANGO_SETTINGS_MODULE"] = "backend.settings"
    if (folder / "secret").exists():
        os.environ["HEMOLUX_SECRET_KEY"] = (folder / "secret").read_text()
