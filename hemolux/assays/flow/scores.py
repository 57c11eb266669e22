"""A model's events against the classes of the recordings that they came from."""

from collections import Counter
from collections.abc import Sequence

from hemolux.assays.flow.events import class_of
from hemolux.assays.flow.sorter import Sorter
from hemolux.assays.interface import Evaluation
from hemolux.errors import InputError, UnsuitableError
from hemolux.fields import UNSURE, JudgedField, Label, LabelledField
from hemolux.learning.metrics import ratio
from hemolux.progress import OnProgress, Progress, ignore_progress


def judge_recordings(
    sorter: Sorter, fields: Sequence[LabelledField], on_progress: OnProgress
) -> Evaluation:
    """An event in a recording of nothing is an error. An unsuitable recording is one miss."""
    judged, unsuitable, simulated = [], {}, False
    events: Counter[str | None] = Counter()
    right: Counter[str | None] = Counter()
    for done, field in enumerate(fields):
        on_progress(Progress("Evaluating", done, len(fields)))
        name = class_of(field)
        if name not in (*sorter.classes, UNSURE, None):
            raise InputError(
                f"{field.name}: the model has no class {name!r}. "
                f"Its classes are {', '.join(sorter.classes)}."
            )
        capture = field.open()
        simulated |= capture.optics.simulated
        try:
            found = () if name == UNSURE else sorter.analyse(capture, 0, ignore_progress).findings
        except UnsuitableError as error:
            if name or error.code != "no_particles":
                unsuitable[field.name] = str(error)
            judged.append(JudgedField(field.name, field.slide, unfound=field.labels[:1]))
            continue
        candidates = tuple((finding, finding.class_name == name) for finding in found)
        hits = sum(is_right for _, is_right in candidates)
        events[name] += len(found)
        right[name] += hits
        missed = (Label(name),) * (len(found) - hits) if name else ()
        judged.append(JudgedField(field.name, field.slide, candidates, missed))
    recalls = {name: ratio(right[name], events[name]) for name in sorter.classes}
    defined = [recall for recall in recalls.values() if recall is not None]
    return Evaluation(
        scores={
            "accuracy": ratio(right.total(), events.total()),
            "balanced_accuracy": ratio(sum(defined), len(defined)),
            **{f"recall_{name}": recall for name, recall in recalls.items()},
        },
        counts={
            "recordings": len(fields),
            "unsuitable_recordings": len(unsuitable),
            "events": events.total(),
            "errors": events.total() - right.total(),
        },
        unsuitable=unsuitable,
        simulated=simulated,
        judged=tuple(judged),
    )
