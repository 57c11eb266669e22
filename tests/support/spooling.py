"""Putting small fields in a spool, with no microscope."""

import uuid

import numpy as np

from hardware_agent.analysis.task import Outcome, Reading, Task
from hardware_agent.durable import keep
from hardware_agent.protocol.commands import StartSlide
from hardware_agent.protocol.deliveries import FieldNote
from hardware_agent.protocol.frames import encode_frame, frame_name
from hardware_agent.protocol.messages import WantedModel
from hemolux.optics.capture import Light, Optics
from hemolux.optics.correction import FrameRecord


def start_slide(spool, model_sha256="0" * 64):
    model = WantedModel(assay="thick", sha256=model_sha256, title="A", size_bytes=1, plan=None)
    spool.start_slide(StartSlide(accession_number="A-1", assay="thick"), model)
    return spool.open_slide().note


def begin_field(spool, *, frames=2, lighting="each_led"):
    """A field that is not yet sealed, and its frames, each of three chunks."""
    slide = spool.open_slide().note
    position = spool.field_count(slide.id)
    field = FieldNote(
        id=uuid.uuid4(), slide=slide, position=position, lighting=lighting, optics=Optics()
    )
    spool.begin_field(field)
    rng, kept = np.random.default_rng(position), []
    for index in range(frames):
        record = FrameRecord(light=Light(na_x=index / 10, na_y=0), full_scale=65535)
        content = encode_frame(rng.integers(2**16, size=(260, 280), dtype=np.uint16), record)
        kept.append(keep(spool.folder_of(field), frame_name(index, record), content))
    return field, kept


def add_field(spool, **options):
    """A whole field that has no result, so that its frames are due."""
    field, kept = begin_field(spool, **options)
    spool.seal(field, kept)
    task = Task(field=field, folder=spool.folder_of(field), earlier=())
    spool.record_outcome(task, Outcome(reading=Reading()))
    return field
