import httpx
from playwright.sync_api import expect

PASSWORD = "giemsa-stain-1904"


def test_a_link_works_once_and_leads_to_a_password(server, clinic):
    page = clinic.page
    clinic.tab.tolerate("/auth/(link|sign-in)/ .* 401")
    link = server.sign_in_link(clinic.user)
    page.goto(link)
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("Repeat it").fill(PASSWORD)
    page.get_by_role("button", name="Set password").click()
    expect(page.get_by_role("heading", name="Slides", exact=True)).to_be_visible()
    page.get_by_role("link", name="Account").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()

    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("has been used")
    page.goto("/account")
    clinic.tab.sign_in(clinic.user, "not-the-password")
    expect(page.get_by_role("alert")).to_contain_text("is wrong")
    clinic.tab.sign_in(clinic.user, PASSWORD)
    expect(page.get_by_role("heading", name="API tokens")).to_be_visible()


def test_a_token_works_until_it_is_revoked(server, clinic):
    page = clinic.page
    page.get_by_role("link", name="Account").click()
    page.get_by_label("What is the token for?").fill("nightly export")
    page.get_by_role("button", name="Make a token").click()
    headers = {"Authorization": f"Bearer {page.get_by_label('New token').input_value()}"}

    def status():
        url = f"{server.url}/api/v1/slides/"
        return httpx.get(url, headers=headers, trust_env=False).status_code

    assert status() == 200
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revoke nightly export").click()
    expect(page.get_by_text("nightly export")).to_have_count(0)
    assert status() == 401
