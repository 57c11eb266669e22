from backend.core.records import create_once
from backend.microscopes.models import Calibration, Microscope
from hemolux.optics.calibration import CalibrationSummary


def note_calibration(microscope: Microscope, summary: CalibrationSummary) -> Calibration:
    details = {"made_at": summary.made_at, "summary": summary.model_dump(mode="json")}
    return create_once(Calibration, id=summary.id, microscope=microscope, defaults=details)[0]
