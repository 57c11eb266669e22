"""An expert labels in Chromium, and no click is lost, overwritten or shown to a blind reader."""

import re
from contextlib import closing

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.journeys.annotation_page import Annotation
from tests.journeys.slide_page import SlidePage, is_cyan
from tests.support.axe import expect_accessible
from tests.support.blind import assert_blind, start_blind_reading
from tests.support.browser import Tab
from tests.support.drawn_smears import draw_smear
from tests.support.labelling import new_label, save, verdict_on
from tests.support.service import encoded, tiff
from tests.support.waiting import wait_for

PASSWORD = "a long enough password"
DROPPED = r"net::ERR_|WebSocket connection| 401 "


@pytest.fixture
def expert(open_clinic):
    return open_clinic(role="expert", reduced_motion="reduce")


def smear_slide(clinic, **more_files):
    """An analysed slide, and its findings, best first."""
    files = {"smear.png": encoded(draw_smear(1, height=640, width=820)[0]), **more_files}
    slide = clinic.api.finished(clinic.api.upload(clinic.site, files))
    findings = clinic.api.rows("findings/", slide=slide["id"], class_name="parasite")
    assert len(findings) >= 6
    return slide, findings


def verdicts(clinic, slide):
    return {row["id"]: row["verdict"] for row in clinic.api.rows("labels/", slide=slide["id"])}


def test_labels_outlast_a_dropped_link_a_reload_and_an_expired_login(expert):
    slide, findings = smear_slide(expert)
    expert.api.create("auth/password/", new_password=PASSWORD)
    page, context = expert.page, expert.page.context
    expert.tab.tolerate(DROPPED)
    context.clear_cookies()
    page.goto("/slides")
    expert.tab.sign_in(expert.user, PASSWORD)
    expect(page.get_by_role("heading", name="Slides")).to_be_visible()

    labelling = Annotation(page, slide).open_field()
    labelling.press("j", "y")
    wait_for(lambda: verdicts(expert, slide))
    labelling.expect_saved()

    context.set_offline(True)
    labelling.press("x", "u", "o", "Control+z", "Control+Shift+z", "Escape", "0")
    wait_for(lambda: "100 px" in page.get_by_role("main").inner_text())
    labelling.press("i", "e")
    expect(labelling.verdict).to_have_text("Parasite, falciparum")
    labelling.expect_unsent(7)

    page.evaluate("navigator.serviceWorker.ready.then(() => true)")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")
    labelling.expect_unsent(7)

    # The link returns for the slide, while labels still cannot be sent.
    context.route("**/api/v1/labels/", lambda route: route.abort())
    context.set_offline(False)
    listed = page.get_by_role("list", name="Findings").get_by_role("listitem")
    expect(listed.nth(1)).to_contain_text("Not parasite")
    expect(listed.nth(3)).to_contain_text("Artefact")

    context.clear_cookies(name="hemolux_login")
    context.unroute("**/api/v1/labels/")
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    assert len(verdicts(expert, slide)) == 1
    expert.tab.sign_in(expert.user, PASSWORD)
    labelling.wait_for_field()
    labelling.expect_saved()

    saved = verdicts(expert, slide)
    expected = ["confirmed", "rejected", "unsure", "artefact"]
    assert [saved.pop(finding["id"]) for finding in findings[:4]] == expected
    [added] = expert.api.rows("labels/", id=next(iter(saved)))
    assert (added["species"], added["author"]) == ("falciparum", expert.user["username"])
    assert (added["x"], added["y"]) == pytest.approx((410, 320), abs=2)
    history = expert.api.rows("labels/", id=findings[3]["id"], history=True)
    assert [version["deleted"] for version in history] == [False, True, False]


def test_a_label_waits_for_its_author_when_another_signs_in_from_a_second_tab(expert, server):
    slide, findings = smear_slide(expert)
    colleague = server.add_user(f"next-{expert.user['username']}", expert.site, "expert")
    expert.tab.tolerate(DROPPED)
    gallery = Annotation(expert.page, slide).open_gallery()

    def sign_in_elsewhere(user):
        """As another tab would: the cookie changes, and this tab is not told."""
        secret = server.sign_in_link(user).rpartition("#token=")[2]
        csrf = {each["name"]: each["value"] for each in expert.page.context.cookies()}["csrftoken"]
        options = {"data": {"token": secret}, "headers": {"X-CSRFToken": csrf}}
        assert expert.page.request.post("/api/v1/auth/link/", **options).ok

    sign_in_elsewhere(colleague)
    gallery.press("y")
    expect(expert.page.get_by_role("link", name="Account")).to_contain_text(colleague["username"])
    assert not verdicts(expert, slide)

    sign_in_elsewhere(expert.user)
    expert.page.reload()
    [label] = wait_for(lambda: expert.api.rows("labels/", slide=slide["id"]))
    assert (label["id"], label["author"]) == (findings[0]["id"], expert.user["username"])


