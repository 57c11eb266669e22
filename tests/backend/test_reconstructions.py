import io

import numpy as np
import pytest
import tifffile
from PIL import Image

import workers.tasks.reconstruction  # noqa: F401 (importing a task registers it)
from backend.jobs.models import Job
from backend.jobs.running import Run
from tests.support.api_client import new_id
from tests.support.planted_optics import FINE, hologram_files, led_stack_files, likeness
from tests.support.service import error_of, run_jobs, tiff


def stored_fields(client, site, files):
    slide = client.upload(site, files)
    run_jobs()
    return client.rows("fields/", slide=slide["id"])


def order(client, field, method, **more):
    body = {"id": new_id(), "field": field["id"], "method": method, **more}
    return client.post("reconstructions/", json=body)


def finished(client, field, method, **more):
    response = order(client, field, method, **more)
    assert response.status_code == 201, response.text
    run_jobs()
    row = client.read(f"reconstructions/{response.json()['id']}/")
    assert row["job"]["state"] == "succeeded", row["job"]["reason"]
    return row, f"reconstructions/{row['id']}/"


def picture(client, path, **query):
    response = client.get(path, params=query)
    assert response.status_code == 200, response.text
    return np.asarray(Image.open(io.BytesIO(response.content))).astype(float)


def test_a_hologram_is_tiled_refocused_downloaded_and_deleted(technician, site, outsider, settings):
    files, planted = hologram_files()
    (field,) = stored_fields(technician, site, files)
    offer = technician.read(f"fields/{field['id']}/methods/")
    assert [each["method"] for each in offer["methods"] if not each["problem"]] == ["hologram"]
    row, path = finished(technician, field, "hologram", options={"distance_um": 460})
    assert (row["job"]["queue"], row["result"]["levels"]) == ("training", 2)
    assert row["result"]["notes"][0]["code"] == "distance_disagrees"

    def whole(**query):
        tiles = [picture(technician, f"{path}tiles/0/{column}/0/", **query) for column in (0, 1)]
        return np.hstack(tiles)[:300, :600]

    sharp = whole(refocus_um=40)
    assert likeness(sharp, planted) > likeness(whole(), planted) + 0.05
    seam = np.s_[:, 508:516]
    assert likeness(sharp[seam], planted[seam]) > 0.9
    overview = picture(technician, f"{path}tiles/1/0/0/", refocus_um=40)[:150, :300]
    assert likeness(overview, planted) > 0.9
    crop = picture(technician, f"{path}crop/", x=590, y=100, size=60, refocus_um=40)
    assert likeness(crop[:, :40], planted[70:130, 560:]) > 0.85
    assert crop[:, 42:].max() < 10
    assert tifffile.imread(io.BytesIO(technician.get(f"{path}file/").content)).shape == (
        2,
        300,
        600,
    )

    for beyond in ("tiles/0/2/0/", "tiles/2/0/0/", "crop/?x=900&y=0&size=9"):
        error_of(technician.get(path + beyond), 404)
    for query in ("shown=colour", "refocus_um=1e9", "refocus_um=nan"):
        error_of(technician.get(f"{path}tiles/0/0/0/?{query}"), 400)
    for part in ("", "tiles/0/0/0/", "crop/?x=9&y=9&size=9", "file/"):
        error_of(outsider.get(path + part), 404)
    error_of(outsider.delete(path), 404)
    error_of(order(outsider, field, "hologram"), 404)
    assert outsider.rows("reconstructions/") == []

    assert technician.delete(path).status_code == 204
    assert not any((settings.DATA_DIR / "reconstructions").iterdir())


def test_three_stacks_give_a_region_in_colour(technician, site):
    files = {}
    for wavelength_nm in (470, 520, 630):
        stack, planted = led_stack_files(64, 96, wavelength_nm, f"{wavelength_nm}/")
        files |= stack
    field = stored_fields(technician, site, files)[0]
    assert technician.read(f"fields/{field['id']}/methods/")["can_join_colours"]
    region = {"x": 30, "y": 0, "width": 64, "height": 64}
    _, path = finished(technician, field, "fpm", region=region, joins_colours=True)
    crop = picture(technician, f"{path}crop/", x=60, y=30, size=40, shown="colour")
    expected = planted[10 * FINE : 50 * FINE, 40 * FINE : 80 * FINE]
    assert min(likeness(crop[..., colour], expected) for colour in range(3)) > 0.85

    _, path = finished(technician, field, "dpc")
    assert picture(technician, f"{path}tiles/0/0/0/", shown="phase", refocus_um=5).std() > 0


