"""A platelet model at work: focus, recover the wave, and find the cells in it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict
from scipy.special import expit, logit

from hemolux.assays.interface import Analysis
from hemolux.assays.platelets.channel import find_channel
from hemolux.assays.platelets.peaks import Cells, components, peaks
from hemolux.assays.platelets.second_look import Patches, lenses_of, second_logits
from hemolux.assays.platelets.settings import PlateletSettings
from hemolux.clinical.platelets import BLOOD_UL, PLATELET, RED_CELLS, UNSCALED_MM2
from hemolux.detect.graphs import in_parallel, run_graph
from hemolux.detect.quality import fault, noting
from hemolux.errors import UnsuitableError
from hemolux.fields import Finding
from hemolux.formats.model_file import Model
from hemolux.optics.capture import Capture, Optics
from hemolux.optics.propagation import Sampling, Wave
from hemolux.progress import OnProgress, Progress, ignore_progress
from hemolux.reconstruct.hologram.settings import HologramSettings, sample_frames
from hemolux.reconstruct.hologram.solver import reconstruct_hologram
from hemolux.reconstruct.result import Reconstruction, Region

GRAPH_NAME = "detector"
SECOND_GRAPH_NAME = "second_look"
PAPER_GRAPH_NAME = "paper"
MARGIN_PX = 20
TILE_PX = 512
BOX_UM = 4.5
CANDIDATE_SCORE = 0.25
RED_CELL_SCORE = 0.35
MIN_RED_CELLS = 20
SMALLEST_SIDE_PX = 64
# What a cell must scatter to be shown nearly black. A platelet in focus scatters most of this.
DARKEST_SCATTERING = 0.7
# The share by which a pixel or a wavelength may differ from the model's.
OPTICS_LEEWAY = 0.1


class PlateletParameters(BaseModel):
    """`max_clutter` is the most that the empty wave may stray from 1 while platelets still show."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    settings: PlateletSettings
    recovery: HologramSettings
    max_red_cells_per_mm2: float
    max_clutter: float


