"""The agent in this process, with no server."""

from contextlib import closing

import pytest
from PIL import Image

from hardware_agent import control
from hardware_agent.core import Agent
from hardware_agent.durable import write_durably
from hardware_agent.instrument.config import InstrumentConfig
from hardware_agent.models import model_path
from hardware_agent.protocol import commands
from hardware_agent.protocol.messages import WantedModel
from hardware_agent.spool.room import SpoolFullError
from hemolux.assays import get_assay
from hemolux.errors import HemoluxError, InputError
from hemolux.formats.model_file import Model
from tests.support.waiting import wait_for

TECHNICIAN = commands.Operator(id="1", name="technician")
SIMULATED = InstrumentConfig(simulated={"size_px": 64, "leds": "rings:1@0,3@0.1:530nm"})
STACK = commands.Capture(light="stack", advance=False)
STARTER = Model.load(get_assay("thick").starter_path)
WANTED = WantedModel(
    assay="thick", sha256=STARTER.sha256, title="A", size_bytes=len(STARTER.to_bytes()), plan=None
)


def start_slide(agent, folder):
    write_durably(model_path(folder, WANTED.sha256), STARTER.to_bytes())
    agent.models.want((WANTED,))
    agent.switch_models()
    agent.perform(TECHNICIAN, commands.TakeControl())
    agent.perform(TECHNICIAN, commands.StartSlide(accession_number=" A-1 ", assay="thick"))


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
