"""`hemolux upload`, against a real server behind a link that drops."""

import threading
import uuid

import pytest
from PIL import Image

from tests.support.bad_link import BadLink
from tests.support.command import run
from tests.support.drawn_smears import draw_smear
from tests.support.server import Server
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def link(server):
    with BadLink(server.url) as link:
        yield link


@pytest.fixture
def api(server):
    name = uuid.uuid4().hex
    return server.client(server.add_user(name, server.add_site(name)))


@pytest.fixture
def upload(api, link):
    token = api.create("tokens/", name="upload")["secret"]
    options = ["--server", link.url, "--token", token, "--accession", "A-1", "--assay", "thick"]
    return lambda folder, *more: run("upload", folder, *options, *more)


def add_images(folder, *seeds):
    folder.mkdir(exist_ok=True)
    for seed in seeds:
        Image.fromarray(draw_smear(seed, height=640, width=640)[0]).save(folder / f"{seed}.bmp")
    return sum(path.stat().st_size for path in folder.iterdir())


def test_running_it_again_resumes_adds_new_images_and_repeats_nothing(
    server, api, link, upload, tmp_path
):
    total_bytes = add_images(tmp_path, 1, 2)
    link.cut_after(total_bytes * 0.7)
    cut = upload(tmp_path, "--patience", 0)
    assert (cut.exit_code, "Run the same command to resume" in cut.output) == (1, True)

    link.restore()
    add_images(tmp_path, 3)
    assert upload(tmp_path).exit_code == 0
    again = upload(tmp_path)
    [slide] = api.rows("slides/")
    assert "already has all of it" in again.output
    assert again.stdout == f"{link.url}/slides/{slide['id']}\n"
    assert api.finished(slide)["field_count"] == 3
    for session in api.rows("sessions/"):
        for file in session["files"]:
            [kept] = server.data_dir.rglob(file["id"])
            assert kept.read_bytes() == (tmp_path / file["name"]).read_bytes()


def test_it_waits_for_a_lost_link(api, link, upload, tmp_path):
    link.cut_after(add_images(tmp_path, 1) / 2)
    restoring = threading.Thread(target=lambda: wait_for(lambda: link.is_cut) and link.restore())
    restoring.start()
    sent = upload(tmp_path)
    restoring.join()
    assert (sent.exit_code, "Waiting for the link" in sent.output) == (0, True)
    assert api.finished(api.rows("slides/")[0])["state"] == "analysed"


def test_other_images_under_the_same_number_are_another_slide(api, upload, tmp_path):
    for seed in 1, 2:
        add_images(tmp_path / str(seed), seed)
        sent = upload(tmp_path / str(seed))
    assert "Another slide has the number A-1" in sent.output
    assert [slide["clash"] for slide in api.rows("slides/")] == [True, True]


def test_mistakes_are_named_and_make_no_slide(api, upload, tmp_path):
    assert "holds no images" in upload(tmp_path).output
    add_images(tmp_path, 1)
    assert "token is wrong" in upload(tmp_path, "--token", "stale").output
    assert "Yours are:" in upload(tmp_path, "--site", "Elsewhere").output
    assert "must start with https://" in upload(tmp_path, "--server", "127.0.0.1").output
    assert api.rows("slides/") == []
