"""Simulated captures, reconstructed from the viewer by a real worker."""

import re

import numpy as np
import tifffile
from playwright.sync_api import expect
from skimage.registration import phase_cross_correlation

from tests.journeys.slide_page import upload_slide
from tests.support.axe import expect_accessible
from tests.support.planted_optics import (
    FINE,
    hologram_files,
    led_stack_files,
    likeness,
    write_folder,
)
from tests.support.waiting import wait_for


def open_upload(clinic, folder, files):
    slide = upload_slide(clinic.page, "27-0040", [write_folder(folder, files)])
    return slide, slide.panel.get_by_role("region", name="Reconstruction")


def settled(slide, unlike=None):
    """The middle of the viewer, once it stands still and shows something new."""
    shots = [None]

    def is_still():
        screen = slide.screen()[..., 1].astype(float)
        row, column = np.array(screen.shape) // 2
        shots.append(screen[row - 150 : row + 150, column - 150 : column + 150])
        is_new = unlike is None or np.mean(shots[-1] != unlike) > 0.8
        return is_new and shots[-1].std() > 5 and np.array_equal(shots[-1], shots[-2])

    wait_for(is_still)
    return shots[-1]


def sharpness(picture):
    return np.percentile(np.hypot(*np.gradient(picture)), 99) / picture.std()


def test_a_region_of_a_stack_is_reconstructed_in_place_and_refocused(clinic, tmp_path):
    files, planted = led_stack_files(192, 256)
    files["labels.csv"] = b"file,class,x,y\nstack.tif,parasite,30,30"
    slide, panel = open_upload(clinic, tmp_path / "stack", files)
    page, whole = clinic.page, settled(slide)
    page.get_by_role("button", name="Zoom in").click()
    raw = settled(slide, unlike=whole)

    panel.get_by_role("button", name="Reconstruct this view").click()
    expect(panel).to_contain_text("Residual")
    sharp = settled(slide, unlike=raw)
    shift, _, _ = phase_cross_correlation(
        raw - raw.mean(), sharp - sharp.mean(), normalization=None
    )
    assert np.abs(shift).max() <= 1, "it is not aligned with the raw field"
    assert sharpness(sharp) > 1.2 * sharpness(raw)
    expect_accessible(page)

    panel.get_by_label("Refocus").fill("60")
    expect(panel).to_contain_text("+60 µm")
    blurred = settled(slide, unlike=sharp)
    assert np.corrcoef(blurred.ravel(), sharp.ravel())[0, 1] < 0.8
    panel.get_by_role("radio", name="Phase").check()
    expect(panel).to_contain_text("rad")
    phase = settled(slide, unlike=blurred)
    panel.get_by_role("combobox").select_option(label="None: the raw field")
    assert np.abs(settled(slide, unlike=phase) - raw).mean() < 1

    (row,) = clinic.api.rows("reconstructions/")
    x, y, width, height = (FINE * row["region"][name] for name in ("x", "y", "width", "height"))
    assert 0 < width * height < planted.size / 1.5
    panel.get_by_role("combobox").select_option(row["id"])
    with page.expect_download() as download:
        panel.get_by_role("link", name="OME-TIFF").click()
    amplitude, _ = tifffile.imread(download.value.path())
    assert likeness(amplitude, planted[y : y + height, x : x + width]) > 0.95

    # A cell outside that region gets a reconstruction of its own.
    (label,) = clinic.api.rows("labels/", field=row["field"])
    page.goto(f"/slides/{slide.id}/annotate?field={row['field']}&label={label['id']}")
    cell = page.get_by_role("figure").filter(has_text="Reconstruction")
    cell.get_by_role("button", name="Reconstruct").click()
    cell.get_by_label("Refocus").fill("-20")
    picture = cell.get_by_role("img", name="Reconstruction")
    expect(picture).to_have_attribute("src", re.compile("refocus_um=-20"))
    wait_for(lambda: picture.evaluate("image => image.complete && image.naturalWidth"))


def test_a_hologram_s_wrong_distance_is_pointed_out_and_its_scale_calibrated(clinic, tmp_path):
    slide, panel = open_upload(clinic, tmp_path / "hologram", hologram_files()[0])
    page, dialog = clinic.page, clinic.page.get_by_role("dialog")
    panel.get_by_role("button", name="Reconstruct with other settings").click()
    dialog.get_by_label("Area").select_option(label="The whole field")
    dialog.get_by_label("Distance to the sensor").fill("300")
    expect_accessible(page)
    dialog.get_by_role("button", name="Reconstruct", exact=True).click()
    expect(panel).to_contain_text(re.compile(r"stated as 300, but the fringes focus at (49|50)\d"))
    panel.get_by_role("button", name="Reconstruct this view").click()
    expect(panel).to_contain_text(re.compile(r"(49|50)\d[.\d]* µm, by autofocus"))

    bar = page.get_by_role("img", name="Scale bar").locator("..")
    expect(bar).to_contain_text("as stated")
    page.get_by_role("button", name="Calibrate the scale").click()
    tape = dialog.get_by_role("img", name="Picture to measure on")
    side = tape.bounding_box()["width"]
    for share in (0.25, 0.75):  # Half of the field's 600 pixels.
        tape.click(position={"x": share * side, "y": side / 2})
    dialog.get_by_label("Known length").fill("300")
    expect(dialog).to_contain_text(re.compile("differs from the stated size by -1[01]%"))
    expect_accessible(page)
    dialog.get_by_role("button", name="Calibrate", exact=True).click()
    expect(bar).to_contain_text("calibrated")
    expect(slide.panel).to_contain_text(f"calibrated by {clinic.user['username']}")
