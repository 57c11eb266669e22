from contextlib import closing

import pytest

from hardware_agent.analysis.task import Outcome, Reading
from hardware_agent.protocol.status import Summary
from hardware_agent.spool.counts import slide_status
from hardware_agent.spool.index import SpoolFullError
from hardware_agent.spool.room import Room
from hardware_agent.spool.spool import Spool
from tests.support.spooling import add_field, begin_field, start_slide

FIELD_BYTES = 300_000


@pytest.fixture
def spool(tmp_path):
    with closing(Spool(tmp_path)) as spool:
        start_slide(spool)
        yield spool


def acknowledge(spool, field, number=1):
    for delivery in spool.outbox.due(100):
        note = delivery.offer.note
        if field.id == (note.id if note.kind == "field" else note.field):
            spool.outbox.record_receipt(delivery.offer.id, number)


def test_a_field_leaves_only_once_it_is_acknowledged_and_its_room_is_needed(spool):
    room = Room(spool, limit_bytes=int(3.5 * FIELD_BYTES))
    fields = [add_field(spool) for _ in range(3)]

    def held():
        return [spool.folder_of(field).exists() for field in fields]

    with pytest.raises(SpoolFullError):
        room.make(FIELD_BYTES)
    acknowledge(spool, fields[1])
    acknowledge(spool, fields[2])
    room.make(FIELD_BYTES // 4)
    with pytest.raises(SpoolFullError):
        room.make(3 * FIELD_BYTES)
    assert held() == [True, True, True]
    room.make(FIELD_BYTES)
    assert held() == [True, False, True]


def test_what_was_acknowledged_after_a_backup_is_owed_again(spool):
    before, after = add_field(spool), add_field(spool)
    acknowledge(spool, before, number=7)
    acknowledge(spool, after, number=8)
    spool.outbox.reconcile(8)
    assert not spool.outbox.due(100)
    spool.outbox.reconcile(7)
    declaration, frames = (each.offer.note for each in spool.outbox.due(100))
    assert declaration.id == frames.field == after.id


def test_a_killed_capture_keeps_its_frames_but_is_never_analysed(spool, tmp_path):
    field, kept = begin_field(spool)
    (spool.folder_of(field) / "0002.tif.partial").write_bytes(b"torn")
    with closing(Spool(tmp_path)) as restarted:
        restarted.seal_interrupted()
        declaration, frames = (each.offer for each in restarted.outbox.due(100))
        assert restarted.next_task() is None
    assert "interrupted" in declaration.note.problem
    assert [file.sha256 for file in frames.files] == [file.sha256 for file in kept]
    assert kept[1].name == "0001_na+0.100+0.000.tif"


def test_days_until_full_follow_the_pace_of_capture(spool):
    room = Room(spool, limit_bytes=100 * 10**6)
    assert room.status().days_until_full is None
    add_field(spool)
    status = room.status()
    assert status.days_until_full == pytest.approx(100e6 / status.backlog_bytes, rel=0.05)


def test_an_index_that_cannot_grow_says_that_the_disk_is_full(spool):
    spool.index.run("PRAGMA max_page_count = 1")
    field, kept = begin_field(spool)
    with pytest.raises(SpoolFullError, match="disk is full"):
        spool.seal(field, kept * 100)
    assert not spool.outbox.due(100)


def test_a_slide_is_not_negative_while_a_field_is_left_to_the_server(spool):
    def call_after(outcome):
        spool.seal(*begin_field(spool))
        spool.record_outcome(spool.next_task(), outcome)
        return slide_status(spool, spool.open_slide()).summary.call

    negative = Summary(call="negative", reason="", lines=(), coverage=None, simulated=True)
    searched = Outcome(reading=Reading(summary=negative))
    outcomes = [searched, Outcome.failure("No memory."), searched]
    assert [call_after(each) for each in outcomes] == ["negative", "insufficient", "insufficient"]
