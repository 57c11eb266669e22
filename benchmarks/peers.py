"""Peers in throwaway environments, so that none of them is ever a dependency."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import click
from platformdirs import user_cache_path

PYTHON = "3.12"
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "RAYON_NUM_THREADS"), "1"
)


def peer_python(name: str, *requirements: str) -> Path:
    """The interpreter of a cached environment that holds `requirements`. Delete it at will."""
    prefix = user_cache_path("hemolux") / "peers" / name
    python, installed = prefix / "bin" / "python", prefix / "requirements.txt"
    wanted = "\n".join(requirements)
    if installed.exists() and installed.read_text() == wanted:
        return python
    if not python.exists():
        if not shutil.which("micromamba"):
            raise click.ClickException(f"Comparing with {name} needs micromamba on the path.")
        packages = ["-c", "conda-forge", f"python={PYTHON}", "pip"]
        _output_of(["micromamba", "create", "--yes", "--prefix", str(prefix), *packages])
    _output_of([str(python), "-I", "-m", "pip", "install", *requirements])
    installed.write_text(wanted)
    return python


def run_peer(python: Path, script: Path, *arguments: object) -> dict[str, Any]:
    """Run a standalone script on one thread. Its last line of output is the answer, as JSON."""
    output = _output_of([str(python), "-I", str(script), *map(str, arguments)])
    return json.loads(output.splitlines()[-1])


def _output_of(command: list[str]) -> str:
    done = subprocess.run(command, env=os.environ | ONE_THREAD, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout
