"""One-time codes, and the credentials that they buy. Only the hash of either is kept."""

import hashlib
import re
import secrets
from datetime import timedelta
from textwrap import wrap
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from backend.core.errors import ConflictError
from backend.microscopes.models import Microscope
from hardware_agent.protocol.enrolment import Enrolled
from hemolux.errors import InputError

CODE_LIFETIME = timedelta(days=3)
# No two of these are mistaken for each other when read out or copied by hand. 16 make 74 bits.
_ALPHABET = "34679ACDEFGHJKMNPQRTUVWXY"
_CODE_LENGTH = 16


def issue_code(microscope: Microscope) -> str:
    """It replaces any earlier code. The present credential works until the code is used."""
    code = "".join(secrets.choice(_ALPHABET) for _ in range(_CODE_LENGTH))
    microscope.code_sha256 = _hash(code)
    microscope.code_expires_at = timezone.now() + CODE_LIFETIME
    microscope.save(update_fields=["code_sha256", "code_expires_at"])
    return "-".join(wrap(code, 4))


@transaction.atomic
def spend_code(code: str, *, previous_microscope: UUID | None) -> Enrolled:
    """The new credential cannot be shown again."""
    microscope = (
        Microscope.objects.select_for_update()
        .filter(code_sha256=_hash(re.sub(r"[\W_]", "", code).upper()))
        .filter(code_expires_at__gt=timezone.now())
        .first()
    )
    if not microscope:
        raise InputError("This code is mistyped, used or expired. Ask an admin for a new one.")
    # One microscope's spool must never be sent as another's, which may be at another site.
    others = Microscope.objects.exclude(id=microscope.id)
    if previous_microscope and others.filter(id=previous_microscope).exists():
        raise ConflictError(
            "This agent's folder holds the spool of another microscope. "
            "Use a code for that one, or choose another --folder."
        )
    credential = f"hlxm_{secrets.token_urlsafe(32)}"
    _replace_credential(microscope, _hash(credential))
    return Enrolled(
        microscope=microscope.id,
        name=microscope.name,
        site_name=microscope.site.name,
        credential=credential,
    )


def revoke(microscope: Microscope) -> None:
    _replace_credential(microscope, None)


def microscope_of(credential: str) -> Microscope | None:
    return Microscope.objects.filter(credential_sha256=_hash(credential)).first()


def _replace_credential(microscope: Microscope, sha256: str | None) -> None:
    """The gateway ends a socket that its microscope's row no longer names."""
    Microscope.objects.filter(id=microscope.id).update(
        credential_sha256=sha256,
        enrolled_at=timezone.now() if sha256 else None,
        code_sha256=None,
        code_expires_at=None,
        connection=None,
    )


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
