from playwright.sync_api import expect

from tests.journeys.slide_page import SlidePage, cut_upload, upload_slide


def test_an_upload_whose_device_is_lost_is_stopped_and_adding_its_files_doubles_nothing(
    clinic, large_files
):
    page = clinic.page
    files = {path.name: path.read_bytes() for path in large_files}
    begun = clinic.api.add_slide(clinic.site)
    clinic.api.send_files(clinic.api.declare(begun, files), {"1.bmp": files["1.bmp"]})
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"/slides/{begun['id']}")
    slide = SlidePage(page)
    expect(slide.header).to_contain_text("still to arrive")
    slide.header.get_by_role("button", name="Stop").click()
    slide.expect_state("Incomplete")

    slide.choose_more_files(large_files)
    expect(page.get_by_label("Skip 1 file that this slide already has")).to_be_checked()
    page.get_by_role("button", name="Upload and analyse").click()
    expect(slide.fields).to_have_count(5)
    expect(slide.fields.filter(has_text="candidates")).to_have_count(3)


def test_another_field_of_the_same_name_and_size_is_not_skipped(clinic, large_files):
    first, second, _ = large_files
    assert first.stat().st_size == second.stat().st_size
    slide = upload_slide(clinic.page, "27-0011", [first])
    slide.expect_state("Analysed")

    slide.choose_more_files([second.replace(first)])
    clinic.page.get_by_role("button", name="Upload and analyse").click()
    expect(slide.fields.filter(has_text="candidates")).to_have_count(2)


def test_an_upload_outlasts_an_expired_login(link, open_clinic, large_files):
    clinic = open_clinic(link.url)
    clinic.tab.tolerate("status of 401")
    slide = cut_upload(clinic, link, large_files)
    # Setting a password elsewhere ends the browser's login.
    clinic.api.create("auth/password/", new_password="giemsa-stain-1904")
    link.restore()
    clinic.tab.sign_in(clinic.user, "giemsa-stain-1904")
    slide.expect_state("Analysed")
    expect(slide.fields).to_have_count(3)
