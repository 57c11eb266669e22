"""Slides whose findings are planted, so that a report's numbers are known."""

import io
import uuid
from collections import Counter

import numpy as np
from pypdf import PdfReader

from backend.analysis.models import Analysis, Finding
from backend.analysis.screening import screen_field
from backend.registry.models import Model
from backend.slides.models import Field, File, Session
from tests.support.api_client import new_id
from tests.support.labelling import save, verdict_on

SIDE_PX = 1000
CALIBRATION = {
    "false_per_ul": 20,
    "false_sd_per_ul": 5,
    "sensitivity": 0.8,
    "sensitivity_sd": 0.05,
    "negative_slides": 30,
    "positive_slides": 10,
    "simulated": False,
}


def planted_model(assay="thick", classes=("parasite", "white_cell"), **card):
    card = {"title": "Planted", "data": "Nothing", **card}
    return Model.objects.create(
        sha256=uuid.uuid4().hex,
        version=Model.objects.count() + 1,
        assay=assay,
        classes=classes,
        threshold=0.5,
        card=card,
    )


def plant_session(slide):
    return Session.objects.create(slide_id=slide["id"], chunk_bytes=1 << 20, model_sha256="agent")


def plant_field(session, model, *, stage_um=None, faults=(), examined=None, **found):
    """`found` gives for each class a number of findings, or their places. A pixel is 1 µm."""
    position = session.fields.count()
    x_um, y_um = stage_um or (None, None)
    field = Field.objects.create(
        session=session,
        position=position,
        name=f"{position + 1}.jpg",
        stage_x_um=x_um,
        stage_y_um=y_um,
    )
    file = File.objects.create(
        session=session, position=position, name=field.name, size_bytes=9, guides_plan=False
    )
    field.files.add(file)
    screen_field(field, fingerprint=b"", width=SIDE_PX, height=SIDE_PX, pixel_size_um=1)
    grid = iter((np.argwhere(np.ones((60, 60))) * 16 + 20).tolist())
    places = [
        (name, next(grid) if isinstance(wanted, int) else each)
        for name, wanted in found.items()
        for each in (range(wanted) if isinstance(wanted, int) else wanted)
    ]
    analysis = Analysis.objects.create(
        field=field,
        model=model,
        is_current=True,
        outcome="unsuitable" if faults else "analysed",
        faults=[{"code": "focus", "message": fault} for fault in faults],
        examined=examined or {},
        class_counts=Counter(name for name, _ in places),
        finding_count=len(places),
        min_score=0.05,
    )
    Finding.objects.bulk_create(
        Finding(analysis=analysis, class_name=name, x=x, y=y, width=10, height=10, score=0.9)
        for name, (x, y) in places
    )
    return {"id": str(field.id)}


def plant_slide(client, site, number="A-1", model=None, **found):
    model = model or planted_model()
    slide = client.add_slide(site, number, model.assay)
    plant_field(plant_session(slide), model, **found)
    return slide


def judge(expert, slide, *verdicts, class_name="parasite"):
    """Give the slide's findings these verdicts, and all the rest the last of them."""
    findings = expert.rows("findings/", slide=slide["id"], class_name=class_name)
    padded = [*verdicts, *verdicts[-1:] * len(findings)]
    labels = list(map(verdict_on, findings, padded))
    save(expert, *labels)
    return labels


def reports_of(client, slide):
    return client.read(f"slides/{slide['id']}/report/")


def result_of(client, slide):
    return reports_of(client, slide)["provisional"]["content"]["result"]


def values_of(result):
    return {line["code"]: line["value"] for line in result["lines"]}


def try_signing(expert, slide, **details):
    sha256 = details.pop("sha256", None) or reports_of(expert, slide)["to_sign"]["sha256"]
    body = {"id": new_id(), "sha256": sha256, **details}
    return expert.post(f"slides/{slide['id']}/report/sign/", json=body)


def sign(expert, slide, **details):
    response = try_signing(expert, slide, **details)
    assert response.status_code == 201, response.text
    return response.json()


def only_page(pdf):
    (page,) = PdfReader(io.BytesIO(pdf)).pages
    return page


def text_of(pdf):
    return " ".join(only_page(pdf).extract_text().split())
