"""Enrolment, and an agent's deliveries as the gateway takes them, with no socket between."""

import asyncio
import hashlib
import io
import uuid
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
import tifffile
from asgiref.testing import ApplicationCommunicator
from channels.layers import get_channel_layer
from django.test import Client
from django.utils import timezone

import workers.tasks.reconstruction  # noqa: F401 (importing a task registers it)
from backend.analysis.models import Analysis
from backend.gateway.agents import AgentConsumer
from backend.gateway.deployments import deploy_message, deploy_revision
from backend.gateway.drives import exports_in, import_export
from backend.gateway.receipts import Receiver
from backend.gateway.sockets import agent_group
from backend.microscopes.models import Microscope
from backend.registry.catalogue import starter_model
from backend.slides.models import Field, File, Session
from hardware_agent.analysis.task import Outcome, Reading
from hardware_agent.durable import keep
from hardware_agent.protocol import CHUNK_BYTES
from hardware_agent.protocol.deliveries import Offer, ResultNote
from hardware_agent.protocol.frames import encode_frame, frame_name
from hardware_agent.protocol.messages import Chunk, Hello
from hardware_agent.protocol.results import FieldResult
from hardware_agent.spool.export import export
from hardware_agent.spool.outbox import Delivery
from hardware_agent.spool.room import Room
from hardware_agent.spool.spool import Spool
from hemolux.assays import interface
from hemolux.fields import Finding
from hemolux.optics.capture import Light, Optics
from hemolux.optics.correction import FrameRecord
from tests.support.api_client import new_id
from tests.support.planted_optics import LED_ANGLES, led_stack_files, likeness
from tests.support.service import OCTETS, anonymous, error_of, member, run_jobs
from tests.support.spooling import add_field, begin_field, start_slide


@pytest.fixture
def microscope(site):
    return Microscope.objects.create(site_id=site["id"], name="Scope 1")


@pytest.fixture
def spool(installation, tmp_path):
    with closing(Spool(tmp_path / "agent")) as spool:
        start_slide(spool, starter_model("thick").sha256)
        yield spool


def chunks_of(delivery):
    for file in delivery.offer.files:
        whole = (delivery.folder / file.name).read_bytes()
        for index in range(file.chunk_count):
            content = whole[index * CHUNK_BYTES : (index + 1) * CHUNK_BYTES]
            yield Chunk(file.id, index, hashlib.sha256(content).hexdigest(), content)


def deliver(microscope, *deliveries):
    """The last word on each delivery."""
    arrivals = [each for one in deliveries for each in (one.offer, *chunks_of(one))]
    answers = Receiver(microscope).take(arrivals)
    return [answer for answer in answers if answer.type in ("receipt", "refusal")]


def result_for(spool, field):
    analysis = interface.Analysis((Finding("parasite", 9, 9, 5, 5, 0.99),), {"megapixels": 1})
    result = FieldResult(analysis=analysis, width=280, height=260, fingerprint=b"")
    file = keep(spool.folder_of(field), "result", result.pack())
    note = ResultNote(id=uuid.uuid4(), field=field.id, model_sha256=field.slide.model_sha256)
    return Delivery(Offer(id=uuid.uuid4(), note=note, files=(file,)), spool.folder_of(field))


def test_a_code_works_once_however_it_is_typed(site, microscope, technician):
    address = f"microscopes/{microscope.id}/enrolment-code/"
    error_of(technician.post(address), 403)
    admin, agent = member(site, "admin"), anonymous()
    code = admin.create(address)["code"]
    other = Microscope.objects.create(site_id=site["id"], name="Scope 2")
    moved = {"code": code, "previous_microscope": str(other.id)}
    assert "another microscope" in error_of(agent.post("enrolments/", json=moved), 409)["message"]

    credential = agent.create("enrolments/", code=code.lower().replace("-", " "))["credential"]
    error_of(agent.post("enrolments/", json={"code": code}), 400)
    assert credential not in str(list(Microscope.objects.values()))
    error_of(agent.get("slides/", headers={"Authorization": f"Bearer {credential}"}), 401)

    late = admin.create(address)["code"]
    Microscope.objects.update(code_expires_at=timezone.now() - timedelta(seconds=1))
    error_of(agent.post("enrolments/", json={"code": late}), 400)


def test_the_server_refuses_a_plain_link_from_another_computer(microscope, site):
    async def answers():
        scope = {"type": "websocket", "scheme": "ws", "client": ("192.0.2.1", 1), "headers": []}
        socket = ApplicationCommunicator(AgentConsumer.as_asgi(), scope)
        await socket.send_input({"type": "websocket.connect"})
        return [await socket.receive_output(60) for _ in range(2)]

    assert "Plain ws:// is refused" in asyncio.run(answers())[1]["reason"]

    code = member(site, "admin").create(f"microscopes/{microscope.id}/enrolment-code/")["code"]
    from_afar = Client(REMOTE_ADDR="192.0.2.1", SERVER_NAME="127.0.0.1")
    refused = from_afar.post("/api/v1/enrolments/", {"code": code}, "application/json")
    assert "https" in error_of(refused, 403)["message"]


