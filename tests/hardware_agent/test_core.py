"""The agent in this process, with no server."""

from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

import backend.demo
from hardware_agent import control
from hardware_agent.bench import pages
from hardware_agent.core import Agent
from hardware_agent.durable import write_durably
from hardware_agent.instrument.config import InstrumentConfig
from hardware_agent.models import model_path
from hardware_agent.protocol import commands
from hardware_agent.protocol.messages import WantedModel
from hardware_agent.spool.index import SpoolFullError
from hemolux.assays import get_assay
from hemolux.errors import HemoluxError, InputError
from hemolux.formats.model_file import Model, SlideCalibration
from tests.support.spooling import begin_field
from tests.support.waiting import wait_for

TECHNICIAN = commands.Operator(id="1", name="technician")
SIMULATED = InstrumentConfig(simulated={"size_px": 64, "leds": "rings:1@0,3@0.1:530nm"})
STACK = commands.Capture(light="stack", advance=False)
CALIBRATION = SlideCalibration(
    false_per_ul=40,
    false_sd_per_ul=10,
    sensitivity=0.8,
    sensitivity_sd=0.05,
    negative_slides=20,
    positive_slides=20,
    simulated=True,
)
FAIR_ARRAY = "matrix:8x8:10mm:60mm"
STARTER = Model.load(get_assay("thick").starter_path)
WANTED = WantedModel(
    assay="thick", sha256=STARTER.sha256, title="A", size_bytes=len(STARTER.to_bytes()), plan=None
)


def start_slide(agent, folder, model=STARTER, wanted=WANTED):
    write_durably(model_path(folder, model.sha256), model.to_bytes())
    agent.models.want((wanted,))
    agent.switch_models()
    agent.perform(TECHNICIAN, commands.TakeControl())
    agent.perform(TECHNICIAN, commands.StartSlide(accession_number=" A-1 ", assay=wanted.assay))


def test_a_full_spool_stops_capture_and_a_stop_keeps_the_frames_so_far(tmp_path):
    with closing(Agent(tmp_path, SIMULATED, name="A", spool_limit_bytes=45_000)) as agent:
        start_slide(agent, tmp_path)

        stops = []

        def stop_at_first_frame():
            if agent.status().done == 1 and not stops:
                stops.append(True)
                agent.perform(TECHNICIAN, commands.Stop(at_once=True))

        with agent.watched_by(stop_at_first_frame), pytest.raises(HemoluxError, match="stopped"):
            agent.perform(TECHNICIAN, STACK)
        assert len(list(tmp_path.glob("spool/*/00001/*.tif"))) == 1
        agent.perform(TECHNICIAN, STACK)
        with pytest.raises(SpoolFullError):
            agent.perform(TECHNICIAN, STACK)
        slide = agent.status().slide
        assert (slide.accession_number, slide.field_count) == ("A-1", 2)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs a device that is always full")
def test_a_disk_that_fills_in_mid_field_stops_capture_and_costs_no_later_frame(tmp_path):
    with closing(Agent(tmp_path, SIMULATED, name="A")) as agent:
        start_slide(agent, tmp_path)
        agent.perform(TECHNICIAN, STACK)
        second = sorted(tmp_path.glob("spool/*/00001/*.tif"))[1]
        (folder := second.parent.with_name("00002")).mkdir()
        (folder / f"{second.name}.partial").symlink_to("/dev/full")
        with pytest.raises(SpoolFullError, match="disk is full"):
            agent.perform(TECHNICIAN, STACK)
        assert len(list(folder.iterdir())) == 1

        # As it is left when the disk had no room even to record the failure.
        begin_field(agent.spool, frames=0)
        agent.perform(TECHNICIAN, STACK)
        begin_field(agent.spool, frames=1)
        agent.perform(TECHNICIAN, commands.FinishSlide())
        notes = [each.offer.note for each in agent.spool.outbox.due(100)]
        fields = [(note.position, len(note.frames)) for note in notes if note.kind == "field"]
        assert fields == [(0, 4), (1, 1), (2, 4), (3, 1)]
        assert [note.field_count for note in notes if note.kind == "end"] == [4]


