"""The upload form and the slide page, driven and read as a user would."""

import io
import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.support.waiting import wait_for


def upload_slide(page, accession_number, paths, *, assay="thick", pixel_size="", site=None):
    """Fill in a new slide, and drop files or folders on it as a file manager does."""
    page.get_by_role("link", name="New slide").first.click()
    page.get_by_label("Accession number").fill(accession_number)
    page.get_by_label("Assay").select_option(assay)
    page.get_by_label("Pixel size").fill(pixel_size)
    if site:
        page.get_by_label("Site").select_option(label=site)
    dragged = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send(
            "Input.dispatchDragEvent", {"type": step, "x": 180, "y": 300, "data": dragged}
        )
    expect(page.get_by_role("list", name="Chosen files")).to_be_visible()
    page.get_by_role("button", name="Upload and analyse").click()
    page.wait_for_url(re.compile(r"/slides/[0-9a-f-]{36}"))
    return SlidePage(page)


def cut_upload(clinic, link, files):
    """Start an upload whose link drops once more than one file's worth has been sent."""
    clinic.tab.tolerate("net::ERR_|WebSocket connection")
    link.cut_after(1.7 * files[0].stat().st_size)
    slide = upload_slide(clinic.page, "27-0008", files)
    expect(slide.header).to_contain_text("Waiting for the link")
    expect(clinic.page.get_by_text("Reconnecting")).to_be_visible()
    return slide


class SlidePage:
    def __init__(self, page):
        self.page = page
        self.id = page.url.rpartition("/")[2]
        self.header = page.get_by_role("main").locator("header").first
        self.problems = page.get_by_role("list", name="Problems").get_by_role("listitem")
        self.fields = page.get_by_role("navigation", name="Fields").get_by_role("button")
        self.picture = page.get_by_role("application", name="Picture of")
        self.panel = page.get_by_role("complementary", name="This field")
        self.findings = page.get_by_role("list", name="Findings").get_by_role("listitem")

    def expect_state(self, state):
        expect(self.header.get_by_text(state, exact=True)).to_be_visible()

    def choose_field(self, name):
        self.fields.filter(has_text=name).click()
        expect(self.panel.get_by_role("heading")).to_contain_text(name)

    def choose_more_files(self, paths):
        self.page.get_by_role("button", name="Add fields").click()
        with self.page.expect_file_chooser() as picker:
            self.page.get_by_role("button", name="Choose files").click()
        picker.value.set_files(paths)

    def listed_findings(self):
        expect(self.findings.first).to_be_visible()
        rows = self.findings.get_by_text(re.compile(r"^x ")).all_inner_texts()
        return [tuple(map(int, re.findall(r"\d+", row))) for row in rows]

    def screen(self):
        """Less its outermost pixels, which it may share with the page around it."""
        shot = self.picture.screenshot()
        return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)[1:-1, 1:-1]

    def expect_marks(self, image, *, findings, labels):
        """The screen shows `image` upright, with a marker round each place and none over it."""
        self._switch(Findings=False, Labels=False)
        left, top, scale = wait_for(lambda: _locate(image, self.screen()))
        for layer, places, is_mark in [
            ("Findings", findings, _is_yellow),
            ("Labels", labels, is_cyan),
        ]:
            self._switch(**{"Findings": False, "Labels": False, layer: True})
            marked = wait_for(lambda is_mark=is_mark: _places_of(is_mark(self.screen())))
            marked = (np.array(marked) + 0.5 - (left, top)) / scale
            offsets = marked[:, None] - np.array(places)
            nearest = np.abs(offsets).max(axis=2).min(axis=1)
            assert nearest.max() < 30, "a marker is far from every place"
            for index, place in enumerate(places):
                if sum(np.hypot(*np.subtract(place, other)) < 75 for other in places) == 1:
                    around = offsets[np.abs(offsets[:, index]).max(axis=1) < 30, index]
                    assert np.hypot(*around.T).min() > 6, "a marker hides its object"
                    if min(*place, *np.subtract(image.size, place)) > 30:
                        assert np.abs(around.min(axis=0) + around.max(axis=0)).max() / 2 < 2.5

    def centre_is_boxed(self):
        """Whether a closed box surrounds the middle of the viewer, as a selected finding's does."""
        yellow = _is_yellow(self.screen())
        row, column = np.array(yellow.shape) // 2
        across, down = yellow[row, column - 70 : column + 70], yellow[row - 70 : row + 70, column]
        return all(line[:20].any() and line[-20:].any() for line in (across, down))

    def _switch(self, **layers):
        for layer, on in layers.items():
            self.panel.get_by_role("checkbox", name=layer).set_checked(on)


def _locate(image, screen):
    """The left, top and scale of `image` on the dark stage, or None until it is drawn bare."""
    rows, columns = np.nonzero(screen.max(axis=2) > 40)
    if not len(rows) or _is_yellow(screen).any() or is_cyan(screen).any():
        return None
    shown = screen[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    expected = np.asarray(image.resize(shown.shape[1::-1]))
    if np.corrcoef(shown[..., 1].ravel(), expected[..., 1].ravel())[0, 1] < 0.95:
        return None
    return columns.min(), rows.min(), shown.shape[1] / image.width


def _places_of(mask):
    return np.argwhere(mask)[:, ::-1].tolist()


def _is_yellow(screen):
    return (screen[..., 0] > 200) & (screen[..., 1] - screen[..., 2] > 100)


def is_cyan(screen):
    return (screen[..., 2] > 170) & (screen[..., 1] - screen[..., 0] > 100)
