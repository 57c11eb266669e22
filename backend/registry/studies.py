"""An assay's study as the server keeps it: JSON, with its drawings and pictures inside."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from pydantic import BaseModel, Field

from backend.accounts.models import User
from backend.jobs.queueing import enqueue
from backend.registry.dataset_jobs import RUN_STUDY, job_site_id
from backend.registry.models import Dataset, Study
from hemolux import study as library


class StudyText(BaseModel):
    name: str
    text: str


class StudyTable(BaseModel):
    name: str
    title: str
    caption: str
    headings: list[StudyText] = Field(description="Of the columns to show")
    rows: list[dict[str, library.Value]]


class StudyPanel(BaseModel):
    svg: str = ""
    png: str = Field("", description="In base 64")
    description: str = ""


class StudyRow(BaseModel):
    name: str
    panels: list[StudyPanel]


class StudyFigure(BaseModel):
    title: str
    caption: str
    columns: list[str]
    rows: list[StudyRow]

    @property
    def shows_specimens(self) -> bool:
        return any(panel.png for row in self.rows for panel in row.panels)


class StudyResult(BaseModel):
    """Ordered things are lists, since a database need not keep the order of JSON keys."""

    title: str
    conclusions: list[str]
    tables: list[StudyTable]
    figures: list[StudyFigure]
    method: list[StudyText]
    simulated: bool

    @classmethod
    def of(cls, study: library.Study) -> "StudyResult":
        tables = [
            {**vars(table), "name": name, "headings": _texts(table.headings)}
            for name, table in study.tables.items()
        ]
        figures = [{**vars(each), "rows": _rows(each)} for each in study.figures]
        parts = {"tables": tables, "figures": figures, "method": _texts(study.method)}
        return cls.model_validate(vars(study) | parts)


@transaction.atomic
def request_study(dataset: Dataset, *, user: User, **settings: Any) -> Study:
    site_id = job_site_id(dataset, user)
    job = enqueue(RUN_STUDY, site_id=site_id, title=f"Study {dataset.title}", arguments={})
    return Study.objects.create(job=job, dataset=dataset, created_by=user, **settings)


def _texts(texts: Mapping[str, str]) -> list[StudyText]:
    return [StudyText(name=name, text=text) for name, text in texts.items()]


def _rows(figure: library.Figure) -> list[StudyRow]:
    return [StudyRow(name=name, panels=[*map(_panel, row)]) for name, row in figure.rows.items()]


def _panel(panel: library.Drawing | library.Picture) -> StudyPanel:
    if isinstance(panel, library.Drawing):
        return StudyPanel(svg=panel.svg)
    return StudyPanel(png=b64encode(panel.png).decode(), description=panel.description)
