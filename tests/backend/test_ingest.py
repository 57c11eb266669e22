import errno
import os
import random
from pathlib import Path

import pytest

from backend.jobs.models import Job
from backend.slides import ingest
from backend.slides.models import File
from tests.support.api_client import chunks, declared, new_id
from tests.support.service import OCTETS, error_of

CHUNK = ingest.MIN_CHUNK_BYTES
CONTENT = random.Random(0).randbytes(3 * CHUNK + 17)


@pytest.fixture
def declaration(technician, site):
    slide = technician.add_slide(site)
    files = declared({"../../a.tif": CONTENT})
    return {"id": new_id(), "slide": slide["id"], "chunk_bytes": CHUNK, "files": files}


@pytest.fixture
def requests(technician, declaration):
    return list(chunks(technician.create("sessions/", **declaration)["files"][0], CONTENT, CHUNK))


def put(client, path, chunk, headers):
    return client.put(path, content=chunk, headers=headers)


def test_chunks_arrive_in_any_order_and_any_number_of_times(
    technician, declaration, requests, settings
):
    for index in (3, 0, 3):
        put(technician, *requests[index])
    resumed = technician.post("sessions/", json=declaration)
    assert resumed.status_code == 200
    assert resumed.json()["files"][0]["missing_chunks"] == [1, 2]
    for index in (2, 1, 1, 0):
        receipt = put(technician, *requests[index]).json()
    assert receipt["received_bytes"] == len(CONTENT)
    file = File.objects.get()
    assert file.path.read_bytes() == CONTENT
    assert file.path == settings.DATA_DIR / "originals" / declaration["id"] / receipt["id"]
    assert Job.objects.count() == 1


def test_damaged_misplaced_or_changed_chunks_are_refused(technician, requests):
    (path, chunk, headers), (_, other, other_headers), _, (last_path, *_) = requests
    assert error_of(put(technician, path, other, headers), 400)["code"] == "checksum_mismatch"
    assert "X-Chunk-SHA256" in error_of(put(technician, path, chunk, OCTETS), 400)["fields"]
    error_of(put(technician, path, b"", headers), 400)
    assert "17 bytes" in error_of(put(technician, last_path, chunk, headers), 400)["message"]
    error_of(put(technician, path.replace("/0/", "/4/"), chunk, headers), 400)
    assert File.objects.get().received_bytes == 0
    put(technician, path, chunk, headers)
    assert "a.tif" in error_of(put(technician, path, other, other_headers), 409)["message"]
    assert File.objects.get().path.read_bytes() == chunk


def test_a_chunk_is_acknowledged_only_once_synced(technician, declaration, requests, monkeypatch):
    def disk_full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    assert error_of(put(technician, *requests[0]), 507)["code"] == "disk_full"
    assert technician.create("sessions/", **declaration)["files"][0]["missing_chunks"][0] == 0

    synced = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    assert put(technician, *requests[0]).status_code == 200
    path = File.objects.get().path
    assert {Path.stat(each).st_ino for each in (path, path.parent)} <= synced


def test_a_repeat_must_say_the_same(technician, declaration, requests):
    renamed = [{**declaration["files"][0], "name": "b.tif"}]
    for change in ({"files": renamed}, {"optics": {"pixel_size_um": 1}}):
        error_of(technician.post("sessions/", json={**declaration, **change}), 409)


def test_bad_declarations_name_their_cause(technician, declaration):
    [file] = declaration["files"]
    for change, status, cause in [
        ({"files": [{**file, "size_bytes": 21 * 10**9}]}, 413, "20 GB"),
        ({"files": [file, {**file, "id": new_id()}]}, 400, "same name"),
        ({"files": [{**file, "size_bytes": -1}]}, 400, "files.0.size_bytes"),
        ({"files": []}, 400, "files"),
        ({"optics": {"pixel_size_um": 0}}, 400, "optics.pixel_size_um"),
        ({"optics": {"pixel_size": 1}}, 400, "optics.pixel_size"),
    ]:
        refused = technician.post("sessions/", json={**declaration, **change})
        assert cause in error_of(refused, status)["message"]
    assert technician.rows("sessions/") == []


def test_slides_are_made_once_and_never_merged(technician, site):
    slide = technician.add_slide(site, "27/0001")
    assert technician.post("slides/", json=slide).status_code == 200
    error_of(technician.post("slides/", json={**slide, "accession_number": "27/0002"}), 409)
    assert technician.add_slide(site, "27/0001")["id"] != slide["id"]
    assert len(technician.rows("slides/")) == 2