def test_a_command_sent_the_moment_an_agent_shows_as_online_reaches_it(microscope, monkeypatch):
    async def heard():
        loop, layer = asyncio.get_running_loop(), get_channel_layer()

        def sign_on_and_be_asked(consumer, hello):
            relay = {"type": "agent.relay", "text": "a command"}
            sending = layer.group_send(agent_group(microscope.id), relay)
            asyncio.run_coroutine_threadsafe(sending, loop).result()
            return True

        # The consumer's threads cannot see this test's rows.
        monkeypatch.setattr("backend.gateway.agents.microscope_of", lambda _: microscope)
        monkeypatch.setattr("backend.gateway.agents.ROLL_CALL.add", lambda *_: None)
        monkeypatch.setattr(AgentConsumer, "_sign_on", sign_on_and_be_asked)
        monkeypatch.setattr(AgentConsumer, "_sign_off", lambda _: None)
        monkeypatch.setattr(AgentConsumer, "run_beside", lambda *_: None)
        scope = {"type": "websocket", "scheme": "wss", "headers": [(b"hemolux-protocol", b"1")]}
        socket = ApplicationCommunicator(AgentConsumer.as_asgi(), scope)
        await socket.send_input({"type": "websocket.connect"})
        hello = Hello(agent_version="1").model_dump_json()
        await socket.send_input({"type": "websocket.receive", "text": hello})
        return [await socket.receive_output(60) for _ in range(3)]

    _, welcome, command = asyncio.run(heard())
    assert "welcome" in welcome["text"]
    assert command["text"] == "a command"


def test_a_site_s_rules_go_to_its_agents(microscope, site, other_site):
    before, rules = deploy_revision(), {"white_cells_for_negative": 500}
    address = f"sites/{site['id']}/rules/"
    assert member(site, "admin").put(address, json={"assay": "thick", "values": rules}).is_success
    assert deploy_revision() != before
    Microscope.objects.create(site_id=other_site["id"], name="Scope 1")
    own, others = (
        {model.assay: model.rules for model in deploy_message(each).models}
        for each in Microscope.objects.order_by("created_at")
    )
    assert (own["thick"], own["thin"], others["thick"]) == (rules, {}, {})


@pytest.mark.parametrize(("days_ago", "recorded_days_ago"), [(20, 20), (20_000, 0), (-5, 0)])
def test_a_late_session_keeps_its_day_unless_the_clock_was_wrong(
    microscope, spool, days_ago, recorded_days_ago
):
    now = timezone.now()
    microscope.created_at = now - timedelta(days=100)
    field, kept = begin_field(spool)
    slide = field.slide.model_copy(update={"started_at": now - timedelta(days=days_ago)})
    spool.seal(field.model_copy(update={"slide": slide}), kept)
    deliver(microscope, *spool.outbox.due(10))
    assert (timezone.now() - Session.objects.get().created_at).days == recorded_days_ago


def test_an_agent_s_stack_is_corrected_before_it_is_reconstructed(microscope, spool, technician):
    files, planted = led_stack_files(64, 64)
    field, kept = begin_field(spool, frames=0)
    stack = tifffile.imread(io.BytesIO(files["stack.tif"]))
    mosaic = np.tile([[0.05, 1], [1, 0.2]], (32, 32))
    for index, (pixels, (x, y)) in enumerate(zip(stack, LED_ANGLES, strict=True)):
        light = Light(na_x=x, na_y=y, wavelength_nm=520)
        record = FrameRecord(light=light, full_scale=65535, black_level=2000, bayer="RGGB")
        content = encode_frame((pixels * mosaic + 2000).astype(np.uint16), record)
        kept.append(keep(spool.folder_of(field), frame_name(index, record), content))
    optics = Optics(pixel_size_um=1.5, objective_na=0.1)
    spool.seal(field.model_copy(update={"optics": optics}), kept)
    spool.record_outcome(spool.next_task(), Outcome(reading=Reading()))
    deliver(microscope, *spool.outbox.due(10))
    run_jobs()
    row = technician.create("reconstructions/", id=new_id(), field=str(field.id), method="fpm")
    run_jobs()
    amplitude, _ = tifffile.imread(
        io.BytesIO(technician.get(f"reconstructions/{row['id']}/file/").content)
    )
    assert likeness(amplitude, planted) > 0.9
    assert technician.read(f"reconstructions/{row['id']}/")["result"]["residual"] < 0.1


