from types import SimpleNamespace

import pytest
from django.utils import timezone

from backend.accounts import throttling
from backend.accounts.models import SignInLink, Token, User
from tests.support.service import anonymous, error_of, member

PASSWORD = "methanol fixes thin films"


def sign_in(username, password):
    client = anonymous()
    client.get("auth/me/")
    return client, client.post("auth/sign-in/", json={"username": username, "password": password})


def with_token(secret):
    client = anonymous()
    client.headers["Authorization"] = f"Bearer {secret}"
    return client


def test_password_sign_in_and_out(technician, site):
    assert not technician.me["has_password"]
    technician.create("auth/password/", new_password=PASSWORD)
    client, response = sign_in("Technician", PASSWORD)
    assert response.json()["sites"] == [{**site, "roles": ["technician"]}]
    client.create("auth/sign-out/")
    error_of(client.get("auth/me/"), 401)


def test_refusing_an_ended_login_leaves_the_cookie_for_the_next_one(technician):
    technician.create("auth/password/", new_password=PASSWORD)
    ended, _ = sign_in("technician", PASSWORD)
    User.objects.filter(username="technician").update(password="!")
    refused = ended.get("slides/")
    error_of(refused, 401)
    assert "hemolux_login" not in refused.headers.get("set-cookie", "")


def test_wrong_password_and_unknown_user_look_alike(technician):
    assert error_of(sign_in("technician", "x")[1], 401) == error_of(sign_in("nobody", "x")[1], 401)


def test_guessing_is_throttled_for_a_while_and_success_is_not(technician, monkeypatch):
    clock = SimpleNamespace(time=lambda: 0.0)
    monkeypatch.setattr(throttling, "time", clock)
    technician.create("auth/password/", new_password=PASSWORD)
    for _ in range(throttling.FAILURES_PER_USERNAME):
        assert sign_in("technician", PASSWORD)[1].status_code == 200
        error_of(sign_in("TECHNICIAN", "guess")[1], 401)
    refused = sign_in("technician", PASSWORD)[1]
    assert error_of(refused, 429)["code"] == "throttled"
    assert refused.headers["Retry-After"] == str(throttling.WINDOW_SECONDS)
    clock.time = lambda: throttling.WINDOW_SECONDS
    assert sign_in("technician", PASSWORD)[1].status_code == 200


@pytest.mark.parametrize("path", ["auth/sign-in/", "auth/link/", "slides/"])
def test_writes_need_the_csrf_token(technician, path):
    for client in (technician, anonymous()) if path.startswith("auth") else (technician,):
        client.event_hooks["request"] = []
        assert "CSRF" in error_of(client.post(path, json={}), 403)["message"]


def test_changing_a_password_needs_the_old_one_and_ends_other_logins(technician):
    weak = technician.post("auth/password/", json={"new_password": "password"})
    assert "new_password" in error_of(weak, 400)["fields"]
    technician.create("auth/password/", new_password=PASSWORD)
    elsewhere, _ = sign_in("technician", PASSWORD)
    change = {"new_password": PASSWORD.upper()}
    refused = technician.post("auth/password/", json=change)
    assert "current_password" in error_of(refused, 400)["fields"]
    technician.create("auth/password/", current_password=PASSWORD, **change)
    assert technician.read("auth/me/")["has_password"]
    error_of(elsewhere.get("auth/me/"), 401)


def test_link_resets_a_forgotten_password(technician, site):
    technician.create("auth/password/", new_password=PASSWORD)
    member(site, "technician").create("auth/password/", new_password=PASSWORD.upper())
    assert sign_in("technician", PASSWORD.upper())[1].status_code == 200


def test_link_works_once_and_not_when_replaced_or_expired(installation_admin, technician):
    def new_secret():
        link = installation_admin.create(f"users/{technician.me['id']}/sign-in-link/")
        return link["url"].partition("/sign-in#token=")[2]

    def spend(secret):
        client = anonymous()
        client.get("auth/me/")
        return client.post("auth/link/", json={"token": secret}).status_code

    replaced, secret = new_secret(), new_secret()
    assert secret not in str(SignInLink.objects.values().get())
    assert [spend(replaced), spend(secret), spend(secret)] == [401, 200, 401]
    expired = new_secret()
    SignInLink.objects.update(expires_at=timezone.now())
    assert spend(expired) == 401


def test_token_works_until_revoked_and_makes_no_other_credential(technician, site):
    token = technician.create("tokens/", name="nightly upload")
    script = with_token(token["secret"])
    assert script.add_slide(site)["created_by"] == "technician"
    assert token["secret"] not in str(Token.objects.values().get())
    [listed] = technician.rows("tokens/")
    assert "secret" not in listed
    assert listed["last_used_at"]
    error_of(script.post("tokens/", json={"name": "spare"}), 403)
    error_of(script.post("auth/password/", json={"new_password": PASSWORD}), 403)
    technician.delete(f"tokens/{token['id']}/")
    error_of(script.get("slides/"), 401)


def test_deactivation_stops_logins_and_tokens(technician, site):
    script = with_token(technician.create("tokens/", name="script")["secret"])
    admin = member(site, "admin")
    admin.patch(f"users/{technician.me['id']}/", json={"is_active": False})
    error_of(technician.get("slides/"), 401)
    error_of(script.get("slides/"), 401)
    error_of(admin.patch(f"users/{admin.me['id']}/", json={"is_active": False}), 409)


def test_only_an_installation_admin_makes_sites(installation_admin, outsider):
    error_of(outsider.post("sites/", json={"name": "East clinic"}), 403)
    installation_admin.create("sites/", name="East clinic")
    error_of(installation_admin.post("sites/", json={"name": "East clinic"}), 400)
    assert len(installation_admin.rows("sites/")) == 2
    assert len(outsider.rows("sites/")) == 1


def test_admin_manages_users_and_roles_of_their_site(site, technician):
    admin = member(site, "admin")
    new = {"username": "reader", "roles": [{"site": site["id"], "role": "expert"}]}
    error_of(technician.post("users/", json=new), 403)
    assert not User.objects.filter(username="reader").exists()
    admin.create("users/", **new)
    error_of(admin.post("users/", json={**new, "username": "Reader"}), 409)

    promotion = {"user": technician.me["id"], "site": site["id"], "role": "admin"}
    error_of(technician.post("roles/", json=promotion), 403)
    error_of(technician.patch(f"sites/{site['id']}/", json={"name": "Mine"}), 403)
    error_of(technician.post(f"users/{technician.me['id']}/sign-in-link/"), 403)
    admin.create("roles/", **promotion)
    assert technician.read("auth/me/")["sites"][0]["roles"] == ["admin", "technician"]
    technician.add_slide(site)
    for role in admin.read(f"users/{technician.me['id']}/")["roles"]:
        admin.delete(f"roles/{role['id']}/")
    assert technician.rows("slides/") == []


def test_admin_cannot_become_a_user_who_also_works_elsewhere(site, other_site, outsider):
    member(site, "expert")
    expert = member(other_site, "expert").me["id"]
    error_of(outsider.post(f"users/{expert}/sign-in-link/"), 403)
    error_of(outsider.patch(f"users/{expert}/", json={"is_active": False}), 403)
    assert [role["site"] for role in outsider.read(f"users/{expert}/")["roles"]] == [
        other_site["id"]
    ]
