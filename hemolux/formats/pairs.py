"""Fields with their reference images, which lie under the same names in a folder beside them."""

from pathlib import Path

from hemolux.errors import InputError
from hemolux.formats.folder import find_fields
from hemolux.formats.plan import REFERENCES, PlannedField
from hemolux.formats.setup import Setup


def paired_fields(root: Path, *, overrides: Setup) -> list[tuple[PlannedField, PlannedField]]:
    """Letter case and extension may differ."""
    inside = next((path for path in root.iterdir() if path.name.casefold() == REFERENCES), None)
    if inside is None:
        raise InputError(f"{root}: it has no folder named {REFERENCES}.")
    fields, references = _by_stem(root, overrides), _by_stem(inside, Setup())
    for stem in sorted(fields.keys() ^ references.keys()):
        alone, lacking = (fields, inside) if stem in fields else (references, root)
        raise InputError(f"{alone[stem].name}: {lacking} has no image of that name.")
    return [(field, references[stem]) for stem, field in fields.items()]


def _by_stem(folder: Path, overrides: Setup) -> dict[str, PlannedField]:
    plan = find_fields([folder], overrides=overrides)
    if plan.problems:
        raise InputError(plan.problems[0][1])
    by_stem: dict[str, PlannedField] = {}
    for field in plan.fields:
        if (other := by_stem.setdefault(Path(field.name).stem.casefold(), field)) is not field:
            raise InputError(f"{other.name} and {field.name} have one name. Rename one of them.")
    return by_stem
