from playwright.sync_api import expect


def test_the_list_pages_and_searches_and_back_keeps_the_search(clinic):
    for number in range(1, 31):
        clinic.api.add_slide(clinic.site, f"27-{number:04}")
    page = clinic.page
    page.reload()
    slides = page.get_by_role("table").get_by_role("link")
    expect(slides).to_have_count(25)
    page.get_by_role("button", name="Next page").click()
    expect(slides).to_have_text([f"27-{number:04}" for number in (5, 4, 3, 2, 1)])

    page.keyboard.press("/")
    page.keyboard.type("7-0017")
    expect(slides).to_have_text(["27-0017"])
    slides.click()
    expect(page.get_by_text("Nothing has been searched on this slide.")).to_be_visible()
    page.go_back()
    expect(slides).to_have_text(["27-0017"])
