"""What a slide's report would say now. Assays are known only through `Assay.summarise`."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import Count as Rows
from django.db.models import Q, QuerySet

from backend.analysis.states import SlideState
from backend.labels.current import EXPERTS_VERDICT, CurrentLabel, current_labels
from backend.labels.models import Label, Verdict
from backend.labels.versions import standing
from backend.registry.fit import keeps_calibration
from backend.registry.models import Model
from backend.reports.counting import Cell, Count, count_cells
from backend.reports.ground import Ground, grounds_of
from backend.reports.models import Change, ChangeKind, Report, SiteRules
from backend.slides.models import Field
from hemolux.assays import get_assay
from hemolux.clinical.result import Call, Message, SlideResult, Tally
from hemolux.fields import UNSURE
from hemolux.formats.model_file import Card, SlideCalibration

ARRIVING = (SlideState.UPLOADING, SlideState.ANALYSING)


@dataclass(frozen=True)
class Draft:
    """`slide` has its state. `signed` is its newest report, if it has one."""

    slide: Any
    signed: Report | None
    ground: Ground
    count: Count
    labels: list[CurrentLabel]
    # Imported or carried labels that name a sign of disease, and that no expert has judged.
    unjudged_sign_count: int
    rules: dict[str, Any]
    measured: dict[str, float]

    @cached_property
    def models(self) -> list[Model]:
        return list(dict.fromkeys(each.analysis.model for each in self.ground.counted))

    @cached_property
    def provisional(self) -> Report:
        return self._report(is_read_by_expert=False)

    @cached_property
    def to_sign(self) -> Report:
        return self._report(is_read_by_expert=True)

    @property
    def is_outdated(self) -> bool:
        """Work on a signed slide that changes nothing of its result calls for no amendment."""
        return bool(self.signed and _substance(self.signed) != _substance(self.to_sign))

    def cells(self) -> list[Cell]:
        """Those behind the report's numbers."""
        lines = self.to_sign.content["result"]["lines"]
        classes = {name for line in lines for name in line["classes"]}
        return self.count.cells_of(classes | {UNSURE, *self._other_classes})

    @cached_property
    def _other_classes(self) -> dict[str, int]:
        """A site's own classes, of which the assay's result says nothing."""
        assay = get_assay(self.slide.assay)
        known = {UNSURE, *assay.classes, *assay.stages}
        known.update(name for model in self.models for name in model.classes)
        return {name: n for name, n in sorted(self.count.confirmed.items()) if name not in known}

    @cached_property
    def _calibration(self) -> SlideCalibration | None:
        """One model's measured errors, which hold only under the light that it was made for."""
        if len(self.models) != 1:
            return None
        [model], microscopes = self.models, {each.microscope for each in self.ground.counted}
        card = Card.model_validate(model.card)
        calibration = card.calibration_for(simulated_slide=self.slide.simulated)
        holds = calibration and all(keeps_calibration(model, each) for each in microscopes)
        return calibration if holds else None

    def _tally(self, *, is_read_by_expert: bool) -> Tally:
        examined: Counter[str] = Counter()
        for each in self.ground.counted:
            examined.update(
                {unit: n * each.new_share for unit, n in each.analysis.examined.items()}
            )
        classes = [frozenset(model.classes) for model in self.models]
        return Tally(
            examined,
            self.count.unreviewed,
            self.count.confirmed,
            self.count.rejected,
            self.measured,
            model_classes=frozenset.intersection(*classes) if classes else frozenset(),
            calibration=self._calibration,
            is_read_by_expert=is_read_by_expert,
        )

    def _guarded(self, result: SlideResult) -> SlideResult:
        """What the assay cannot know from a tally."""
        if self.count.has_outside_cells:
            text = "An expert confirmed these in a field that does not count. Take more fields."
            result = replace(result, notes=(*result.notes, Message("outside", text)))
        if result.call == Call.POSITIVE:
            return result
        if not self.ground.counted:
            reason = Message("no_fields", "No field counts yet, so nothing can be said.")
            return SlideResult(Call.INSUFFICIENT, reason)
        if result.call in (Call.NEGATIVE, Call.NORMAL) and self.slide.state in ARRIVING:
            reason = Message("arriving", "Some fields are still on their way.")
            return replace(result, call=Call.INSUFFICIENT, reason=reason, notes=())
        if result.call == Call.NEGATIVE and self.unjudged_sign_count:
            text = "Imported labels that await an expert's verdict: {count:,}."
            reason = Message("imported", text, {"count": self.unjudged_sign_count})
            return replace(result, call=Call.NEEDS_REVIEW, reason=reason, notes=())
        return result

    def _report(self, *, is_read_by_expert: bool) -> Report:
        slide, tally = self.slide, self._tally(is_read_by_expert=is_read_by_expert)
        result = self._guarded(get_assay(slide.assay).summarise(tally, self.rules))
        content = {
            "accession_number": slide.accession_number,
            "patient_code": slide.patient_code,
            "assay": slide.assay,
            "site_name": slide.site.name,
            "simulated": slide.simulated,
            "received_at": slide.created_at.isoformat(),
            "result": asdict(result),
            "species": sorted({cell.species for cell in self.count.cells} - {""}),
            "other_classes": self._other_classes,
            "unsure_count": tally.confirmed.get(UNSURE, 0),
            "rejected_count": sum(tally.rejected.values()),
            "counted": [
                {"id": each.id, "analysis": each.analysis.id, "new_share": each.new_share}
                for each in self.ground.counted
            ],
            "left_out": [
                {"id": id, "name": name, "why": [asdict(message) for message in why]}
                for id, name, why in self.ground.left_out
            ],
            "unusable_file_count": slide.unusable_file_count,
            "models": [
                {"id": model.id, "title": model.card["title"], "sha256": model.sha256}
                for model in self.models
            ],
            "rules": self.rules,
            "measured": self.measured,
            "labels_sha256": _sha256(sorted((each.version, each.verdict) for each in self.labels)),
        }
        version = self.signed.version + 1 if self.signed else 1
        return Report(
            slide=slide,
            version=version,
            content=json.loads(json.dumps(content, default=str)),
            sha256=_sha256([slide.id, version, content]),
            call=result.call,
        )


