"""Command options made from the same schemas that check files and Python calls."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import click
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from hemolux.errors import InputError
from hemolux.formats.images import is_image_name
from hemolux.formats.plan import FRAMES, LABELS, SETUP

Function = TypeVar("Function", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
folder_argument = click.argument("folder", type=click.Path(path_type=Path))


def options_of(
    *schemas: type[BaseModel], without: tuple[str, ...] = ()
) -> Callable[[Function], Function]:
    """An option for each setting. One that is not given arrives as `None`."""
    settings = {name: info for schema in schemas for name, info in schema.model_fields.items()}

    def decorate(function: Function) -> Function:
        for name, info in reversed(settings.items()):
            if name not in without:
                flag = f"--{name.replace('_', '-')}"
                function = click.option(flag, default=None, **_parsing(info))(function)
        return function

    return decorate


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def refuse_to_replace_data(out: Path) -> None:
    """A slip such as `--out *.jpg` must not cost an image or its labels."""
    if out.exists() and (is_image_name(out.name) or out.name.casefold() in (LABELS, FRAMES, SETUP)):
        raise InputError(f"{out}: the output would replace this file. Choose another name.")


def require_writable(path: Path) -> None:
    """Fail now, and not after the work is done."""
    path.parent.mkdir(parents=True, exist_ok=True)
    existed = path.exists()
    path.open("a").close()
    if not existed:
        path.unlink()


def _parsing(info: FieldInfo) -> dict[str, Any]:
    has_default = info.default not in (None, []) and info.annotation is not bool
    described = {"help": f"{info.description}{f' [{info.default}]' if has_default else ''}"}
    if info.annotation is bool:
        return {"is_flag": True, **described}
    if get_origin(info.annotation) is Literal:
        return {"type": click.Choice(get_args(info.annotation), case_sensitive=False), **described}
    if get_origin(info.annotation) is list:
        return {"type": lambda text: text.split(","), "metavar": "A,B,…", **described}
    if any(get_origin(kind) is tuple for kind in get_args(info.annotation)):
        return {"type": _number_or_range, "metavar": "A[,B]", **described}
    return {"metavar": "VALUE", **described}


def _number_or_range(text: str) -> str | list[str]:
    return text.split(",") if "," in text else text
