"""Fourier ptychography on real stacks: speed beside fpm-rs, fit, resolution, seams and memory."""

import json
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from scipy import ndimage

from benchmarks.measure import Cost, at_least, at_most, in_new_process, public_data, timed
from benchmarks.peers import peer_python, run_peer
from benchmarks.pictures import ELFPIE_8_6, RAYLEIGH_DIP, bar_dip, lone_red_cells, seam_height
from hemolux.formats.folder import read_folder
from hemolux.optics.capture import Capture
from hemolux.reconstruct.fpm import FpmSettings, reconstruct_fpm
from hemolux.reconstruct.fpm.field import USUAL_TILE_PX
from hemolux.reconstruct.fpm.tiles import Tiling
from hemolux.reconstruct.result import Reconstruction, Region

RESIDUAL = 0.09
# The peer is told the defocus that the data's authors state.
GREEN_DEFOCUS_UM = 10
# The fastest to that residual of a dozen settings tried.
TUNED_EPRY = {"object_step": 0.3, "pupil_step": 1, "recover_frame_gains": True, "gain_step": 1}
SMALL_FIELD = Region(520, 380, 400, 300)


def run() -> None:
    _blood()
    _beside_peer()
    _whole_field()


def _opened(name: str) -> Capture:
    return read_folder(public_data(name)).fields[0].open()


def _blood() -> None:
    for colour in ("red", "green", "blue"):
        capture = _opened(f"fpm-blood-uconn/{colour}")
        result = reconstruct_fpm(capture)
        raw = ndimage.zoom(capture.read(slice(1))[0], result.upsampling)
        cells = [lone_red_cells(one, result.pixel_size_um) for one in (result.amplitude[0], raw)]
        click.echo(
            f"Blood, {colour}: defocus found at {result.defocus_um[0]:.0f} µm; {cells[0]} lone "
            f"round cells, and {cells[1]} such blobs in the axial frame"
        )
        at_most("residual", result.residual or np.inf, RESIDUAL)


def _beside_peer() -> None:
    capture = _opened("fpm-blood-uconn/green")
    capture = replace(capture, pixels=np.ascontiguousarray(capture.read()))
    python = peer_python("fpm-rs", "fpm-rs==0.2.0b3")
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "stack.npz")
        np.savez(
            path,
            amplitudes=capture.read(),
            na_xy=np.array([(light.na_x, light.na_y) for light in capture.lights]),
            wavelength_um=(capture.optics.wavelength_nm or 0) / 1000,
            pixel_size_um=capture.optics.pixel_size_um or 0,
            objective_na=capture.optics.objective_na or 0,
            defocus_um=GREEN_DEFOCUS_UM,
        )
        epry = partial(run_peer, python, Path(__file__).with_name("peer_fpm_rs.py"), path)
        default, tuned = epry("{}", 0, 30), epry(json.dumps(TUNED_EPRY), RESIDUAL, *range(3, 15))
    for name, peer in (("its default steps", default), ("tuned", tuned)):
        click.echo(
            f"Epry, {name}, told the defocus: residual {peer['residual']:.3f} after "
            f"{peer['sweeps']} sweeps, {peer['core_s']:.3g} core-s"
        )
    usual = FpmSettings().sweeps
    runs = {sweeps: _fastest(capture, sweeps) for sweeps in (1, 2, 3, usual)}
    for sweeps, (residual, core_s) in runs.items():
        click.echo(
            f"Hemolux with its calibration, sweeps={sweeps}{' (default)' * (sweeps == usual)}: "
            f"residual {residual:.3f}, {core_s:.3g} core-s"
        )
    costs = [core_s for residual, core_s in runs.values() if residual <= tuned["residual"]]
    speed = tuned["core_s"] / min(costs, default=np.inf)
    at_least("speed to the same residual, × tuned Epry", speed, 4)


def _fastest(capture: Capture, sweeps: int) -> tuple[float, float]:
    runs = [timed(partial(reconstruct_fpm, capture, FpmSettings(sweeps=sweeps))) for _ in range(2)]
    return runs[0][0].residual or np.inf, min(cost.core_s for _, cost in runs)


def _whole_field() -> None:
    (small, _), small_mb = in_new_process(_solve_target, SMALL_FIELD)
    (result, cost), peak_mb = in_new_process(_solve_target, None)
    tiles = Tiling.of(result.region, result.region, USUAL_TILE_PX).tiles
    click.echo(f"USAF target, {len(tiles)} tiles: residual {result.residual:.3f}, {cost}")
    for note in result.notes:
        click.echo(f"  {note.message}")
    dip = bar_dip(-(result.amplitude[0] ** 2), result.region, ELFPIE_8_6)
    at_least("shallowest dip in element 8-6", dip, RAYLEIGH_DIP)
    at_most("worst seam in amplitude", seam_height(result.amplitude[0], result, tiles), 0.02)
    at_most("worst seam in phase, rad", seam_height(result.phase_rad[0], result, tiles), 0.05)
    at_least("cores in use", cost.core_s / cost.wall_s, 0.8 * min(os.cpu_count() or 1, 2))
    working_mb = [mb - one.waves.nbytes / 1e6 for mb, one in ((small_mb, small), (peak_mb, result))]
    click.echo(
        f"Peak memory besides the result: {working_mb[0]:.0f} MB for a thirteenth of the field, "
        f"{working_mb[1]:.0f} MB for all of it"
    )
    at_most("growth of that memory, ×", working_mb[1] / working_mb[0], 1.25)


def _solve_target(region: Region | None) -> tuple[Reconstruction, Cost]:
    return timed(partial(reconstruct_fpm, _opened("fpm-usaf-elfpie"), region=region))