def drafts_of(slides: Sequence[Any]) -> list[Draft]:
    """`slides` come from `slides_with_state`, with their sites."""
    ids = [slide.id for slide in slides]
    grounds = grounds_of(slides)
    fields = Field.objects.filter(session__slide__in=ids)
    verdicts, unjudged = current_labels(fields, EXPERTS_VERDICT), _unjudged_counts(fields)
    reports = Report.objects.filter(slide__in=ids).defer("cells").order_by("version")
    signed = {report.slide_id: report for report in reports}
    entered = Change.objects.filter(slide__in=ids, kind=ChangeKind.MEASURED).order_by("created_at")
    counted_by_eye = dict(entered.values_list("slide", "counted_fields"))
    rules = site_rules({slide.site_id for slide in slides})
    drafts = []
    for slide in slides:
        ground, report, assay = grounds[slide.id], signed.get(slide.id), get_assay(slide.assay)
        field_ids = {each.id for each in ground.analysed} | {id for id, *_ in ground.left_out}
        own = {id: verdicts[id] for id in field_ids}
        # Rules that a site changes later must not put every signed slide out of date.
        keeps_rules = report and report.content["assay"] == slide.assay
        drafts.append(
            Draft(
                slide,
                report,
                ground,
                count_cells(ground, own, assay),
                [label for each in own.values() for label in each],
                sum(
                    count
                    for id in field_ids
                    for name, count in unjudged[id]
                    if name not in assay.healthy_classes
                ),
                report.content["rules"]
                if report and keeps_rules
                else rules.get((slide.site_id, slide.assay), {}),
                _still_measured(slide, ground, counted_by_eye.get(slide.id)),
            )
        )
    return drafts


def site_rules(site_ids: Iterable[UUID]) -> dict[tuple[UUID, str], dict[str, Any]]:
    rows = SiteRules.objects.filter(site__in=site_ids).order_by("created_at")
    return {(row.site_id, row.assay): row.rules for row in rows}


def counted_field_ids(ground: Ground) -> list[str]:
    return sorted(str(each.id) for each in ground.counted)


def _unjudged_counts(fields: QuerySet[Field]) -> dict[UUID, list[tuple[str, int]]]:
    """Objects by class that are no expert's verdict. An import may bring very many."""
    is_object = Q(verdict__in=[Verdict.CONFIRMED, Verdict.UNSURE]) | Q(in_conflict=True)
    labels = standing(Label.objects.filter(is_object, ~EXPERTS_VERDICT, field__in=fields))
    counts = defaultdict(list)
    for id, name, count in labels.values_list("field", "class_name").annotate(Rows("row")):
        counts[id].append((name, count))
    return counts


def _still_measured(slide: Any, ground: Ground, covered: list[str] | None) -> dict[str, float]:
    """A count by eye is of certain fields, and says nothing once others count."""
    inputs = get_assay(slide.assay).measurements.model_json_schema()["properties"]
    are_same_fields = covered is None or covered == counted_field_ids(ground)
    return {
        name: value
        for name, value in slide.measured.items()
        if name in inputs and (are_same_fields or not inputs[name].get("of_fields"))
    }


def _substance(report: Report) -> list[Any]:
    content, result = report.content, report.content["result"]
    names = ("accession_number", "patient_code", "assay", "species", "other_classes")
    figures = [(line["name"]["code"], line["value"]) for line in result["lines"]]
    return [*(content[name] for name in names), result["call"], figures]


def _sha256(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()
