"""The agent's link, against a real server on loopback. The microscope is simulated."""

import asyncio
import statistics
import tempfile
import time
import uuid
from contextlib import AsyncExitStack, closing
from pathlib import Path
from typing import Any

import click
import numpy as np
import psutil
from PIL import Image

import backend.demo
from benchmarks.measure import at_least, at_most, timed
from hardware_agent import core
from hardware_agent.analysis.task import Outcome, Task
from hardware_agent.durable import keep
from hardware_agent.enrolment import Enrolment
from hardware_agent.instrument.config import load_config
from hardware_agent.link.connection import keep_linked, open_socket
from hardware_agent.protocol import HEARTBEAT_SECONDS
from hardware_agent.protocol.commands import StartSlide
from hardware_agent.protocol.deliveries import FieldNote, FileNote
from hardware_agent.protocol.frames import encode_frame, frame_name
from hardware_agent.protocol.messages import Described, Hello
from hardware_agent.protocol.status import Status
from hemolux import __version__
from hemolux.optics.capture import Light, Optics
from hemolux.optics.correction import FrameRecord
from tests.support.agent import THICK_FILM, Agent
from tests.support.bad_link import BadLink
from tests.support.server import Server
from tests.support.waiting import wait_for

MODEL = Path(backend.demo.__file__).parent / "models" / "thick.hemolux"
THIN_LINK_BYTES_PER_SECOND = 384_000 / 8


def run(
    *,
    patterns: int = 200,
    field_px: int = 1024,
    streamed_shape: tuple[int, int, int, int] = (8, 4, 3036, 4024),
    idle_agents: int = 200,
    idle_s: float = HEARTBEAT_SECONDS + 5,
) -> None:
    """`streamed_shape` is fields × frames × rows × columns."""
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch)) as server:
        folder, site = Path(scratch), server.add_site("Benchmark")
        octets = {"Content-Type": "application/octet-stream"}
        model = server.admin.post("models/", content=MODEL.read_bytes(), headers=octets).json()
        server.admin.create("promotions/", model=model["id"], override_reason="A benchmark")
        server.admin.create("deployments/", model=model["id"], site=site["id"])
        with Agent(folder / "small", server, site) as agent:
            at_most("idle agent with its simulator, MB", _resident_mb(agent), 100)
            at_most(
                "pattern to acknowledgement, median ms", _pattern_ms(server, agent, patterns), 50
            )
            asyncio.run(_crowd(server, site, agent, idle_agents, idle_s))
        _memory_after_work(folder / "photographs", server)
        _thin_link(folder / "large", server, site, field_px)
        _streaming(agent.folder, streamed_shape)


def _resident_mb(agent: Any) -> float:
    return psutil.Process(agent.process.pid).memory_info().rss / 1e6


def _memory_after_work(folder: Path, server: Any) -> None:
    """With the watched-folder driver. The analysing process, which ends when idle, is left out."""
    (watched := folder / "watched").mkdir(parents=True)
    config = f"[camera]\ndriver = 'folder'\npath = '{watched}'\nwidth = 4024\nheight = 3036\n"
    photograph = Image.effect_noise((4024, 3036), 10).convert("RGB")
    site = server.add_site("Photographs")
    with Agent(folder, server, site, config=config) as agent, agent.remote() as remote:
        remote.take_control()
        remote.do("start_slide", accession_number="Photograph", assay="thick")
        remote.ask("capture")
        remote.until_status(lambda status: status["activity"] == "capturing")
        photograph.save(watched / "1.jpg")
        remote.until_status(lambda status: status["slide"] and status["slide"]["field_count"])
        remote.socket.close()
        time.sleep(20)  # Until the previews have stopped, and the agent has tidied up.
        at_most("idle agent after a 12-megapixel photograph, MB", _resident_mb(agent), 100)


def _pattern_ms(server: Any, agent: Any, count: int) -> float:
    """From a browser's socket to the LEDs and back, with previews running."""
    sources = len(server.admin.read(f"microscopes/{agent.microscope['id']}/instrument/")["lights"])
    rng, times_ms = np.random.default_rng(0), []
    with agent.remote() as remote:
        remote.take_control()
        for _ in range(count):
            drive = (rng.random(sources) * (rng.random(sources) < 0.2)).round(3).tolist()
            times_ms.append(1000 * timed(lambda d=drive: remote.do("show", drive=d))[1].wall_s)  # type: ignore[misc]
    return statistics.median(times_ms)


