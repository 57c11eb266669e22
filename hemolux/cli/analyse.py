import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from hemolux.api import analyse, checked, exposures_of, load_model, setup_for
from hemolux.assays import get_assay
from hemolux.cli.options import given, options_of, refuse_to_replace_data, require_writable
from hemolux.cli.terminal import progress_bar, tell
from hemolux.clinical.overlap import Cover, Ground, fingerprint
from hemolux.clinical.result import Tally
from hemolux.errors import InputError
from hemolux.fields import Finding
from hemolux.formats.folder import find_fields
from hemolux.formats.labels import write_findings
from hemolux.formats.model_file import Model
from hemolux.formats.setup import Setup
from hemolux.progress import OnProgress, Progress

EXIT_UNREADABLE = 1
EXIT_ALL_UNSUITABLE = 3
# Every pair of fields is compared, which is wasted on a large folder that can get no call.
MOST_UNCALIBRATED_FIELDS = 100


@click.command("analyse")
@click.argument("model_name", metavar="MODEL")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=click.Path())
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write the CSV here")
@click.option("--min-score", type=click.FloatRange(0, 1), help="In place of the model's threshold")
@click.option("--cells", is_flag=True, help="Each input is one cut-out cell, or an array of them")
@options_of(Setup)
def command(
    model_name: str,
    inputs: tuple[str, ...],
    out: Path | None,
    min_score: float | None,
    cells: bool,
    **setup: Any,
) -> None:
    """Write the findings in each INPUT, a file or a folder, as CSV.

    MODEL is a file, or an assay's name for its starter model. A field with nothing in it gets a
    row with an empty class. An unsuitable or unreadable one gets no row, and is named on
    standard error.
    """
    model = load_model(model_name)
    if out:
        refuse_to_replace_data(out)
        require_writable(out)
    assay = get_assay(model.manifest.assay)
    overrides = checked(Setup, setup_for(assay.name, given(setup)))
    plan = find_fields(inputs, overrides=overrides, cells=cells)
    for _, message in plan.problems:
        tell(f"Error: {message}")
    outcomes = Counter(unreadable=len(plan.problems))
    classes: Counter[str] = Counter()
    real_fields = 0
    is_worth_a_result = (
        model.manifest.card.calibration or len(plan.fields) <= MOST_UNCALIBRATED_FIELDS
    )
    cover = Cover() if min_score is None and not cells and is_worth_a_result else None

    def rows(on_progress: OnProgress) -> Iterator[tuple[str, Finding | None]]:
        nonlocal real_fields
        for done, field in enumerate(plan.fields):
            on_progress(Progress("Analysing", done, len(plan.fields)))
            try:
                capture = field.open(exposures=exposures_of(model))
                analysis = analyse(model, capture, min_score=min_score, cell=cells)
            except InputError as error:
                outcomes["unreadable"] += 1
                tell(f"Error: {error}")
                continue
            outcomes["analysed" if analysis.suitable else "unsuitable"] += 1
            real_fields += not capture.optics.simulated
            for fault in analysis.faults:
                tell(f"{field.name}: unsuitable: {fault.message}")
            classes.update(finding.class_name or "empty" for finding in analysis.findings)
            if not analysis.suitable:
                continue
            if cover:
                landmarks = fingerprint(capture) if len(plan.fields) > 1 else b""
                ground = Ground(capture.width, capture.height, landmarks)
                if repeated := cover.add(field.name, ground, analysis.findings, analysis.examined):
                    tell(f"{field.name}: repeats {', '.join(repeated)}, and does not count.")
            yield from ((field.name, finding) for finding in analysis.findings or [None])

    with (
        click.open_file(out or "-", "w", encoding="utf-8") as stream,
        progress_bar() as on_progress,
    ):
        write_findings(stream, rows(on_progress), with_frames=assay.reads_recordings)  # type: ignore[arg-type]

    tell(f"Fields: {_spell(+outcomes) or 'none'}.")
    if outcomes["analysed"]:
        tell(f"Findings: {_spell(classes) or 'none'}.")
        if cover:
            _tell_result(model, cover, simulated=not real_fields)
    if outcomes["unreadable"] or not plan.fields:
        sys.exit(EXIT_UNREADABLE)
    if not outcomes["analysed"]:
        sys.exit(EXIT_ALL_UNSUITABLE)


def _tell_result(model: Model, cover: Cover, *, simulated: bool) -> None:
    manifest = model.manifest
    tally = Tally(
        cover.examined,
        unreviewed=cover.counts,
        model_classes=frozenset(manifest.classes),
        calibration=manifest.card.calibration_for(simulated_slide=simulated),
    )
    result = get_assay(manifest.assay).summarise(tally)
    call = result.call.replace("_", " ")
    tell(f"As one slide, unreviewed{', simulated' * simulated}: {call}. {result.reason}")
    for line in result.lines:
        tell(f"{line}.")
    for note in result.notes:
        tell(str(note))


def _spell(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.most_common())
