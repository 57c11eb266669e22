"""The picture that stands in for raw pixels that people cannot read, such as fringes."""

from backend.registry.catalogue import read_file
from backend.registry.models import Model
from backend.slides.captures import open_capture
from backend.slides.models import Field
from hemolux.assays import get_assay
from hemolux.errors import InputError
from hemolux.formats.ome_zarr import write_capture


def keep_reconstructed(field: Field, model: Model) -> bool:
    """Says whether it changed `field.capture`, which the caller then saves.

    The first is kept for good, since browsers cache pictures.
    """
    assay = get_assay(model.assay)
    if not (assay.reconstructs and field.capture) or field.capture.get("is_reconstructed"):
        return False
    try:
        picture = assay.reconstruct(read_file(model.path), open_capture(field))
    except InputError:
        return False  # The analysis will give the cause, and the field must still be stored.
    if picture is None:
        return False
    write_capture(picture, field.reconstructed_path)
    field.capture["is_reconstructed"] = True
    return True
