"""A report as a FHIR R4 DiagnosticReport. Only codes that the assay names are LOINC."""

from typing import Any

from django.utils.translation import gettext as _

from backend.reports import wording
from backend.reports.cautions import cautions
from backend.reports.models import Report, ReportStatus
from backend.reports.serializers import ReportContentSerializer
from hemolux.assays import get_assay
from hemolux.clinical.result import Call

_LOCAL = "urn:hemolux"
_LOINC = "http://loinc.org"
_UCUM = "http://unitsofmeasure.org"
_HL7 = "http://terminology.hl7.org/CodeSystem"

# Of the report, and of its observations. A `preliminary` report would imply verification.
_STATUSES = {
    ReportStatus.PROVISIONAL: ("partial", "preliminary"),
    ReportStatus.SIGNED: ("final", "final"),
    ReportStatus.AMENDED: ("amended", "amended"),
}
_WITHDRAWN = ("entered-in-error", "entered-in-error")
_INTERPRETATIONS = {
    Call.POSITIVE: "POS",
    Call.NEGATIVE: "NEG",
    Call.LOW: "L",
    Call.NORMAL: "N",
    Call.HIGH: "H",
}

Resource = dict[str, Any]


def diagnostic_report(report: Report) -> Resource:
    content: Any = ReportContentSerializer(report.content).data
    slide, assay = report.slide, get_assay(content["assay"])
    status, observed_status = _WITHDRAWN if slide.withdrawn_at else _STATUSES[report.status]
    accession = {
        "system": f"{_LOCAL}:site:{slide.site_id}:accession",
        "value": content["accession_number"],
    }
    patient = {"system": f"{_LOCAL}:site:{slide.site_id}:patient", "value": content["patient_code"]}
    common = {
        "subject": {
            "identifier": patient if content["patient_code"] else None,
            "display": content["patient_code"] or content["accession_number"],
        },
        "effectiveDateTime": content["received_at"],
    }
    observations = [
        {
            "resourceType": "Observation",
            "status": observed_status,
            "specimen": {"reference": "#specimen"},
            "device": {"display": "; ".join(model["title"] for model in content["models"])},
            **common,
            **observation,
        }
        for observation in _observations(content, assay.call_loinc)
    ]
    specimen = {
        "resourceType": "Specimen",
        "id": "specimen",
        "accessionIdentifier": accession,
        "receivedTime": content["received_at"],
    }
    test_data = {"system": f"{_HL7}/v3-ActReason", "code": "HTEST"}
    return _without_blanks(
        {
            "resourceType": "DiagnosticReport",
            "id": str(slide.id),
            "meta": {
                "versionId": str(report.version) if report.signed_at else None,
                "security": [test_data] if content["simulated"] else [],
            },
            "contained": [specimen, *observations],
            "identifier": [accession],
            "status": status,
            "category": [{"coding": [{"system": f"{_HL7}/v2-0074", "code": "LAB"}]}],
            "code": _concept("assay", assay.name, content["assay_title"], assay.report_loinc),
            **common,
            "issued": report.created_at.isoformat(timespec="seconds"),
            "performer": [{"display": content["site_name"]}],
            "resultsInterpreter": [{"display": report.signer_name}],
            "specimen": [{"reference": "#specimen"}],
            "result": [{"reference": f"#{each['id']}"} for each in observations],
            "conclusion": _conclusion(report, content),
        }
    )


def _observations(content: Any, call_loinc: str) -> list[Resource]:
    result = content["result"]
    call = result["call"]
    codes = [_INTERPRETATIONS.get(call, "IND"), *["AA"] * result["is_severe"]]
    observations: list[Resource] = [
        {
            "id": "call",
            "code": _concept("result", "call", content["assay_title"], call_loinc),
            "valueCodeableConcept": _concept("call", call, str(wording.CALLS[call])),
            "interpretation": [
                {"coding": [{"system": f"{_HL7}/v3-ObservationInterpretation", "code": code}]}
                for code in codes
            ],
            "note": [{"text": result["reason"]}],
        }
    ]
    for number, line in enumerate(result["lines"], 1):
        low, high = (_quantity(end, line["unit"]) for end in line["interval"] or (None, None))
        interval = {
            "code": _concept("result", "interval_95", _("95% interval")),
            "valueRange": {"low": low, "high": high},
        }
        observations.append(
            {
                "id": f"line-{number}",
                "code": _concept("result", line["code"], line["name"], line["loinc"]),
                "valueQuantity": _quantity(line["value"], line["unit"]),
                "method": {"text": line["basis"]},
                "component": [interval] if line["interval"] else [],
            }
        )
    if coverage := result["coverage"]:
        code = _concept("result", "examined", coverage["name"])
        observations.append({"id": "examined", "code": code, "valueInteger": coverage["examined"]})
    for number, species in enumerate(content["species"], 1):
        code = _concept("result", "species", _("Species"))
        observations.append({"id": f"species-{number}", "code": code, "valueString": species})
    for number, (name, count) in enumerate(content["other_classes"].items(), 1):
        observations.append(
            {"id": f"other-{number}", "code": {"text": name}, "valueInteger": count}
        )
    return observations


def _conclusion(report: Report, content: Any) -> str:
    result = content["result"]
    amendment = f"{_('Reason for the amendment')}: {report.amendment_reason}"
    sentences = [
        *cautions(report),
        f"{wording.CALLS[result['call']]}.",
        f"{_('Severe')}." if result["is_severe"] else "",
        result["reason"],
        *result["notes"],
        *content["field_sentences"],
        report.comment,
        amendment if report.amendment_reason else "",
        str(wording.NOTICE),
    ]
    return "\n".join(filter(None, sentences))


def _concept(kind: str, code: str, text: str, loinc: str = "") -> Resource:
    standard = [{"system": _LOINC, "code": loinc}] if loinc else []
    return {"coding": [*standard, {"system": f"{_LOCAL}:{kind}", "code": code}], "text": text}


def _quantity(value: float | None, unit: str) -> Resource | None:
    if value is None:
        return None
    return {"value": wording.rounded(value), "unit": unit, "system": _UCUM, "code": unit or "1"}


def _without_blanks(node: Any) -> Any:
    """FHIR allows no null, and no empty text, list or object."""
    blanks: tuple[Any, ...] = (None, "", [], {})
    if isinstance(node, dict):
        pairs = ((key, _without_blanks(value)) for key, value in node.items())
        return {key: value for key, value in pairs if value not in blanks}
    if isinstance(node, list):
        return [value for value in map(_without_blanks, node) if value not in blanks]
    return node