def test_a_second_tab_shows_and_sends_what_a_closed_one_left(expert):
    slide, findings = smear_slide(expert)
    expert.tab.tolerate(DROPPED)
    staying = Annotation(expert.page, slide).open_gallery()
    with expert.page.expect_popup() as opened:
        expert.page.evaluate("void open('about:blank')")
    closing_soon = Annotation(opened.value, slide).open_gallery()
    expert.page.context.route("**/api/v1/labels/", lambda route: route.abort())
    closing_soon.press("x")
    expect(staying.cells.first).to_have_attribute("data-standing", "rejected")
    opened.value.close()
    expert.page.context.unroute("**/api/v1/labels/")
    assert wait_for(lambda: verdicts(expert, slide)) == {findings[0]["id"]: "rejected"}


def test_a_refused_label_is_kept_until_it_can_be_sent(expert, server):
    slide, findings = smear_slide(expert)
    role = {"user": expert.user["id"], "site": expert.site["id"]}
    server.admin.create("roles/", **role, role="technician")
    gallery = Annotation(expert.page, slide).open_gallery()
    server.admin.delete(f"roles/{expert.user['roles'][0]['id']}/").raise_for_status()
    expert.tab.tolerate(" 403 ")
    gallery.press("y")
    expert.page.get_by_role("button", name="1 unsent").click()
    expect(expert.page.get_by_role("dialog")).to_contain_text("This needs the expert role")
    expect(gallery.cells.first).to_have_attribute("data-standing", "unreviewed")

    server.admin.create("roles/", **role, role="expert")
    expert.page.reload()
    expert.page.get_by_role("button", name="1 unsent").click()
    expert.page.get_by_role("button", name="Send now").click()
    assert wait_for(lambda: verdicts(expert, slide)) == {findings[0]["id"]: "confirmed"}


def test_two_experts_see_each_other_and_a_conflict_keeps_both_sides(expert, browser, server):
    slide, (first, second, *_) = smear_slide(expert)
    colleague = server.add_user(f"second-{expert.user['username']}", expert.site, "expert")
    with closing(Tab(browser, server.url)) as tab:
        tab.tolerate(DROPPED)
        tab.follow_link(server.sign_in_link(colleague))
        ours = Annotation(expert.page, slide).open_field(f"finding={first['id']}")
        theirs = Annotation(tab.page, slide).open_gallery()
        ours.press("y")
        expect(theirs.cells.first).to_have_attribute("data-standing", "accepted")

        tab.page.context.route("**/api/v1/labels/", lambda route: route.abort())
        theirs.press("j", "x", "k")
        theirs.expect_unsent(1)
        ours.press("y", "k")
        wait_for(lambda: second["id"] in verdicts(expert, slide))
        tab.page.context.unroute("**/api/v1/labels/")

        for view in (theirs, ours):
            sides = view.page.get_by_role("list", name="Sides of the conflict")
            sides = sides.get_by_role("listitem")
            expect(sides.nth(0)).to_contain_text(f"Parasite{expert.user['username']}")
            expect(sides.nth(1)).to_contain_text(f"Not parasite{colleague['username']}")
        expect_accessible(expert.page)
        stored = expert.api.rows("labels/", id=second["id"])
        assert [(row["verdict"], row["in_conflict"]) for row in stored] == [
            ("confirmed", True),
            ("rejected", True),
        ]

        sides.nth(1).get_by_role("button", name="Keep").click()
        expect(theirs.verdict).to_have_text("Not parasite")
        theirs.cell.get_by_text("History").click()
        expect(theirs.cell.get_by_role("listitem")).to_have_count(3)


def test_a_blind_reader_gets_no_answer_from_any_endpoint_export_or_socket(expert, server):
    slide, findings = smear_slide(expert)
    colleague = server.add_user(f"first-{expert.user['username']}", expert.site, "admin")
    sighted = server.client(colleague)
    save(sighted, *map(verdict_on, findings))
    Annotation(expert.page, slide).open_gallery()

    reading = start_blind_reading(expert.api, expert.site)
    assert_blind(expert.api, sighted, server.url)

    expert.tab.tolerate(" 403 |WebSocket")
    answers = []
    expert.page.on("response", lambda response: answers.append(response))
    expert.page.reload()
    expert.page.wait_for_url(f"**/review/readings/{reading['id']}")
    expect(expert.page.get_by_role("main").get_by_role("img").first).to_be_visible()
    told = " ".join(
        answer.text()
        for answer in answers
        if "json" in answer.headers.get("content-type", "") and answer.ok
    )
    assert reading["id"] in told
    assert not [finding for finding in findings if finding["id"] in told]
    assert '"score"' not in told


