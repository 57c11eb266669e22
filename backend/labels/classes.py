"""The classes, species and stages that a site's labels may name."""

from dataclasses import dataclass, replace
from uuid import UUID

from backend.labels.models import ClassKind, LabelClass
from hemolux.assays import get_assay


@dataclass(frozen=True)
class Choice:
    kind: str
    name: str
    built_in: bool
    retired: bool = False


def choices(site_id: UUID, assay_name: str) -> list[Choice]:
    """The assay's own and then the site's, the retired ones too."""
    assay = get_assay(assay_name)
    built_in = {
        ClassKind.CLASS: assay.classes,
        ClassKind.SPECIES: assay.species,
        ClassKind.STAGE: assay.stages,
    }
    found = {
        (kind.value, name): Choice(kind.value, name, built_in=True)
        for kind, names in built_in.items()
        for name in names
    }
    for row in LabelClass.objects.filter(site=site_id, assay=assay_name).order_by("created_at"):
        choice = found.get((row.kind, row.name), Choice(row.kind, row.name, built_in=False))
        found[row.kind, row.name] = replace(choice, retired=row.retired)
    return list(found.values())


def offered(site_id: UUID, assay_name: str, kind: ClassKind = ClassKind.CLASS) -> list[str]:
    return [
        choice.name
        for choice in choices(site_id, assay_name)
        if choice.kind == kind and not choice.retired
    ]
