"""Progress bars and tables."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click
from tqdm import tqdm

from hemolux.progress import OnProgress, Progress


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """One bar on standard error, which follows the stage, and is silent outside a terminal."""
    stage = None
    with tqdm(disable=None, leave=False, dynamic_ncols=True) as bar:

        def show(progress: Progress) -> None:
            nonlocal stage
            if bar.disable:
                return
            if progress.stage != stage:
                stage = progress.stage
                bar.set_description(stage, refresh=False)
                bar.initial = 0
                bar.reset(progress.total)
                # A stage that resumes must not count its earlier steps as speed.
                bar.initial = bar.n = bar.last_print_n = progress.done
            loss = progress.details.get("loss")
            bar.set_postfix_str("" if loss is None else f"loss {loss:.4f}", refresh=False)
            bar.update(progress.done - bar.n)

        yield show


def tell(message: str) -> None:
    """Write to standard error without breaking a bar."""
    with tqdm.external_write_mode():
        click.echo(message, err=True)


def print_json(content: Mapping[str, Any]) -> None:
    click.echo(json.dumps(content, indent=2, ensure_ascii=False))


def print_table(rows: Mapping[str, Any]) -> None:
    width = max(map(len, rows), default=0)
    for name, value in rows.items():
        text = (
            "undefined" if value is None else f"{value:.4g}" if isinstance(value, float) else value
        )
        click.echo(f"{name:<{width}}  {text}")
