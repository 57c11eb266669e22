"""What an agent is told to run, and the files that it may fetch for that."""

import base64
from collections.abc import Hashable
from functools import lru_cache
from pathlib import Path

from backend.microscopes.models import Microscope
from backend.registry.catalogue import read_file
from backend.registry.models import Model
from backend.registry.rollout import deployment_revision, wanted_models
from backend.reports.drafts import site_rules
from backend.reports.models import SiteRules
from hardware_agent.protocol.messages import Deploy, FetchModel, ModelPart, WantedModel
from hemolux.assays import get_assay
from hemolux.errors import InputError
from hemolux.optics.plan import CapturePlan

PART_BYTES = 128 << 10


def deploy_message(microscope: Microscope) -> Deploy:
    """Plans go as they were made. The agent fits them to its array and its newest calibration."""
    rules = site_rules([microscope.site_id])
    return Deploy(
        models=tuple(
            WantedModel(
                assay=assay,
                sha256=wanted.model.sha256,
                title=wanted.model.card["title"],
                size_bytes=wanted.model.path.stat().st_size,
                plan=_plan(wanted.model.path),
                rules=rules.get((microscope.site_id, assay), {}),
            )
            for assay, wanted in wanted_models(microscope).items()
        )
    )


def deploy_revision() -> Hashable:
    """Changes whenever any agent's `deploy_message` may have."""
    return deployment_revision(), SiteRules.objects.count()


def model_part(fetch: FetchModel) -> ModelPart:
    with Model(sha256=fetch.sha256).path.open("rb") as file:
        file.seek(fetch.offset)
        content = base64.b64encode(file.read(PART_BYTES)).decode()
    return ModelPart(sha256=fetch.sha256, offset=fetch.offset, content=content)


@lru_cache(maxsize=64)
def _plan(path: Path) -> CapturePlan | None:
    model = read_file(path)
    try:
        return get_assay(model.manifest.assay).capture_plan(model)
    except InputError:
        return None
