"""One spooled field, analysed by the library as a worker would."""

import uuid
from collections import Counter
from functools import lru_cache
from pathlib import Path

from hardware_agent.analysis.crops import crop_sheets
from hardware_agent.analysis.task import Outcome, Reading, Task, totals
from hardware_agent.durable import keep
from hardware_agent.instrument.calibration_store import CalibrationStore
from hardware_agent.models import model_path
from hardware_agent.protocol.deliveries import CropsNote, FileNote, ResultNote
from hardware_agent.protocol.frames import open_frames
from hardware_agent.protocol.recordings import open_runs
from hardware_agent.protocol.results import PAINTED_LIGHT, FieldResult, kept_score
from hardware_agent.protocol.status import Coverage, Summary
from hemolux.assays import get_assay
from hemolux.assays.interface import Analysis
from hemolux.clinical import overlap
from hemolux.clinical.result import Tally
from hemolux.formats.model_file import Model
from hemolux.optics.calibration import Calibration
from hemolux.optics.capture import Capture
from hemolux.optics.correction import corrected

RESULT_NAME = "result.json.z"
REPEATED = "This field repeats an earlier one. Move to a new part of the slide."

_load_model = lru_cache(maxsize=2)(Model.load)


@lru_cache(maxsize=1)
def _load_calibration(agent_folder: Path, id: uuid.UUID) -> Calibration:
    return CalibrationStore(agent_folder / "calibrations").load(id)


def _open(agent_folder: Path, task: Task) -> Capture:
    field = task.field
    paths = [task.folder / frame.name for frame in field.frames]
    if field.recording:
        return open_runs(paths, field.optics, field.recording, field.name)
    raw, records = open_frames(paths, field.optics, name=field.name)
    calibration = (
        _load_calibration(agent_folder, field.calibration.id) if field.calibration else None
    )
    return corrected(raw, records, calibration)


def analyse_field(agent_folder: Path, task: Task) -> Outcome:
    field = task.field
    model = _load_model(model_path(agent_folder, field.slide.model_sha256))
    assay = get_assay(model.manifest.assay)
    capture = _open(agent_folder, task)
    if field.lighting == "shown":
        analysis = Analysis(faults=(PAINTED_LIGHT,))
    else:
        analysis = assay.analyse(model, capture, min_score=kept_score(model.manifest.threshold))
    result = FieldResult(
        analysis=analysis,
        width=capture.width,
        height=capture.height,
        fingerprint=overlap.fingerprint(capture),
    )

    note = ResultNote(id=uuid.uuid4(), field=field.id, model_sha256=model.sha256)
    deliveries: list[tuple[ResultNote | CropsNote, FileNote]] = [
        (note, keep(task.folder, RESULT_NAME, result.pack()))
    ]
    sheets = crop_sheets(
        (assay.reconstruct(model, capture) if analysis.findings else None) or capture,
        () if capture.recording else analysis.findings,  # Its frames are no larger than crops.
        result=note,
        threshold=model.manifest.threshold,
        healthy_classes=assay.healthy_classes,
    )
    for number, (crops, jpeg) in enumerate(sheets):
        deliveries.append((crops, keep(task.folder, f"crops-{number}.jpg", jpeg)))
    return Outcome(reading=_reading(task, result, model), deliveries=tuple(deliveries))


def _reading(task: Task, result: FieldResult, model: Model) -> Reading:
    """Each cell counts once, however fields overlap."""
    analysis = result.analysis
    if not analysis.suitable:
        return Reading(advice=" ".join(fault.message for fault in analysis.faults))
    ground = _ground(task, result, task.field.stage_um)
    overlaps = list(overlap.find_overlaps(ground, _earlier_grounds(task, result)).values())
    share = overlap.new_share(overlaps, width=result.width, height=result.height)
    if share < overlap.MIN_NEW_SHARE:
        return Reading(advice=REPEATED)
    counted = [each for each in analysis.findings if each.score >= model.manifest.threshold]
    is_new = overlap.is_new(overlaps, [each.x for each in counted], [each.y for each in counted])
    reading = Reading(
        counts=Counter(each.class_name for each, new in zip(counted, is_new, strict=True) if new),
        examined={unit: amount * share for unit, amount in analysis.examined.items()},
        position=task.field.position,
        stage_um=task.field.stage_um,
        has_models_light=task.field.has_models_light,
    )
    return reading.model_copy(update={"summary": _summary(task, reading, model)})


def _ground(
    task: Task, result: FieldResult, stage_um: tuple[float, float] | None
) -> overlap.Ground:
    return overlap.Ground(
        result.width,
        result.height,
        result.fingerprint,
        stage_um=stage_um,
        pixel_size_um=task.field.optics.pixel_size_um,
    )


def _earlier_grounds(task: Task, own: FieldResult) -> list[overlap.Ground]:
    grounds = []
    for reading in task.earlier:
        if reading.position is not None:
            path = task.folder.with_name(f"{reading.position + 1:05}") / RESULT_NAME
            # Of a field that has left the spool, only the stage's position is known.
            result = _result(path) if path.exists() else own.model_copy(update={"fingerprint": b""})
            grounds.append(_ground(task, result, reading.stage_um))
    return grounds


@lru_cache(maxsize=2_000)
def _result(path: Path) -> FieldResult:
    return FieldResult.unpack(path.read_bytes()).model_copy(update={"analysis": Analysis()})


def _summary(task: Task, reading: Reading, model: Model) -> Summary:
    readings, manifest = [*task.earlier, reading], model.manifest
    counts, examined = totals(readings)
    calibration = manifest.card.calibration_for(simulated_slide=task.field.optics.simulated)
    tally = Tally(
        examined,
        unreviewed=counts,
        model_classes=frozenset(manifest.classes),
        calibration=calibration if all(each.has_models_light for each in readings) else None,
    )
    result = get_assay(manifest.assay).summarise(tally, task.rules)
    so_far = result.coverage
    return Summary(
        call=result.call.value,
        reason=str(result.reason),
        lines=(*map(str, result.lines), *map(str, result.notes)),
        coverage=so_far
        and Coverage(name=str(so_far.name), examined=so_far.examined, needed=so_far.needed),
        simulated=task.field.optics.simulated,
    )