@pytest.mark.parametrize(("leds", "is_called"), [({}, True), ({"leds": FAIR_ARRAY}, False)])
def test_counts_follow_the_site_s_rules_and_a_fair_fit_gives_no_call(tmp_path, leds, is_called):
    demo = Model.load(Path(backend.demo.__file__).parent / "models" / "thin.hemolux")
    model = demo.with_card(calibration=CALIBRATION)
    plan = get_assay("thin").capture_plan(model)
    rules = {"red_cells_for_negative": 77_777, "red_cells_for_density": 77_777}
    wanted = WANTED.model_copy(
        update={"assay": "thin", "sha256": model.sha256, "plan": plan, "rules": rules}
    )
    with closing(
        Agent(tmp_path, InstrumentConfig(simulated={"film": "thin", **leds}), name="A")
    ) as agent:
        start_slide(agent, tmp_path, model, wanted)
        agent.perform(TECHNICIAN, commands.Capture(advance=False))
        summary = wait_for(lambda: agent.status().slide.summary)
    assert summary.coverage.needed == 77_777
    assert (summary.call == "positive") == is_called


def test_a_missing_camera_is_reported_and_opened_once_it_is_back(tmp_path):
    watched = tmp_path / "watched"
    camera = {"driver": "folder", "path": watched, "width": 8, "height": 8}
    with closing(Agent(tmp_path, InstrumentConfig(camera=camera), name="A")) as agent:
        assert str(watched) in agent.status().problem
        watched.mkdir()
        Image.new("RGB", (8, 8), "grey").save(watched / "1.png")
        start_slide(agent, tmp_path)
        assert agent.preview().jpeg
        assert not agent.status().problem


def test_idle_control_lapses_and_the_light_goes_out(tmp_path, monkeypatch):
    with closing(Agent(tmp_path, SIMULATED, name="A")) as agent:
        agent.perform(TECHNICIAN, commands.TakeControl())
        agent.perform(TECHNICIAN, commands.Show(drive=(1, 0, 0, 0)))
        agent.release_idle_control()
        assert agent.preview().meters.brightness > 0.1
        monkeypatch.setattr(control, "IDLE_SECONDS", -1)
        agent.release_idle_control()
        assert agent.status().controller is None
        wait_for(lambda: agent.preview().meters.brightness < 0.01)


def test_a_calibration_step_can_be_stopped_and_taken_again(tmp_path):
    with closing(Agent(tmp_path, SIMULATED, name="A")) as agent:
        agent.perform(TECHNICIAN, commands.TakeControl())
        agent.perform(TECHNICIAN, commands.Calibrate(step="dark"))
        stops = []

        def stop_once_lit():
            if agent.status().done and not stops:
                stops.append(True)
                agent.perform(TECHNICIAN, commands.Stop())

        with agent.watched_by(stop_once_lit), pytest.raises(HemoluxError, match="stopped"):
            agent.perform(TECHNICIAN, commands.Calibrate(step="blank"))
        for step in "blank", "diffuser":
            agent.perform(TECHNICIAN, commands.Calibrate(step=step))
        assert agent.description().calibration


def test_a_tab_that_falls_silent_gives_up_control(tmp_path, monkeypatch):
    with closing(Agent(tmp_path, SIMULATED, name="A")) as agent:
        tabs = pages.OpenPages(agent)
        agent.perform(tabs.operator_of("tab"), commands.TakeControl())
        agent.perform(tabs.operator_of("tab"), commands.Show(drive=(1, 0, 0, 0)))
        tabs.release_closed()
        assert agent.status().controller
        monkeypatch.setattr(pages, "SILENCE_LIMIT_S", -1)
        tabs.release_closed()
        assert agent.status().controller is None
        wait_for(lambda: agent.preview().meters.brightness < 0.01)


def test_a_download_resumes_and_only_a_sound_model_runs(tmp_path):
    whole = STARTER.to_bytes()
    with closing(Agent(tmp_path, SIMULATED, name="A")) as agent:
        agent.models.want((WANTED,))
        with pytest.raises(InputError):
            agent.models.receive(WANTED.sha256, 0, bytes(len(whole)))
        agent.models.receive(WANTED.sha256, 0, whole[:1000])
        agent.switch_models()
        assert not agent.status().models
    with closing(Agent(tmp_path, SIMULATED, name="A")) as agent:
        assert agent.models.next_fetch().offset == 1000
        agent.models.receive(WANTED.sha256, 1000, whole[1000:])
        agent.switch_models()
        assert agent.status().models == {"thick": WANTED.sha256}
