"""The `spectral` assay: infected red cells in an unstained film, from many bands."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from scipy.cluster.hierarchy import leaves_list

from hemolux.assays.exploration import Exploration, Figures
from hemolux.assays.interface import (
    Analysis,
    Evaluation,
    Fault,
    SimulationSettings,
    TrainingSettings,
)
from hemolux.assays.labelling import is_cut_out
from hemolux.assays.malaria.calling import MalariaAssay, with_moved_scores
from hemolux.assays.malaria.outset import Outset
from hemolux.assays.malaria.thin_classifier import UNINFECTED
from hemolux.assays.malaria.thin_scores import CLASSES
from hemolux.assays.spectral.classifier import SpectralClassifier, boxes_of
from hemolux.assays.spectral.clustering import cell_spectra, cluster, true_colour
from hemolux.assays.spectral.field import MIN_SCALE, WORKING_PIXEL_UM, normalised, read_signals
from hemolux.assays.spectral.frames import ADVICE, FrameError, bands_of
from hemolux.assays.spectral.scores import evaluation_of, judge_cells
from hemolux.assays.spectral.settings import SpectralSettings, SpectralSimulation
from hemolux.clinical.films import ThinMeasurements, thin_film
from hemolux.clinical.malaria import Reading
from hemolux.clinical.result import SlideResult, Tally
from hemolux.clinical.unstained import UnstainedRules, unstained_result
from hemolux.errors import InputError, UnsuitableError
from hemolux.fields import LabelledField
from hemolux.formats.model_file import Model
from hemolux.optics.bands import MODES, PAPER_BANDS
from hemolux.optics.capture import Capture, Light, Optics
from hemolux.optics.plan import CapturePlan
from hemolux.progress import OnProgress, ignore_progress

SIZE_PX = 320
INFECTED_SHARE = 0.15
WHOLE_FIELDS = Fault("size", "Bands are normalised on cell-free pixels, so give whole fields.")


class SpectralAssay(MalariaAssay):
    """As on a thin film, every cell is a finding. Clusters never enter a result."""

    name = "spectral"
    title = "Malaria, unstained multispectral"
    classes = CLASSES
    healthy_classes = (UNINFECTED,)
    explores = True
    settings = SpectralSettings
    simulation_settings = SpectralSimulation
    rules = UnstainedRules
    measurements = ThinMeasurements
    starter_path = Path(__file__).parent / "models" / "spectral.hemolux"

    def capture_plan(self, model: Model | None) -> CapturePlan:
        if model is None:
            return CapturePlan(light="each_led", bands=PAPER_BANDS)
        bands, pattern = SpectralClassifier.of(model).parameters.bands, model.manifest.pattern
        return CapturePlan(light="pattern" if pattern else "each_led", pattern=pattern, bands=bands)

    def simulate(
        self, out: Path, settings: SimulationSettings, *, on_progress: OnProgress = ignore_progress
    ) -> None:
        from hemolux.simulate.multispectral import (
            MultispectralMicroscope,
            write_multispectral_folder,
        )

        chosen = SpectralSimulation(**settings.model_dump())
        bands = tuple(
            Light(mode=mode, wavelength_nm=wavelength_nm)
            for mode in dict.fromkeys(chosen.modes)
            for wavelength_nm in sorted(set(chosen.wavelengths_nm))
        )
        side_px, share = chosen.size_px or SIZE_PX, chosen.infected_share
        write_multispectral_folder(
            MultispectralMicroscope((side_px, side_px), bands, seed=chosen.microscope_seed),
            out,
            seed=chosen.seed,
            slides=chosen.slides,
            fields_per_slide=chosen.fields_per_slide,
            infected_share=INFECTED_SHARE if share is None else share,
            on_progress=on_progress,
        )

    def analyse(
        self,
        model: Model,
        capture: Capture,
        *,
        min_score: float | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Analysis:
        classifier = SpectralClassifier.of(model)
        try:
            field = classifier.field(capture, on_progress=on_progress)
            quality = classifier.check(field)
        except FrameError as error:
            faults = Fault(error.code, error.frame), Fault(error.code, error.advice)
            return Analysis(faults=faults, quality=error.quality)
        except UnsuitableError as error:
            return Analysis.unsuitable(error)
        cells = [
            cell
            if cell.score >= 0.5
            else replace(cell, class_name=UNINFECTED, score=1 - cell.score)
            for cell in classifier.candidates(field)
        ]
        kept = tuple(cell for cell in cells if cell.score >= (min_score or 0))
        return Analysis(kept, {"cells": len(cells)}, quality=quality)

    def analyse_cell(self, model: Model, capture: Capture) -> Analysis:
        return Analysis(faults=(WHOLE_FIELDS,))

    def explore(
        self, capture: Capture, *, on_progress: OnProgress = ignore_progress
    ) -> Exploration:
        bands = sorted(
            bands_of(capture),
            key=lambda band: (MODES.index(band.light.mode), band.light.wavelength_nm or 0),
        )
        field = normalised(*read_signals(capture, bands, on_progress))
        spectra = cell_spectra(field)
        found = cluster(spectra)
        figures = Figures(
            width=field.planes.shape[2] * field.scale,
            height=field.planes.shape[1] * field.scale,
            modes=[light.mode for light in field.lights],
            wavelengths_nm=[light.wavelength_nm for light in field.lights],
            boxes=boxes_of(field).round(1).tolist(),
            spectra=spectra.round(4).tolist(),
            singular_values=found.singular_values.tolist(),
            noise_floor=found.noise_floor.tolist(),
            base_spectra=found.base_spectra.round(4).tolist(),
            merges=found.tree[:, :2].astype(int).tolist(),
            merge_distances=found.tree[:, 2].round(5).tolist(),
            leaves=leaves_list(found.tree).tolist(),
            clusters=found.clusters.tolist(),
        )
        modes = dict.fromkeys(light.mode for light in field.lights)
        return Exploration(figures, {mode: true_colour(field, mode) for mode in modes})

    def summarise(self, tally: Tally, rules: Mapping[str, Any] | None = None) -> SlideResult:
        return unstained_result(tally, UnstainedRules(**rules or {}))

    def misfit(self, model: Model, optics: Optics) -> str:
        is_coarse = (optics.pixel_size_um or 0) * MIN_SCALE > WORKING_PIXEL_UM
        return ADVICE["scale"] if is_coarse else ""

    def _fit(
        self,
        fields: Sequence[LabelledField],
        settings: TrainingSettings,
        outset: Outset,
        on_progress: OnProgress,
    ) -> tuple[Model, Evaluation]:
        from hemolux.assays.spectral.training import train_spectral

        _require_whole(fields)
        return train_spectral(
            fields, SpectralSettings(**settings.model_dump()), outset, on_progress
        )

    def _judge(
        self, model: Model, fields: Sequence[LabelledField], on_progress: OnProgress
    ) -> Evaluation:
        _require_whole(fields)
        classifier = SpectralClassifier.of(model)
        return evaluation_of(judge_cells(classifier, fields, on_progress, "Evaluating"))

    def _with_threshold(self, model: Model, threshold: float) -> Model:
        return with_moved_scores(model, threshold)

    def _read(self, tally: Tally) -> Reading:
        return Reading(tally, thin_film(tally, UnstainedRules()), UnstainedRules())


def _require_whole(fields: Sequence[LabelledField]) -> None:
    if cut_out := next(filter(is_cut_out, fields), None):
        raise InputError(f"{cut_out.name}: a label has no x and y. {WHOLE_FIELDS.message}")