def test_a_frame_resumes_at_the_chunk_where_it_was_cut(microscope, spool):
    field = add_field(spool)
    declaration, frames = spool.outbox.due(10)
    chunks = list(chunks_of(frames))
    Receiver(microscope).take([declaration.offer, frames.offer, *chunks[:4]])
    run_jobs()
    assert not Field.objects.get().stored_at

    again = Receiver(microscope)
    assert again.take([frames.offer])[0].first_chunks == (3, 1)
    assert "SHA-256" in again.take([replace(chunks[4], content=bytes(CHUNK_BYTES))])[0].reason
    assert [answer.type for answer in again.take([frames.offer, *chunks[4:]])][1] == "receipt"
    assert [answer.type for answer in deliver(microscope, declaration, frames)] == ["receipt"] * 2
    run_jobs()
    assert Analysis.objects.get().field_id == field.id


def test_a_microscope_can_touch_no_other_microscopes_field(microscope, spool, technician):
    field = add_field(spool)
    spool.finish_slide()
    declaration, end, frames = spool.outbox.due(10)
    deliver(microscope, declaration)
    neighbour = Microscope.objects.create(site_id=microscope.site_id, name="Scope 2")
    answers = deliver(neighbour, declaration, end, frames, result_for(spool, field))
    assert [answer.type for answer in answers] == ["refusal"] * 4
    assert Session.objects.get().is_open

    # Nor can its chunks ride behind those of an offer that is the neighbour's own.
    start_slide(spool)
    add_field(spool)
    own_declaration, own = (each for each in spool.outbox.due(10)[2:] if each != frames)
    first = next(chunks_of(own))
    Receiver(neighbour).take([own_declaration.offer, own.offer, first, *chunks_of(frames)])
    assert File.objects.exclude(received_bytes=0).get().id == first.file

    chunk = next(chunks_of(frames))
    headers = {**OCTETS, "X-Chunk-SHA256": chunk.sha256}
    path = f"files/{chunk.file}/chunks/0/"
    error_of(technician.put(path, content=chunk.content, headers=headers), 404)


@pytest.mark.parametrize("jobs_first", [("store_field",), ("store_field", "analyse_field")])
def test_agent_and_worker_make_one_analysis_between_them(microscope, spool, jobs_first):
    field = add_field(spool)
    deliver(microscope, *spool.outbox.due(10))
    if jobs_first == ("store_field",):
        # Storing runs straight on into the analysis, so wind that back to its queued state.
        run_jobs("store_field")
        Analysis.objects.update(outcome="pending", faults=[])
    else:
        run_jobs()
    assert deliver(microscope, result_for(spool, field))[0].type == "receipt"
    analysis = Analysis.objects.get()
    assert analysis.is_current
    assert (analysis.job is None) == (analysis.findings.count() == 1) == (len(jobs_first) == 1)


def test_an_incomplete_stack_is_kept_but_never_analysed(microscope, spool, technician):
    field, _ = begin_field(spool)
    spool.seal_interrupted()
    spool.finish_slide()
    answers = deliver(microscope, *spool.outbox.due(10), result_for(spool, field))
    assert [answer.type for answer in answers] == ["receipt"] * 3 + ["refusal"]
    run_jobs()
    assert not Analysis.objects.exists()
    assert technician.read(f"slides/{field.slide.id}/")["state"] == "incomplete"
    assert "interrupted" in technician.rows("sessions/")[0]["problems"][0]["message"]


def test_an_open_slide_is_not_complete_and_a_late_frame_is_still_taken(
    microscope, spool, technician
):
    field = add_field(spool)
    declaration, frames = spool.outbox.due(10)
    deliver(microscope, declaration, result_for(spool, field))
    assert technician.read(f"slides/{field.slide.id}/")["state"] == "uploading"
    technician.create(f"sessions/{field.slide.session}/abandon/")
    deliver(microscope, frames)
    run_jobs()
    assert Field.objects.get().stored_at
    assert technician.read(f"slides/{field.slide.id}/")["state"] == "analysed"


def test_a_painted_pattern_is_given_to_no_model(microscope, spool):
    add_field(spool, lighting="shown")
    deliver(microscope, *spool.outbox.due(10))
    run_jobs()
    assert "painted" in Analysis.objects.get().reason


def test_a_drive_carries_the_spool_and_brings_back_receipts(microscope, spool, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    add_field(spool)
    add_field(spool)
    export(spool.outbox, microscope.id, drive)
    damaged = next(drive.glob("*/*/0001*.tif"))
    damaged.write_bytes(damaged.read_bytes()[:-1])
    (folder,) = exports_in(drive)
    assert "damaged on the drive" in import_export(folder).problems[0]

    assert export(spool.outbox, microscope.id, drive).fields == 1
    assert not import_export(folder).problems
    run_jobs()
    assert Field.objects.exclude(stored_at=None).count() == 2
    export(spool.outbox, microscope.id, drive)
    assert Room(spool).status().backlog_fields == 0
    assert not list(drive.glob("*/*/*.tif"))
