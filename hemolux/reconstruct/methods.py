"""The three methods behind one call. Importing this loads no compiled code."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from scipy import fft

from hemolux.errors import InputError
from hemolux.formats.setup import Setup
from hemolux.formats.tables import describe_invalid
from hemolux.optics.capture import Capture
from hemolux.progress import OnProgress, ignore_progress
from hemolux.reconstruct.dpc import DpcSettings, check_dpc
from hemolux.reconstruct.fpm import FpmSettings, check_fpm
from hemolux.reconstruct.hologram.settings import HologramSettings, check_hologram
from hemolux.reconstruct.inputs import open_input
from hemolux.reconstruct.result import Method, Reconstruction, Region

Schema = TypeVar("Schema", bound=BaseModel)


@dataclass(frozen=True)
class Solver:
    """`check` raises `InputError` for a capture that the method cannot use, and reads no pixels."""

    title: str
    settings: type[BaseModel]
    check: Callable[[Capture], object]
    function: str


SOLVERS: dict[Method, Solver] = {
    "fpm": Solver(
        "Fourier ptychography", FpmSettings, check_fpm, "hemolux.reconstruct.fpm:reconstruct_fpm"
    ),
    "dpc": Solver(
        "Phase contrast", DpcSettings, check_dpc, "hemolux.reconstruct.dpc:reconstruct_dpc"
    ),
    "hologram": Solver(
        "Hologram",
        HologramSettings,
        check_hologram,
        "hemolux.reconstruct.hologram.solver:reconstruct_hologram",
    ),
}


def reconstruct_field(
    method: Method,
    source: Capture | str | Path | Sequence[str | Path],
    *,
    region: Region | tuple[int, int, int, int] | None = None,
    on_progress: OnProgress = ignore_progress,
    **options: Any,
) -> Reconstruction:
    """Amplitude and phase of a whole field, or of a region (x, y, width, height) in raw pixels.

    Options are the method's settings and those of setup.toml.
    """
    capture, settings = prepare(method, source, options)
    region = Region.of(capture, Region(*region) if isinstance(region, tuple | list) else region)
    solve = resolve_name(SOLVERS[method].function)
    with fft.set_workers(-1):
        return solve(capture, settings, region=region, on_progress=on_progress)


def prepare(
    method: Method, source: Capture | str | Path | Sequence[str | Path], options: Mapping[str, Any]
) -> tuple[Capture, BaseModel]:
    """The capture with its optics overridden, and the method's settings, both checked."""
    if method not in SOLVERS:
        raise InputError(f"{method}: no such method. The methods are {', '.join(SOLVERS)}.")
    solver = SOLVERS[method]
    for name in options.keys() - {*Setup.model_fields, *solver.settings.model_fields}:
        own = ", ".join(solver.settings.model_fields)
        raise InputError(f"{name} is not a setting of {method}, which has {own} and the optics")
    overrides, settings = _picked(Setup, options), _picked(solver.settings, options)
    if isinstance(source, Capture):
        capture = replace(source, optics=Setup.of(source.optics).overridden_by(overrides).optics)
    else:
        capture = open_input(
            method, [source] if isinstance(source, str | Path) else source, overrides
        )
    solver.check(capture)
    return capture, settings


def _picked(schema: type[Schema], options: Mapping[str, Any]) -> Schema:
    try:
        return schema(**{name: options[name] for name in options.keys() & schema.model_fields})
    except ValidationError as error:
        raise InputError(describe_invalid(error)) from error
