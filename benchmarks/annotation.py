"""How quickly the annotation pages answer, on a real server in Chromium with software rendering."""

import io
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import tifffile
import zarr
from PIL import Image

from benchmarks.measure import at_most, timed
from tests.support.browser import Tab, chromium
from tests.support.drawn_smears import draw_smear
from tests.support.server import Server

LABELS = 50_000
FIELD_SHAPE = (3036, 4024)
FRAMES = 120
TILE_PIXELS = 512
KEYS = 80
PAN_STEPS = 30
REPEATS = 5
# About as fast as anyone judges cells.
KEY_INTERVAL_S = 0.25

# Resolves once the frame after the one in which `isShown` came true has begun, so that was painted.
_PAINTED = """
const frame = () => new Promise(requestAnimationFrame);
const painted = async (isShown) => {
    do await frame(); while (!isShown());
    await frame();
    return performance.now();
};
"""
_TIME_NEXT_KEY = f"""() => {{ {_PAINTED}
    const picture = () => document.querySelector('[aria-label="This cell"] img');
    const before = picture().src;
    window.delay = new Promise((resolve) => addEventListener("keydown", async (key) => {{
        const isShown = () => picture().src !== before && picture().naturalWidth > 0;
        resolve((await painted(isShown)) - key.timeStamp);
    }}, {{ once: true, capture: true }}));
}}"""
_TIME_OPENING = f"""(tally) => {{ {_PAINTED}
    return painted(() => document.querySelector("aside")?.textContent.includes(tally)
        && document.querySelector('[role=application][aria-busy=false] .ol-layer canvas'));
}}"""
_TIME_NEXT_MOVE = f"""() => {{ {_PAINTED}
    window.delay = new Promise((resolve) => addEventListener("pointermove", async (move) => {{
        resolve((await painted(() => true)) - move.timeStamp);
    }}, {{ once: true, capture: true }}));
}}"""


def run() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, chromium() as browser:
        site = server.add_site("Benchmark")
        expert = server.add_user("expert", site, "expert")
        client = server.client(expert)
        # The service worker would keep the app's files, and openings are timed with no cache.
        window = {"width": 1600, "height": 900}
        tab = Tab(browser, server.url, viewport=window, service_workers="block")
        tab.follow_link(server.sign_in_link(expert))
        photographs, crowded, stack = (
            client.finished(client.upload(site, files, accession_number=name))["id"]
            for name, files in [("cells", _smears()), ("crowd", _crowd()), ("stack", _stack())]
        )
        _next_cell(tab.page, photographs)
        _crowded_field(tab.page, crowded)
        _relit_tile(client, stack, server.data_dir)


def _next_cell(page: Any, slide: str) -> None:
    page.goto(f"/slides/{slide}/gallery")
    page.get_by_role("button", name="Accept").wait_for()
    page.wait_for_load_state("networkidle")
    delays_ms = []
    for _ in range(KEYS):
        page.evaluate(_TIME_NEXT_KEY)
        page.keyboard.press("y")
        delays_ms.append(page.evaluate("delay"))
        time.sleep(KEY_INTERVAL_S)
    click.echo(f"From a verdict's key to the next cell: median {np.median(delays_ms):.0f} ms")
    at_most(f"slowest of {KEYS} keys, ms", max(delays_ms), 100)