async def _crowd(server: Any, site: Any, agent: Any, count: int, idle_s: float) -> None:
    """Each has a credential and socket of its own, and says what the real idle agent says."""
    address = f"microscopes/{agent.microscope['id']}"
    described = Described(description=server.admin.read(f"{address}/instrument/"))
    status = Status(**agent.as_reported()["status"])
    enrolments = []
    for number in range(count):
        microscope = server.admin.create("microscopes/", site=site["id"], name=f"Idle {number}")
        code = server.admin.create(f"microscopes/{microscope['id']}/enrolment-code/")["code"]
        enrolled = server.admin.create("enrolments/", code=code)
        enrolments.append(Enrolment(**enrolled, server=server.url))
    web = server.child("backend.serving.web")
    before_mb = web.memory_info().rss / 1e6
    async with AsyncExitStack() as stack:
        sockets = [await stack.enter_async_context(open_socket(each)) for each in enrolments]
        for socket in sockets:
            for message in (Hello(agent_version=__version__), described, status):
                await socket.send(message.model_dump_json())
            while '"deploy"' not in str(await socket.recv()):
                pass
        await asyncio.sleep(2)
        web.cpu_percent()
        for socket in sockets:
            await asyncio.sleep(idle_s / count)
            await socket.send(status.model_dump_json())
        click.echo(
            f"  with {count} idle agents, the web process uses {web.cpu_percent():.1f}% of a core "
            f"and {web.memory_info().rss / 1e6 - before_mb:.0f} MB more"
        )
        rows = [server.admin.read(f"microscopes/{each.microscope}/") for each in enrolments]
        at_least("idle agents online", sum(row["is_online"] for row in rows), 200)
        among_them_ms = await asyncio.to_thread(_pattern_ms, server, agent, 50)
        at_most("pattern to acknowledgement among them, median ms", among_them_ms, 50)


def _thin_link(folder: Path, server: Any, site: Any, field_px: int) -> None:
    """The second field is timed, since its result must overtake the first one's raw frames."""
    config = f"{THICK_FILM}size_px = {field_px}\nparasites_per_ul = 150000\n"
    with (
        BadLink(server.url) as link,
        Agent(folder, server, site, name="Remote", config=config, via=link) as agent,
        agent.remote() as remote,
    ):
        remote.take_control()
        remote.do("start_slide", accession_number="3G", assay="thick")
        link.bytes_per_second = THIN_LINK_BYTES_PER_SECOND
        remote.do("capture", advance=False)
        wait_for(lambda: list(folder.glob("spool/*/00001/crops-0.jpg")))
        remote.do("capture", advance=False)
        (result,) = wait_for(lambda: list(folder.glob("spool/*/00002/result.json.z")))
        slide_id = result.parents[1].name

        def evidence() -> list[Any]:
            fields = server.admin.rows("fields/", slide=slide_id)
            if len(fields) < 2:
                return []
            found = server.admin.rows("findings/", field=fields[1]["id"], class_name="parasite")
            is_whole = found and server.admin.get(f"findings/{found[-1]['id']}/crop/").is_success
            return found if is_whole else []

        findings = wait_for(evidence)
        waited_s = time.time() - result.stat().st_mtime
        backlog_mb = agent.as_reported()["status"]["spool"]["backlog_bytes"] / 1e6
    click.echo(f"  {len(findings)} parasites, with previews running and {backlog_mb:.1f} MB unsent")
    at_most("analysis to result and crops at 384 kbit/s, s", waited_s, 15)


def _streaming(folder: Path, shape: tuple[int, int, int, int]) -> None:
    """Frames enter the spool as fast as it takes them, and the clock stops at the last receipt.

    The server's worker stores the fields meanwhile, on the same cores.
    """
    fields, frames, *size = shape
    rng = np.random.default_rng(0)
    pixels = [rng.poisson(2000, size).astype(np.uint16) for _ in range(frames)]
    record = FrameRecord(light=Light(), full_scale=4095)

    def write_field(place: Path) -> list[FileNote]:
        return [
            keep(place, frame_name(index, record), encode_frame(frame, record))
            for index, frame in enumerate(pixels)
        ]

    def spool_fields() -> None:
        spool = agent.spool
        model = agent.models.running["thick"].model
        spool.start_slide(StartSlide(accession_number="Stream", assay="thick"), model)
        for position in range(fields):
            field = FieldNote(
                id=uuid.uuid4(),
                slide=spool.slides(1)[0].note,
                position=position,
                lighting="shown",
                optics=Optics(simulated=True),
            )
            spool.begin_field(field)
            spool.seal(field, write_field(place := spool.folder_of(field)))
            spool.record_outcome(Task(field=field, folder=place, earlier=()), Outcome.failure(""))
            agent.changed()
        while agent.status().spool.backlog_fields:
            time.sleep(0.05)

    async def stream() -> float:
        link = asyncio.create_task(keep_linked(agent, folder))
        await asyncio.to_thread(wait_for, lambda: agent.is_online)
        _, cost = await asyncio.to_thread(timed, spool_fields)
        link.cancel()
        return cost.wall_s

    _, local = timed(lambda: [write_field(folder / "local" / str(n)) for n in range(fields)])
    config = load_config(folder / "microscope.toml")
    with closing(core.Agent(folder, config, name="Streaming")) as agent:
        streamed_s = asyncio.run(stream())
    raw_mb = fields * sum(frame.nbytes for frame in pixels) / 1e6
    click.echo(
        f"  {raw_mb:.0f} MB of frames: {raw_mb / local.wall_s:.0f} MB/s written locally, "
        f"{raw_mb / streamed_s:.0f} MB/s spooled and streamed"
    )
    at_least("streaming speed over local speed", local.wall_s / streamed_s, 0.5)
