"""A report on one A4 page."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any
from xml.sax.saxutils import escape

import pymupdf_fonts
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import (
    Flowable,
    Image,
    KeepInFrame,
    Paragraph,
    SimpleDocTemplate,
    Spacer,
    Table,
)

from backend.analysis.models import Finding
from backend.pictures.contrast import AUTOMATIC
from backend.pictures.crops import crop_size_px, finding_crop, plain_lighting, render_crop
from backend.pictures.tiles import render_thumbnail
from backend.reports import wording
from backend.reports.cautions import cautions
from backend.reports.counting import Cell
from backend.reports.models import Report
from backend.reports.serializers import ReportContentSerializer
from backend.slides.models import Field
from hemolux.assays import get_assay

_MARGIN = 16 * mm
_WIDTH = A4[0] - 2 * _MARGIN - 12
_PICTURES_PER_ROW = 6
_MOST_PICTURES = 12
_MOST_FIELDS_NAMED = 5

# A reader's own fonts would print boxes for letters such as ɗ, ŋ and ọ in a name or number.
registerFont(TTFont("FiraGO", io.BytesIO(pymupdf_fonts.myfont("figo"))))
registerFont(TTFont("FiraGO-Bold", io.BytesIO(pymupdf_fonts.myfont("figbo"))))

_MUTED, _LINE, _ALERT = map(colors.HexColor, ("#5d5c6e", "#c8c8d2", "#b3261e"))
_BODY = ParagraphStyle("body", fontName="FiraGO", fontSize=9.5, leading=13)
_STRONG = ParagraphStyle("strong", _BODY, fontName="FiraGO-Bold")
_SMALL = ParagraphStyle("small", _BODY, fontSize=8, leading=10.5, textColor=_MUTED)
_CAUTION = ParagraphStyle("caution", _STRONG, textColor=_ALERT)
_HEADING = ParagraphStyle("heading", _STRONG, fontSize=10.5, spaceBefore=10, spaceAfter=3)
_TITLE = ParagraphStyle("title", _STRONG, fontSize=17, leading=22, spaceAfter=4)
_CALL = ParagraphStyle("call", _TITLE, spaceBefore=12, spaceAfter=2)
_PLAIN = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("LEFTPADDING", (0, 0), (-1, -1), 0)]
_RULED = [*_PLAIN, ("LINEBELOW", (0, 0), (-1, -1), 0.4, _LINE)]


def report_pdf(report: Report, cells: Sequence[Cell]) -> bytes:
    content: Any = ReportContentSerializer(report.content).data
    title = f"{wording.STATUSES[report.status]} · {content['accession_number']}"
    parts = [
        _text(title, _TITLE),
        *(_text(caution, _CAUTION) for caution in cautions(report)),
        _facts(report, content),
        *_result(content),
        *_remarks(report),
        *_evidence(report, cells),
        *_provenance(report, content),
    ]
    file = io.BytesIO()
    margins: dict[str, Any] = {
        f"{side}Margin": _MARGIN for side in ("left", "right", "top", "bottom")
    }
    document = SimpleDocTemplate(
        file, pagesize=A4, title=title, lang=get_language(), invariant=True, **margins
    )
    document.build([KeepInFrame(0, 0, parts, mode="shrink")])
    return file.getvalue()


def _text(text: object, style: ParagraphStyle = _BODY) -> Paragraph:
    return Paragraph(escape(str(text)).replace("\n", "<br/>"), style)


def _table(rows: list[list[Any]], shares: Sequence[float], style: list[Any]) -> Table:
    return Table(rows, [share * _WIDTH for share in shares], style=style, hAlign="LEFT")


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"


def _facts(report: Report, content: Any) -> Table:
    signed_at = report.signed_at
    facts = [
        (_("Site"), content["site_name"]),
        (_("Assay"), content["assay_title"]),
        (_("Patient code"), content["patient_code"]),
        (_("Received"), _time(datetime.fromisoformat(content["received_at"]))),
        (_("Signed by"), report.signer_name),
        (_("Signed") if signed_at else _("Printed"), _time(report.created_at)),
        (_("Version"), signed_at and report.version),
    ]
    cells = [[_text(name, _SMALL), _text(value)] for name, value in facts if value]
    cells += [[]] * (-len(cells) % 3)
    return _table([cells[at : at + 3] for at in range(0, len(cells), 3)], [1 / 3] * 3, _RULED)


def _result(content: Any) -> Iterator[Flowable]:
    result = content["result"]
    severity = f" · {_('Severe')}" if result["is_severe"] else ""
    yield _text(f"{wording.CALLS[result['call']]}{severity}", _CALL)
    yield _text(result["reason"])
    rows = [
        (line["name"], line["amount"], line["span"], line["basis"] or "")
        for line in result["lines"]
    ]
    if coverage := result["coverage"]:
        needed = wording.fill(_("{count:,} needed"), count=coverage["needed"])
        rows.append((coverage["name"], wording.figure(coverage["examined"]), "", needed))
    if content["species"]:
        rows.append((_("Species"), ", ".join(content["species"]), "", ""))
    rows += [(name, count, "", "") for name, count in content["other_classes"].items()]
    if rows:
        heads = ("", _("Value"), _("95% interval"), _("Arithmetic"))
        styles = (_BODY, _STRONG, _BODY, _SMALL)
        body = [list(map(_text, row, styles)) for row in rows]
        head = [_text(name, _SMALL) for name in heads]
        yield _table([head, *body], (0.27, 0.17, 0.2, 0.36), _RULED)
    yield Spacer(0, 4)
    yield from map(_text, result["notes"])


def _remarks(report: Report) -> Iterator[Flowable]:
    for name, remark in (
        (_("Reason for the amendment"), report.amendment_reason),
        (_("Comment"), report.comment),
    ):
        if remark:
            yield _text(name, _HEADING)
            yield _text(" ".join(remark.split()))


def _evidence(report: Report, cells: Sequence[Cell]) -> Iterator[Flowable]:
    """The signs of disease or, where there are none, the fields that were searched."""
    healthy = get_assay(report.content["assay"]).healthy_classes
    signs = [cell for cell in cells if cell.class_name not in healthy] or cells
    pictures = []
    for cell in signs[:_MOST_PICTURES]:
        verdict = _("reviewed") if cell.is_reviewed else _("unreviewed")
        with suppress(Http404):  # An agent's pixels may not have arrived.
            pictures.append((_crop(cell), f"{wording.name_of(cell.class_name)}, {verdict}"))
    if not signs:
        ids = [field["id"] for field in report.content["counted"][:_PICTURES_PER_ROW]]
        fields = Field.objects.filter(id__in=ids).exclude(stored_at=None).order_by("position")
        pictures = [(_thumbnail(field), field.name[-40:]) for field in fields]
    if not pictures:
        return
    side = _WIDTH / _PICTURES_PER_ROW - 6
    figures: list[Any] = [
        [Image(io.BytesIO(jpeg), side, side, kind="proportional"), _text(caption, _SMALL)]
        for jpeg, caption in pictures
    ]
    figures += [[]] * (-len(figures) % _PICTURES_PER_ROW)
    rows = [
        figures[at : at + _PICTURES_PER_ROW] for at in range(0, len(figures), _PICTURES_PER_ROW)
    ]
    yield _text(_("Evidence"), _HEADING)
    yield _table(rows, [1 / _PICTURES_PER_ROW] * _PICTURES_PER_ROW, _PLAIN)


def _crop(cell: Cell) -> bytes:
    field = Field.objects.get(id=cell.field)
    if cell.finding and not field.stored_at:
        return finding_crop(get_object_or_404(Finding, id=cell.finding))
    if cell.x is None or cell.y is None:
        return _thumbnail(field)
    return render_crop(field, cell.x, cell.y, crop_size_px(cell.width, cell.height))


def _thumbnail(field: Field) -> bytes:
    lighting = plain_lighting(field)
    return render_thumbnail(lighting.source(field), lighting, AUTOMATIC)


def _provenance(report: Report, content: Any) -> Iterator[Flowable]:
    yield _text(_("Fields"), _HEADING)
    yield _text(" ".join(content["field_sentences"]))
    for field in content["left_out"][:_MOST_FIELDS_NAMED]:
        yield _text(f"{field['name'][-60:]}: {' '.join(field['why'])}", _SMALL)
    yield Spacer(0, 10)
    for model in content["models"]:
        yield _text(f"{_('Model')}: {model['title']} ({model['sha256'][:12]})", _SMALL)
    if report.signed_at:
        yield _text(f"SHA-256: {report.sha256}", _SMALL)
    yield _text(f"Hemolux. {wording.NOTICE}", _STRONG)