def test_backgrounds_uploaded_beside_a_hologram_are_taken_out(technician, site):
    files, planted = hologram_files(128, 128)
    rng = np.random.default_rng(0)
    dirt, dark = rng.uniform(0.3, 1, (128, 128)), rng.uniform(0, 3000, (128, 128))
    dirty = tifffile.imread(io.BytesIO(files["hologram.tif"])) * dirt + dark
    images = {"hologram": dirty, "BG_1": 5000 * dirt + dark, "dark": dark, "other/hologram": dirty}
    files |= {f"{name}.tif": tiff(pixels.astype(np.uint16)) for name, pixels in images.items()}
    fields = {field["name"]: field for field in stored_fields(technician, site, files)}

    def likeness_of(name):
        _, path = finished(technician, fields[name], "hologram", options={"distance_um": 500})
        return likeness(picture(technician, f"{path}tiles/0/0/0/")[:128, :128], planted)

    assert likeness_of("hologram.tif") > 0.9
    assert likeness_of("other/hologram.tif") < 0.7


def test_a_whole_field_is_cancelled_and_tried_again(technician, site, monkeypatch):
    files, planted = led_stack_files(64, 224)
    (field,) = stored_fields(technician, site, files)
    row = order(technician, field, "fpm").json()
    job, report = f"jobs/{row['job']['id']}/", Run.report

    def cancel_among_the_tiles(run, progress):
        if progress.stage == "Solving tiles":
            technician.post(f"{job}cancel/")
        report(run, progress)

    with monkeypatch.context() as patched:
        patched.setattr(Run, "report", cancel_among_the_tiles)
        run_jobs()
    assert technician.read(job)["state"] == "cancelled"
    technician.post(f"{job}retry/")
    run_jobs()
    file = technician.get(f"reconstructions/{row['id']}/file/").content
    assert likeness(tifffile.imread(io.BytesIO(file))[0], planted) > 0.95


def test_what_cannot_work_is_refused_before_it_is_queued(technician, site):
    files, _ = hologram_files(64, 64)
    (field,) = stored_fields(technician, site, {"hologram.tif": files["hologram.tif"]})
    optics = {"pixel_size_um": 1.12, "wavelength_nm": 637}
    overhanging = {"x": 60, "y": 0, "width": 9, "height": 9}
    for method, more, cause in [
        ("hologram", {}, "pixel_size_um"),
        ("fpm", {"options": optics}, "frames.csv"),
        ("hologram", {"options": optics | {"iterations": -1}}, "iterations is -1"),
        ("hologram", {"options": optics | {"region": 1}}, "not a setting"),
        ("hologram", {"options": optics, "joins_colours": True}, "three stacks"),
        ("hologram", {"options": optics, "region": overhanging}, "inside"),
    ]:
        assert cause in error_of(order(technician, field, method, **more), 400)["message"]

    same = {"id": new_id(), "options": optics}
    assert [order(technician, field, "hologram", **same).status_code for _ in range(2)] == [
        201,
        200,
    ]
    assert Job.objects.filter(kind="reconstruct").count() == 1
    error_of(technician.get(f"reconstructions/{same['id']}/tiles/0/0/0/"), 404)
    error_of(technician.delete(f"reconstructions/{same['id']}/"), 409)


def test_a_scale_is_as_stated_until_a_length_is_measured(technician, site, outsider):
    files, _ = hologram_files(32, 32)
    image = files["hologram.tif"]
    files |= {"other.tif": image, "zoom/a.tif": image, "zoom/setup.toml": b"pixel_size_um = 0.5"}
    fields = stored_fields(technician, site, files) + stored_fields(technician, site, files)[:1]
    paths = [f"fields/{field['id']}/scale/" for field in fields]

    def scales():
        return [(row["pixel_size_um"], row["calibrated_by"]) for row in map(technician.read, paths)]

    stated = [(1.12, None), (1.12, None), (0.5, None), (1.12, None)]
    assert scales() == stated
    technician.create(paths[0], length_px=61, length_um=62.5)
    assert scales() == [(pytest.approx(1.0246, abs=1e-4), "technician")] * 2 + stated[2:]
    error_of(outsider.post(paths[0], json={"length_px": 20, "length_um": 1}), 404)
    error_of(technician.post(paths[0], json={"length_px": 0, "length_um": 1}), 400)
    technician.delete(paths[1])
    assert scales() == stated
