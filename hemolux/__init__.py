"""Hemolux: blood analysis on cheap microscopes, with learned illumination."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hemolux.api import (
        analyse,
        calibrate,
        compare,
        evaluate,
        load_model,
        map_pixels,
        open_capture,
        reconstruct_field,
        train,
        validate,
    )

__version__ = "0.1.0"
__all__ = [
    "analyse",
    "calibrate",
    "compare",
    "evaluate",
    "load_model",
    "map_pixels",
    "open_capture",
    "reconstruct_field",
    "train",
    "validate",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `hemolux --help` need not wait for NumPy.
    if name in __all__:
        return getattr(import_module("hemolux.api"), name)
    raise AttributeError(f"module 'hemolux' has no attribute {name!r}")
