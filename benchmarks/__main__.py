"""Run benchmarks by name: `make bench ARGS="scan light"`."""

from importlib import import_module

import click

BENCHMARKS = (
    *("scan", "thick_photos", "thin_photos", "light", "recipe", "transfer", "memory"),
    *("fpm", "dpc", "holograms", "agent", "annotation", "queueing", "audit", "cohort"),
    *("platelet_counts", "platelet_speed", "spectral_accuracy", "spectral_speed"),
    *("flow_accuracy", "flow_speed"),
)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*BENCHMARKS, "all"]))
def main(names: tuple[str, ...]) -> None:
    """With no name, run `scan`, which takes about a minute. `all` takes hours."""
    for name in BENCHMARKS if "all" in names else names or ("scan",):
        click.echo(f"\n== {name}")
        import_module(f"benchmarks.{name}").run()


if __name__ == "__main__":
    main()
