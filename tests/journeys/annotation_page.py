"""The gallery and the labelling page, driven and read as an expert would."""

import re

from playwright.sync_api import expect


class Annotation:
    def __init__(self, page, slide):
        self.page = page
        self._slide = slide
        self.cells = page.get_by_role("listbox", name="Cells").get_by_role("option")
        self.cell = page.get_by_role("region", name="This cell")
        self.verdict = self.cell.get_by_role("heading")
        self.picture = page.get_by_role("application", name="Picture of")
        self.raw_value = page.get_by_role("note", name="Raw value")
        self.fields = page.get_by_role("navigation", name="Fields").get_by_role("button")

    def open_gallery(self, query=""):
        self.page.goto(f"/slides/{self._slide['id']}/gallery?{query}")
        expect(self.cell.get_by_role("group", name="Class")).not_to_be_empty()
        return self

    def open_field(self, query=""):
        self.page.goto(f"/slides/{self._slide['id']}/annotate?{query}")
        self.wait_for_field()
        return self

    def wait_for_field(self):
        expect(self.page.get_by_role("group", name="Fully labelled for")).to_contain_text("White")
        expect(self.picture).to_have_attribute("aria-busy", "false")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def expect_saved(self):
        expect(self.page.get_by_text("All saved")).to_be_visible()

    def expect_unsent(self, count):
        expect(self.page.get_by_role("button", name=f"{count} unsent")).to_be_visible()

    def on_screen(self, across, down):
        """The page's point at these shares of the picture's pane."""
        box = self.picture.bounding_box()
        return round(box["x"] + across * box["width"]), round(box["y"] + down * box["height"])

    def pixel_at(self, point):
        """The field's pixel under a point of the page, as the page itself reports it."""
        self.page.mouse.move(0, 0)
        self.page.mouse.move(*point)
        self.page.evaluate("new Promise(requestAnimationFrame)")
        return [int(each) for each in re.findall(r"[xy] (\d+)", self.raw_value.inner_text())]

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()
