"""Densities on thick and thin films."""

from pydantic import BaseModel, ConfigDict, Field

from hemolux.clinical.intervals import Estimate, share_interval
from hemolux.clinical.malaria import (
    GAMETOCYTE,
    USUAL_RED_CELLS_PER_UL,
    Film,
    MalariaRules,
    Reading,
)
from hemolux.clinical.result import Message, ResultLine, SlideResult, Tally

PARASITE = "parasite"
WHITE_CELL = "white_cell"
INFECTED = "infected"
STAGES = ("ring", "trophozoite", "schizont", GAMETOCYTE)

# A floor has a code of its own, so that no register or other system takes it for the density.
_PER_UL = Message("parasites_per_ul", "Parasite density")
_PER_UL_FLOOR = Message("parasites_per_ul_at_least", "Parasite density, at least")
_PERCENT = Message("parasitaemia", "Parasitaemia")
_PERCENT_FLOOR = Message("parasitaemia_at_least", "Parasitaemia, at least")


class ThickRules(MalariaRules):
    white_cells_per_ul: float = Field(
        8000, ge=1000, le=30_000, description="Assumed where the patient's count is not measured"
    )
    white_cells_for_negative: int = Field(
        2000, ge=200, description="To examine for a negative. Unverified: 100 fields of 20"
    )
    crowded_parasites_per_white_cell: float = Field(
        5, gt=0, description="From here, count on a thin film. Unverified: 100 a field of 20"
    )


class ThinRules(MalariaRules):
    red_cells_for_negative: int = Field(
        300_000, ge=5000, description="To examine for a negative on a thin film alone"
    )
    red_cells_for_density: int = Field(5000, ge=500, description="To examine for a parasitaemia")


class ThinMeasurements(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    # The limits catch a count typed in millions, or per litre.
    red_cells_per_ul: float | None = Field(
        None, ge=200_000, le=12_000_000, description="The patient's red cells per µL"
    )


class ThickMeasurements(ThinMeasurements):
    white_cells_per_ul: float | None = Field(
        None, ge=100, le=1_000_000, description="The patient's white cells per µL"
    )
    white_cells: int | None = Field(
        None,
        ge=0,
        le=100_000,
        description="White cells counted by eye in the fields that count",
        json_schema_extra={"of_fields": True},
    )


def thick_film(tally: Tally, rules: ThickRules) -> Film:
    white_cells = tally.measured.get("white_cells")
    if white_cells is None and WHITE_CELL in tally.model_classes:
        white_cells = tally.unreviewed.get(WHITE_CELL, 0) + tally.confirmed.get(WHITE_CELL, 0)
    return Film(
        # A label keeps its class when a slide's assay is corrected, and is a parasite on either.
        parasite_classes=(PARASITE, INFECTED, *STAGES),
        cell_name=Message("white_cells", "White cells"),
        cells=None if white_cells is None else round(white_cells),
        cells_per_ul=tally.measured.get("white_cells_per_ul") or rules.white_cells_per_ul,
        cells_for_negative=rules.white_cells_for_negative,
    )


def thick_result(tally: Tally, rules: ThickRules) -> SlideResult:
    film = thick_film(tally, rules)
    reading = Reading(tally, film, rules)
    parasites, lines, notes = reading.parasites(), [], []
    count = parasites.count.value if parasites else 0
    if parasites and film.cells:
        density = parasites.count / Estimate.of_count(film.cells) * film.cells_per_ul
        values = {"count": count, "per_ul": film.cells_per_ul, "cells": film.cells}
        if tally.measured.get("white_cells_per_ul"):
            text = "{count:,.1f} × {per_ul:,.0f} measured white cells per µL ÷ {cells:,} counted"
            basis = Message("by_measured_white_cells", text, values)
        else:
            text = "{count:,.1f} × {per_ul:,.0f} assumed white cells per µL ÷ {cells:,} counted"
            basis = Message("by_assumed_white_cells", text, values)
        name = _PER_UL_FLOOR if parasites.candidates else _PER_UL
        classes = (*film.asexual_classes, WHITE_CELL)
        lines.append(ResultLine(name, density.value, "/uL", density.interval, basis, classes))
        if count >= rules.crowded_parasites_per_white_cell * film.cells:
            notes.append(Message("use_thin_film", "At this density, count on a thin film too."))
    red_cells_per_ul = tally.measured.get("red_cells_per_ul") or USUAL_RED_CELLS_PER_UL
    # With no white cells counted, the queue takes the slide for the usual 200.
    volume_ul = film.volume_ul or 200 / film.cells_per_ul
    return reading.result(
        lines,
        cells_for_density=200 if count >= 100 else 500,
        percent_per_parasite=100 / volume_ul / red_cells_per_ul,
        notes=tuple(notes),
        asks=("white_cells",) if film.cells is None else (),
    )


def thin_film(tally: Tally, rules: ThinRules) -> Film:
    return Film(
        parasite_classes=(INFECTED, *STAGES, PARASITE),
        cell_name=Message("red_cells", "Red cells"),
        cells=round(tally.examined.get("cells", 0)),
        # False findings go with the number of cells, whatever the patient's own count is.
        cells_per_ul=USUAL_RED_CELLS_PER_UL,
        cells_for_negative=rules.red_cells_for_negative,
    )


def thin_result(tally: Tally, rules: ThinRules) -> SlideResult:
    film = thin_film(tally, rules)
    reading = Reading(tally, film, rules)
    parasites, lines = reading.parasites(), []
    if parasites and film.cells:
        count, classes = min(parasites.count.value, film.cells), film.asexual_classes
        share = (parasites.count * (1 / film.cells)).capped(1)
        if not (reading.unreviewed and tally.calibration):
            most = min(count + parasites.candidates, film.cells)
            low, high = (share_interval(round(each), film.cells) for each in (count, most))
            share = Estimate(share.value, low[0], high[1])
        percent = share * 100
        text = "100 × {count:,.1f} infected ÷ {cells:,} red cells"
        basis = Message("by_red_cells", text, {"count": count, "cells": film.cells})
        name = _PERCENT_FLOOR if parasites.candidates else _PERCENT
        lines.append(ResultLine(name, percent.value, "%", percent.interval, basis, classes))

        measured = tally.measured.get("red_cells_per_ul")
        values = {"percent": percent.value, "per_ul": measured or USUAL_RED_CELLS_PER_UL}
        if measured:
            text = "{percent:.2f}% of {per_ul:,.0f} measured red cells per µL"
            basis = Message("by_measured_red_cells", text, values)
        else:
            text = "{percent:.2f}% of {per_ul:,.0f} assumed red cells per µL"
            basis = Message("by_assumed_red_cells", text, values)
        density = share * values["per_ul"]
        name = _PER_UL_FLOOR if parasites.candidates else _PER_UL
        lines.append(ResultLine(name, density.value, "/uL", density.interval, basis, classes))
    return reading.result(
        lines,
        cells_for_density=rules.red_cells_for_density,
        percent_per_parasite=100 / (film.cells or rules.red_cells_for_density),
    )
