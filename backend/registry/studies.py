"""An assay's study as the server keeps it: JSON, with its drawings and pictures inside."""

from base64 import b64encode
from typing import Any

from django.db import transaction
from pydantic import BaseModel, Field

from backend.accounts.models import User
from backend.jobs.queueing import enqueue
from backend.registry.dataset_jobs import RUN_STUDY, job_site_id
from backend.registry.models import Dataset, Study
from hemolux import study as library


class StudyTable(BaseModel):
    name: str
    title: str
    caption: str
    headings: list[tuple[str, str]] = Field(description="Key and heading of each column to show")
    rows: list[dict[str, library.Value]]


class StudyPanel(BaseModel):
    svg: str = ""
    png: str = Field("", description="In base 64")
    description: str = ""


class StudyFigure(BaseModel):
    title: str
    caption: str
    columns: list[str]
    rows: list[tuple[str, list[StudyPanel]]]

    @property
    def shows_specimens(self) -> bool:
        return any(panel.png for _, panels in self.rows for panel in panels)


class StudyResult(BaseModel):
    """Ordered things are lists, since a database need not keep the order of JSON keys."""

    title: str
    conclusions: list[str]
    tables: list[StudyTable]
    figures: list[StudyFigure]
    method: list[tuple[str, str]]
    simulated: bool

    @classmethod
    def of(cls, study: library.Study) -> "StudyResult":
        tables = [
            {**vars(table), "name": name, "headings": list(table.headings.items())}
            for name, table in study.tables.items()
        ]
        figures = [
            {**vars(each), "rows": [(name, map(_panel, row)) for name, row in each.rows.items()]}
            for each in study.figures
        ]
        parts = {"tables": tables, "figures": figures, "method": list(study.method.items())}
        return cls.model_validate(vars(study) | parts)


@transaction.atomic
def request_study(dataset: Dataset, *, user: User, **settings: Any) -> Study:
    site_id = job_site_id(dataset, user)
    job = enqueue(RUN_STUDY, site_id=site_id, title=f"Study {dataset.title}", arguments={})
    return Study.objects.create(job=job, dataset=dataset, created_by=user, **settings)


def _panel(panel: library.Drawing | library.Picture) -> StudyPanel:
    if isinstance(panel, library.Drawing):
        return StudyPanel(svg=panel.svg)
    return StudyPanel(png=b64encode(panel.png).decode(), description=panel.description)