def _crowded_field(page: Any, slide: str) -> None:
    devtools = page.context.new_cdp_session(page)
    openings_ms = []
    for _ in range(REPEATS):
        devtools.send("Network.clearBrowserCache")
        page.goto(f"/slides/{slide}/annotate", wait_until="commit")
        openings_ms.append(page.evaluate(_TIME_OPENING, f"Parasite {LABELS:,}"))
        page.wait_for_load_state("networkidle")
    click.echo(f"A field of {LABELS:,} labels, from the address to the picture with all of them")
    at_most(f"slowest of {REPEATS} openings with no cache, s", max(openings_ms) / 1000, 2)

    pane = page.get_by_role("application").bounding_box()
    x, y = pane["x"] + pane["width"] / 3, pane["y"] + pane["height"] / 2
    frames_ms = []
    # Each zoom has a quarter as many labels in sight, down to those that are drawn smoothly.
    for zoom in range(5):
        page.mouse.move(x, y)
        page.mouse.down()
        for step in range(1, PAN_STEPS + 1):
            page.evaluate(_TIME_NEXT_MOVE)
            page.mouse.move(x + 6 * step * (-1) ** zoom, y + 2 * step * (-1) ** zoom)
            frames_ms.append(page.evaluate("delay"))
        page.mouse.up()
        page.keyboard.press("+")
        time.sleep(1)
    click.echo(f"Panning at five zooms, from move to paint: median {np.median(frames_ms):.0f} ms")
    at_most(f"slowest of {len(frames_ms)} frames, ms", max(frames_ms), 100)


def _relit_tile(client: Any, slide: str, data_dir: Path) -> None:
    """Every pattern is new and lights every LED, so that nothing computed before is of use."""
    [field] = client.rows("fields/", slide=slide)
    stored = next(data_dir.glob(f"captures/*/{field['id']}.ome.zarr"))
    drives = np.random.default_rng(0).integers(1, 256, (4 * REPEATS, FRAMES), dtype=np.uint8)

    def served(drive: Any) -> None:
        address = f"fields/{field['id']}/tiles/0/0/0/?drive={drive.tobytes().hex()}"
        client.get(address).raise_for_status()

    def summed_by_zarr(drive: Any) -> None:
        frames = zarr.open_array(stored / "0", mode="r")[:, :TILE_PIXELS, :TILE_PIXELS]
        np.tensordot(drive.astype(np.float32), np.asarray(frames), axes=1)

    ours_ms, plain_ms = (
        1000 * float(np.median([timed(partial(way, drive))[1].wall_s for drive in drives]))
        for way in (served, summed_by_zarr)
    )
    click.echo(f"A {TILE_PIXELS} px tile of {FRAMES} simulated 16-bit frames under a new pattern")
    click.echo(f"  zarr and NumPy take {plain_ms:.0f} ms for the sum alone")
    at_most("median request, with its contrast and JPEG, ms", ours_ms, 150)


def _photograph(pixels: Any) -> bytes:
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "JPEG", quality=95)
    return encoded.getvalue()


def _smears() -> dict[str, bytes]:
    return {f"{seed}.jpg": _photograph(draw_smear(seed)[0]) for seed in range(KEYS // 5)}


def _crowd() -> dict[str, bytes]:
    height, width = FIELD_SHAPE
    smear = draw_smear(0)[0]
    padding = [(0, height - smear.shape[0]), (0, width - smear.shape[1]), (0, 0)]
    places = np.random.default_rng(0).uniform(10, (width - 10, height - 10), (LABELS, 2))
    rows = ["file,class,x,y,width,height"]
    rows += [f"field.jpg,parasite,{x:.1f},{y:.1f},16,16" for x, y in places]
    field = _photograph(np.pad(smear, padding, mode="symmetric"))
    return {"field.jpg": field, "labels.csv": "\n".join(rows).encode()}


def _stack() -> dict[str, bytes]:
    """Shot noise on a smear, which is what makes real frames slow to decompress."""
    grey = draw_smear(0, height=2 * TILE_PIXELS, width=2 * TILE_PIXELS)[0][..., 1]
    rng = np.random.default_rng(0)
    frames = np.stack([rng.poisson(40.0 * grey).astype(np.uint16) for _ in range(FRAMES)])
    angles = rng.uniform(-0.5, 0.5, (FRAMES // 3, 2))
    rows = [f"{x:.3f},{y:.3f},{nm}" for nm in (630, 530, 470) for x, y in angles]
    encoded = io.BytesIO()
    tifffile.imwrite(encoded, frames, photometric="minisblack")
    lights = "\n".join(["na_x,na_y,wavelength_nm", *rows])
    return {"stack.tif": encoded.getvalue(), "frames.csv": lights.encode()}