def test_the_gallery_judges_in_bulk_and_opens_a_cell_in_context(expert):
    slide, findings = smear_slide(expert)
    gallery = Annotation(expert.page, slide).open_gallery()
    expect(gallery.cells).to_have_count(len(findings))
    gallery.press("y", "Space", "ArrowRight", "Space", "x")
    expect(expert.page.get_by_role("radio", name="Rejected 2")).to_be_attached()
    gallery.press("Control+a", "u")
    expect(expert.page.get_by_role("radio", name="To do 0")).to_be_attached()
    gallery.press("Control+z")
    gallery.expect_saved()
    judged = zip(findings, ["confirmed", "rejected", "rejected"], strict=False)
    assert verdicts(expert, slide) == {finding["id"]: verdict for finding, verdict in judged}

    gallery.press("Enter")
    gallery.wait_for_field()
    wait_for(SlidePage(expert.page).centre_is_boxed)
    middle = gallery.pixel_at(gallery.on_screen(0.5, 0.5))
    assert middle == pytest.approx([findings[3]["x"], findings[3]["y"]], abs=1.5)
    gallery.press("g")
    expect(gallery.cells.nth(3)).to_have_attribute("aria-current", "true")


def test_the_gallery_goes_on_past_the_servers_first_answer_and_back(expert):
    rows = [f"smear.png,parasite,{x},{y}" for x in range(500, 800, 10) for y in range(20, 240, 10)]
    slide, _ = smear_slide(expert, **{"labels.csv": "\n".join(["file,class,x,y", *rows]).encode()})
    page = expert.page
    expert.tab.tolerate(DROPPED)
    page.route("**/crop/**", lambda route: route.abort())
    gallery = Annotation(page, slide).open_gallery()
    for _ in range(10):
        page.get_by_role("button", name="Next page").click()
    expect(page.get_by_text("601 of")).to_be_visible()
    page.get_by_role("button", name="Previous page").click()
    expect(page.get_by_text("600 of")).to_be_visible()
    gallery.press("u")
    expect(page.get_by_text("601 of")).to_be_visible()


def test_boxes_are_drawn_and_reshaped_and_a_swept_field_is_completed(expert):
    slide, _ = smear_slide(expert)
    page, field = expert.page, Annotation(expert.page, slide).open_field()
    start, corner, further = (field.on_screen(share, share) for share in (0.3, 0.4, 0.5))
    field.press("f", "2", "b")
    field.drag(start, corner)
    expect(field.verdict).to_have_text("White cell")
    field.drag(corner, further)
    field.expect_saved()
    [box] = expert.api.rows("labels/", slide=slide["id"])
    (left, top), (right, bottom) = field.pixel_at(start), field.pixel_at(further)
    expected = [(left + right) / 2, (top + bottom) / 2, right - left, bottom - top]
    assert [box[name] for name in ("x", "y", "width", "height")] == pytest.approx(expected, abs=2)

    field.press("Delete", "1", "c")
    expect(page.get_by_role("dialog")).to_contain_text("that nobody has judged")
    page.get_by_role("button", name="It is fully labelled").click()
    expect(field.fields.first).to_contain_text("Complete: parasite")

    def sweep():
        field.press("w")
        return "100% searched" in field.fields.first.inner_text()

    wait_for(sweep)
    field.expect_saved()
    [marks] = expert.api.read(f"slides/{slide['id']}/marks/")
    assert (marks["complete_classes"], marks["searched_share"]) == (["parasite"], 1)
    assert len(marks["searched"]) > 1
    assert not verdicts(expert, slide)

    with page.expect_response(re.compile(r"/map/\d+/0/0/")) as tile:
        field.press("0", "h")
    assert tile.value.ok