@dataclass(frozen=True)
class PlateletDetector:
    """The paper's graph, if there is one, finds the platelets, and ours only the red cells."""

    parameters: PlateletParameters
    graphs: Mapping[str, bytes]

    @classmethod
    def of(cls, model: Model) -> "PlateletDetector":
        second = PAPER_GRAPH_NAME if PAPER_GRAPH_NAME in model.graphs else SECOND_GRAPH_NAME
        graphs = {name: model.graph(name) for name in (GRAPH_NAME, second)}
        return cls(model.parameters(PlateletParameters), graphs)

    def misfit(self, optics: Optics) -> str:
        for name in ("pixel_size_um", "wavelength_nm"):
            theirs, own = getattr(optics, name), getattr(self.parameters.settings, name)
            if theirs and abs(theirs / own - 1) > OPTICS_LEEWAY:
                return (
                    f"{name} is {theirs:g}, and the model's is {own:g}. Train one for this sensor: "
                    "it needs no labels."
                )
        return ""

    def focused(
        self, capture: Capture, on_progress: OnProgress = ignore_progress
    ) -> Reconstruction:
        """Optics that the capture does not state are taken to be the model's."""
        if len(sample_frames(capture := replace(capture, optics=self._optics_of(capture)))) > 1:
            raise UnsuitableError(
                "light", "This is a stack. Give each hologram as a field of its own."
            )
        if min(capture.height, capture.width) < SMALLEST_SIDE_PX:
            raise UnsuitableError("size", "This is too small for a hologram. Send it uncropped.")
        return reconstruct_hologram(capture, self.parameters.recovery, on_progress=on_progress)

    def wave(self, capture: Capture, on_progress: OnProgress = ignore_progress) -> Wave:
        """In focus, and fit to count from."""
        if reason := self.misfit(self._optics_of(capture)):
            raise UnsuitableError("scale", reason)
        result = self.focused(capture, on_progress)
        if any(note.code == "saturated" for note in result.notes):
            raise fault("overexposed")
        if not result.is_focus_sure:
            raise UnsuitableError(
                "focus",
                "The hologram cannot be focused. Check the light, the dilution and the distance.",
            )
        return result.waves[0]

    def cells(self, wave: Wave, on_progress: OnProgress = ignore_progress) -> tuple[Cells, Cells]:
        """Platelets of any score, and red cells."""
        whole = Region(0, 0, wave.shape[1], wave.shape[0])
        tiles = [
            Region(x, y, min(TILE_PX, whole.width - x), min(TILE_PX, whole.height - y))
            for y in range(0, whole.height, TILE_PX)
            for x in range(0, whole.width, TILE_PX)
        ]
        found = []
        for cells in in_parallel(lambda tile: self._scan(wave, tile, whole), tiles):
            found.append(cells)
            on_progress(Progress("Finding platelets", len(found), len(tiles)))
        platelets, red_cells = (np.concatenate(kind) for kind in zip(*found, strict=True))
        return platelets, red_cells[red_cells["score"] >= RED_CELL_SCORE]

    def analyse(
        self, capture: Capture, *, min_score: float, on_progress: OnProgress = ignore_progress
    ) -> Analysis:
        return self.analyse_wave(
            self.wave(capture, on_progress), capture.optics, min_score, on_progress
        )

    def analyse_wave(
        self,
        wave: Wave,
        optics: Optics,
        min_score: float,
        on_progress: OnProgress = ignore_progress,
    ) -> Analysis:
        platelets, red_cells = self.cells(wave, on_progress)
        quality = {"clutter": round(clutter_of(wave), 4)}
        pixel_size_um, (height, width) = (
            optics.pixel_size_um or self.parameters.settings.pixel_size_um,
            wave.shape,
        )
        with noting(quality):
            if len(red_cells) < MIN_RED_CELLS:
                raise UnsuitableError(
                    "cells", "Too few red cells were found. Check that the channel is filled."
                )
            channel = find_channel(red_cells["place"], width=width, height=height)
            area_mm2 = channel.share * width * height * pixel_size_um**2 / 1e6
            red_count = int(channel.holds(red_cells["place"]).sum())
            if red_count > self.parameters.max_red_cells_per_mm2 * area_mm2:
                raise UnsuitableError(
                    "crowded", "The cells hide one another. Dilute the blood further."
                )
            if quality["clutter"] > self.parameters.max_clutter:
                raise UnsuitableError(
                    "noise",
                    "Noise would hide the platelets. Raise the light, or dilute the blood further.",
                )
        platelets = platelets[(platelets["score"] >= min_score) & channel.holds(platelets["place"])]
        box_px = round(BOX_UM / pixel_size_um, 2)
        findings = tuple(
            Finding(PLATELET, round(at.real, 2), round(at.imag, 2), box_px, box_px, score)
            for at, score in platelets[np.argsort(-platelets["score"], kind="stable")].tolist()
        )
        examined = {"area_mm2": area_mm2, RED_CELLS: red_count}
        if optics.pixel_size_um and optics.dilution and optics.channel_depth_um:
            examined[BLOOD_UL] = area_mm2 * optics.channel_depth_um / 1000 / optics.dilution
        else:
            examined[UNSCALED_MM2] = area_mm2
        return Analysis(findings, examined, quality=quality)

    def _optics_of(self, capture: Capture) -> Optics:
        own, stated = self.parameters.settings, capture.optics
        of_frames = next(filter(None, (light.wavelength_nm for light in capture.lights)), None)
        return stated.model_copy(
            update={
                "pixel_size_um": stated.pixel_size_um or own.pixel_size_um,
                "wavelength_nm": of_frames or stated.wavelength_nm or own.wavelength_nm,
                "medium_index": stated.medium_index or own.medium_index,
                "distance_um": (own.distances_um[0] / 2, own.distances_um[1] * 1.5),
            }
        )

    def _scan(self, wave: Wave, tile: Region, whole: Region) -> tuple[Cells, Cells]:
        around, own = tile.grown(MARGIN_PX, whole), self.parameters.settings
        pixels = channels_of(wave[around.rows, around.columns])

        def in_tile(cells: Cells) -> Cells:
            cells["place"] += complex(around.x, around.y)
            x, y = cells["place"].real - tile.x, cells["place"].imag - tile.y
            return cells[(x >= 0) & (x < tile.width) & (y >= 0) & (y < tile.height)]

        maps = run_graph(self.graphs[GRAPH_NAME], pixels[None])[0]
        platelets, red_cells = (in_tile(peaks(logits)) for logits in maps)
        if paper := self.graphs.get(PAPER_GRAPH_NAME):
            return in_tile(components(expit(run_graph(paper, pixels[None])[0, 0]))), red_cells
        platelets = platelets[platelets["score"] >= CANDIDATE_SCORE]
        sampling = Sampling.of(own.pixel_size_um, own.wavelength_nm, own.medium_index)
        patches = Patches.cut([pixels] * len(platelets), platelets["place"], around, whole)
        views = patches.views(lenses_of(sampling, own.channel_depth_um))
        # The two networks err on different cells, so their mean beats either.
        first = logit(platelets["score"].clip(max=1 - 1e-6))
        second = second_logits(self.graphs[SECOND_GRAPH_NAME], views)
        platelets["score"] = expit((first + second) / 2)
        return platelets, red_cells


def channels_of(wave: Wave) -> NDArray[np.float32]:
    """The real and imaginary parts of what the cells have scattered."""
    return np.stack([wave.real - 1, wave.imag])


def picture_of(wave: Wave) -> NDArray[np.uint8]:
    """Dark where light was scattered. Clear cells in focus would hardly show in the amplitude."""
    return (255 - 255 * np.tanh(np.abs(wave - 1) / DARKEST_SCATTERING)).astype(np.uint8)


def clutter_of(wave: Wave) -> float:
    """Noise and what is left of the twin image: how far neighbouring empty pixels differ."""
    step = max(len(wave) // 128, 1)
    return float(np.median(np.abs(wave[::step, 2:] - wave[::step, :-2])))
