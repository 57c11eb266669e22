"""How full the spool is, and making room in it."""

import shutil
import time
from contextlib import suppress

from hardware_agent.protocol.deliveries import FieldNote
from hardware_agent.protocol.status import SpoolStatus
from hardware_agent.spool.index import SpoolFullError
from hardware_agent.spool.spool import Spool

# Left for the index, results, models and the rest of the PC.
RESERVE_BYTES = 500 * 10**6
_DAY_S = 86_400
_PACE_DAYS = 7

_UNSENT = "id IN (SELECT field FROM backlog WHERE field NOT NULL)"
_HELD = "state IN ('captured', 'analysed')"


class Room:
    """The spool may grow to `limit_bytes`, or until the disk has only its reserve left."""

    def __init__(self, spool: Spool, limit_bytes: int | None = None) -> None:
        self._spool = spool
        self._index = spool.index
        self._limit_bytes = limit_bytes

    def make(self, needed_bytes: int) -> None:
        """Delete the oldest fields that the server has, and no more of them than need go."""
        if needed_bytes <= self._free_bytes():
            return
        if needed_bytes <= self._room_bytes():
            sent = f"SELECT id FROM fields WHERE state = 'analysed' AND NOT {_UNSENT}"
            for (id,) in self._index.run(f"{sent} ORDER BY sequence"):
                self._evict(id)
                if needed_bytes <= self._free_bytes():
                    return
        raise SpoolFullError(
            f"The spool is full: a field needs {needed_bytes / 1e6:,.1f} MB, and "
            f"{self._room_bytes() / 1e6:,.1f} MB are left. Wait for the link to send the backlog, "
            "export it with `hemolux-agent export`, or free some of the disk."
        )

    def status(self) -> SpoolStatus:
        ((fields, backlog_bytes),) = self._index.run(
            "SELECT count(DISTINCT field), total(size_bytes) FROM backlog"
        )
        refusals = self._index.run(
            "SELECT DISTINCT refusal FROM backlog WHERE refusal NOT NULL LIMIT 5"
        )
        # To the megabyte, or every other program's writes would change the status.
        room_bytes = self._room_bytes() // 10**6 * 10**6
        pace = self._bytes_per_day()
        return SpoolStatus(
            backlog_fields=fields,
            backlog_bytes=int(backlog_bytes),
            held_bytes=self._bytes(_HELD),
            room_bytes=room_bytes,
            days_until_full=float(f"{room_bytes / pace:.2g}") if pace else None,
            refusals=tuple(row[0] for row in refusals),
        )

    def _bytes_per_day(self) -> float:
        now = time.time()
        ((first_at, size_bytes),) = self._index.run(
            "SELECT min(captured_at), total(size_bytes) FROM fields WHERE captured_at > ?",
            now - _PACE_DAYS * _DAY_S,
        )
        return size_bytes and size_bytes / max((now - first_at) / _DAY_S, 1)

    def _bytes(self, condition: str) -> int:
        return int(self._index.value(f"SELECT total(size_bytes) FROM fields WHERE {condition}"))

    def _free_bytes(self) -> int:
        on_disk = shutil.disk_usage(self._spool.root).free - RESERVE_BYTES
        if self._limit_bytes is None:
            return on_disk
        return min(on_disk, self._limit_bytes - self._bytes(_HELD))

    def _room_bytes(self) -> int:
        return max(self._free_bytes() + self._bytes(_HELD) - self._bytes(_UNSENT), 0)

    def _evict(self, id: str) -> None:
        """Its row stays, for the slide's counts. The rows go first: no offer may lack its file."""
        with self._index.transaction():
            rows = self._index.run(f"SELECT note FROM fields WHERE id = ? AND NOT {_UNSENT}", id)
            if not rows:  # The server was restored a moment ago.
                return
            field = FieldNote.model_validate_json(rows[0]["note"])
            # The slide's end goes too: after a restore, it could no longer be made whole.
            self._index.run(
                "DELETE FROM deliveries "
                "WHERE field = ? OR (field IS NULL AND slide = ? AND receipt NOT NULL)",
                id,
                str(field.slide.id),
            )
            self._index.run("UPDATE fields SET state = 'evicted', note = '' WHERE id = ?", id)
        folder = self._spool.folder_of(field)
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            folder.parent.rmdir()