def test_a_finger_adds_and_judges_a_label(open_clinic):
    phone = {"width": 390, "height": 844}
    expert = open_clinic(role="expert", viewport=phone, has_touch=True, is_mobile=True)
    slide, _ = smear_slide(expert)
    page, field = expert.page, Annotation(expert.page, slide).open_field()
    page.get_by_role("checkbox", name="Findings").tap()
    page.get_by_role("radio", name="Point").tap()
    field.picture.tap()
    field.cell.get_by_role("button", name="Unsure").tap()
    field.expect_saved()
    [label] = expert.api.rows("labels/", slide=slide["id"])
    assert label["verdict"] == "unsure"
    assert (label["x"], label["y"]) == pytest.approx((410, 320), abs=4)
    assert page.evaluate("document.documentElement.scrollWidth") <= phone["width"]


def test_a_crowd_of_labels_is_drawn_where_it_lies(expert):
    rows = [f"smear.png,parasite,{x},{y}" for x in range(500, 800, 10) for y in range(20, 220, 10)]
    slide, _ = smear_slide(expert, **{"labels.csv": "\n".join(["file,class,x,y", *rows]).encode()})
    field = Annotation(expert.page, slide).open_field()
    marked = wait_for(lambda: np.argwhere(is_cyan(SlidePage(expert.page).screen())).tolist())
    corners = np.array([np.min(marked, axis=0), np.max(marked, axis=0)])[:, ::-1] + 1
    first, last = (field.pixel_at((field.on_screen(0, 0) + each).tolist()) for each in corners)
    assert [*first, *last] == pytest.approx([500, 20, 790, 210], abs=9)


def test_a_stack_is_relit_and_read_in_its_raw_values(expert):
    angles = [(0, 0), (0.3, 0), (-0.3, 0), (0.7, 0)]
    frames = np.stack([np.full((200, 200), n, "u2") for n in (40_001, 30_000, 10_000, 7)])
    files = {
        "stack.tif": tiff(frames),
        "frames.csv": "\n".join(["na_x,na_y", *(f"{x},{y}" for x, y in angles)]).encode(),
        "setup.toml": b"objective_na = 0.5",
    }
    slide = expert.api.finished(expert.api.upload(expert.site, files))
    page, field = expert.page, Annotation(expert.page, slide).open_field()
    middle = field.on_screen(0.5, 0.5)
    for light, value in [("Frames", 40_001), ("Dark field", 7), ("Phase ↔", 0.5)]:
        page.get_by_role("radio", name=light).check()
        field.pixel_at(middle)
        expect(field.raw_value).to_have_text(re.compile(f": {value}$"))
    page.get_by_role("radio", name="Paint").check()
    expect(field.raw_value).to_have_text(re.compile(": 30000$"))

    page.get_by_text("Contrast", exact=True).click()
    page.get_by_role("spinbutton", name="Black").fill("29999")
    page.get_by_role("spinbutton", name="White").fill("30003")
    screen = SlidePage(page).screen
    wait_for(lambda: abs(np.median(screen()) - 64) <= 2)

    field.picture.focus()
    field.press("i")
    views = field.cell.get_by_role("figure")
    expect(views).to_contain_text(["Centre LED", "Off-axis", "Dark field", "Reconstruction"])
    expect(views.nth(2).get_by_role("img")).to_have_js_property("naturalWidth", 96)
    expect_accessible(page)


def test_labels_carry_over_from_a_closer_image(expert):
    """The closer image shows the middle of the other, at twice the size."""
    whole = draw_smear(1, height=640, width=820)[0]
    closer = whole[160:480, 205:615].repeat(2, axis=0).repeat(2, axis=1)
    slide, _ = smear_slide(expert, **{"closer.png": encoded(closer)})
    fields = {field["name"]: field for field in expert.api.rows("fields/", slide=slide["id"])}
    save(expert.api, new_label(fields["closer.png"], x=100, y=500))
    page = expert.page
    Annotation(page, slide).open_field(f"field={fields['smear.png']['id']}")
    page.get_by_role("link", name="Carry labels from another image").click()
    for across, down in [(-160, -120), (160, -100), (20, 140)]:
        for name, zoom in [("closer.png", 1), ("smear.png", 0.5)]:
            picture = page.get_by_role("application", name=name)
            box = picture.bounding_box()
            x, y = box["width"] / 2 + across * zoom, box["height"] / 2 + down * zoom
            picture.click(position={"x": x, "y": y})
    expect(page.get_by_text("The worst pair is")).to_be_visible()
    expect_accessible(page)
    page.get_by_role("button", name="Carry 1 label").click()
    expect(page.get_by_text("Parasite 1")).to_be_visible()
    [label] = expert.api.rows("labels/", field=fields["smear.png"]["id"])
    assert (label["x"], label["y"]) == pytest.approx((255, 410), abs=4)
