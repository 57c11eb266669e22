"""The card of a newly trained malaria model."""

from collections.abc import Sequence

from hemolux import __version__
from hemolux.assays.interface import Evaluation
from hemolux.fields import LabelledField
from hemolux.formats.model_file import Card
from hemolux.learning.splits import Split


def new_card(
    film: str,
    fields: Sequence[LabelledField],
    split: Split,
    validation: Evaluation,
    *,
    simulated: bool,
    limits: Sequence[str] = (),
) -> Card:
    labels = sum(len(field.labels) for field in fields)
    general = [
        "The threshold was chosen on the validation data, so its scores there are a little high.",
        *(["Trained on simulated data, and not validated on real slides."] if simulated else []),
    ]
    return Card(
        title=f"{film} film, simulated" if simulated else f"{film} film",
        data=f"{len(fields):,} {'simulated ' * simulated}fields with {labels:,} labels",
        split=split.description,
        scores={name: round(s, 4) for name, s in validation.scores.items() if s is not None},
        limits=[*limits, *general],
        simulated=simulated,
        hemolux_version=__version__,
    )
