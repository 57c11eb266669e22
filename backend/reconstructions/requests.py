"""Asking for a reconstruction, and taking one away."""

import shutil
from dataclasses import asdict, replace
from posixpath import dirname
from typing import Any
from uuid import UUID

from django.db import transaction

from backend.accounts.models import User
from backend.core.errors import ConflictError
from backend.core.records import create_once
from backend.jobs.models import UNFINISHED, Queue
from backend.jobs.queueing import JobKind, enqueue
from backend.reconstructions.models import Reconstruction
from backend.slides.captures import open_capture
from backend.slides.models import Field
from hemolux.errors import InputError
from hemolux.optics.capture import Capture
from hemolux.reconstruct.inputs import are_colours, join_colours, role_by_name, with_backgrounds
from hemolux.reconstruct.methods import SOLVERS, prepare
from hemolux.reconstruct.result import Method, Region

RECONSTRUCT = JobKind("reconstruct", Queue.TRAINING)


def capture_of(field: Field) -> Capture:
    if not field.stored_at:
        raise ConflictError(f"{field.name} has no pixels on the server yet.")
    return open_capture(field)


def input_of(field: Field, method: Method, *, joins_colours: bool) -> Capture:
    """The field, with whatever `hemolux reconstruct` would take from the files beside it."""
    if not joins_colours:
        return _with_its_backgrounds(field) if method == "hologram" else capture_of(field)
    if stacks := colour_stacks(field):
        return replace(join_colours(stacks), name=field.name)
    raise InputError(
        f"{field.name}: colour needs a session of three stacks that differ only in wavelength_nm"
    )


def _with_its_backgrounds(field: Field) -> Capture:
    names = field.session.fields.filter(problem="").values_list("name", flat=True)
    beside = [
        name
        for name in names
        if dirname(name) == dirname(field.name) and role_by_name(name) != "sample"
    ]
    if not beside or field.name in beside:
        return capture_of(field)
    fields = [field, *field.session.fields.filter(name__in=beside).order_by("position")]
    return with_backgrounds(
        [capture_of(each) for each in fields], [role_by_name(each.name) for each in fields]
    )


def colour_stacks(field: Field) -> list[Capture]:
    """The three fields of its session, if they are one place under three wavelengths."""
    fields = list(field.session.fields.order_by("position")[:4])
    if len(fields) != 3 or not all(each.stored_at for each in fields):
        return []
    stacks = [capture_of(each) for each in fields]
    return stacks if are_colours(stacks) else []


def problem_with(capture: Capture, method: Method) -> str:
    """Why the method cannot use the capture as it is stated, or nothing."""
    try:
        SOLVERS[method].check(capture)
    except InputError as error:
        return str(error).removeprefix(f"{capture.name}: ")
    return ""


def request_reconstruction(
    *,
    id: UUID,
    field: Field,
    method: Method,
    region: dict[str, int] | None,
    options: dict[str, Any],
    joins_colours: bool,
    user: User,
) -> tuple[Reconstruction, bool]:
    """Whatever can be refused without reading pixels is refused now, and not by the job."""
    capture, _ = prepare(method, input_of(field, method, joins_colours=joins_colours), options)
    with transaction.atomic():
        reconstruction, created = create_once(
            Reconstruction,
            id=id,
            defaults={"created_by": user},
            field=field,
            method=method,
            region=asdict(Region.of(capture, Region(**region) if region else None)),
            options=options,
            joins_colours=joins_colours,
        )
        if created:
            reconstruction.job = enqueue(
                RECONSTRUCT,
                site_id=field.session.slide.site_id,
                title=f"Reconstruct {field.name}",
                arguments={"reconstruction_id": str(id)},
                field=field.id,
            )
            reconstruction.save(update_fields=["job"])
    return reconstruction, created


def delete_reconstruction(reconstruction: Reconstruction) -> None:
    """The raw field stays, so nothing is lost that cannot be computed again."""
    folder = reconstruction.folder
    idle = Reconstruction.objects.exclude(job__state__in=UNFINISHED)
    if not idle.filter(id=reconstruction.id).delete()[0]:
        raise ConflictError("This reconstruction is still being computed. Cancel it first.")
    shutil.rmtree(folder, ignore_errors=True)
