"""The deliveries that the spool owes the server, and those that it has receipts for."""

import time
import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Row
from uuid import UUID

from hardware_agent.protocol.deliveries import FileNote, Note, Offer
from hardware_agent.spool.index import Index

RETRY_SECONDS = 60


@dataclass(frozen=True)
class Delivery:
    offer: Offer
    folder: Path


class Outbox:
    def __init__(self, index: Index, root: Path) -> None:
        self._index = index
        self._root = root

    def add(
        self,
        note: Note,
        files: Sequence[FileNote] = (),
        *,
        folder: Path | None = None,
        slide: UUID | None = None,
        field: UUID | None = None,
        id: UUID | None = None,
        is_held: bool = False,
    ) -> None:
        """`files` lie in `folder`. A held delivery waits for `release`."""
        offer = Offer(id=id or uuid.uuid4(), note=note, files=tuple(files))
        self._index.run(
            "INSERT INTO deliveries "
            "(id, slide, field, priority, size_bytes, is_held, folder, offer) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            str(offer.id),
            slide and str(slide),
            field and str(field),
            offer.priority,
            sum(file.size_bytes for file in files),
            is_held,
            (folder or self._root).relative_to(self._root).as_posix(),
            offer.model_dump_json(),
        )

    def has(self, id: UUID) -> bool:
        return bool(self._index.run("SELECT 1 FROM deliveries WHERE id = ?", str(id)))

    def release(self, field: UUID) -> None:
        self._index.run("UPDATE deliveries SET is_held = 0 WHERE field = ?", str(field))

    def due(self, limit: int, *, besides: Collection[UUID] = ()) -> list[Delivery]:
        """Those of the `limit` most urgent that are not in `besides`."""
        rows = self._index.run(
            "SELECT id, folder, offer FROM deliveries "
            "WHERE receipt IS NULL AND NOT is_held AND retry_at <= ? "
            "ORDER BY priority, sequence LIMIT ?",
            time.time(),
            limit,
        )
        return [self._delivery(row) for row in rows if UUID(row["id"]) not in besides]

    def exportable(self, *, everything: bool) -> Iterator[Delivery]:
        table = "deliveries" if everything else "backlog"
        for (id,) in self._index.run(f"SELECT id FROM {table} ORDER BY priority, sequence"):
            rows = self._index.run("SELECT folder, offer FROM deliveries WHERE id = ?", id)
            yield from map(self._delivery, rows)

    def record_receipt(self, id: UUID, number: int) -> None:
        self._index.run(
            "UPDATE deliveries SET receipt = ?, refusal = NULL WHERE id = ?", number, str(id)
        )

    def record_refusal(self, id: UUID, reason: str) -> None:
        self._index.run(
            "UPDATE deliveries SET refusal = ?, retry_at = ?, is_imported = 0 WHERE id = ?",
            reason,
            time.time() + RETRY_SECONDS,
            str(id),
        )

    def record_imports(self, ids: Iterable[str]) -> None:
        """The server took these from a drive. A link, once there is one, confirms them."""
        with self._index.transaction():
            for id in ids:
                self._index.run("UPDATE deliveries SET is_imported = 1 WHERE id = ?", id)

    def reconcile(self, receipt_count: int) -> None:
        """On connecting: owe again whatever was received after the server's last backup."""
        with self._index.transaction():
            self._index.run(
                "UPDATE deliveries SET receipt = NULL, is_imported = 0 WHERE receipt > ?",
                receipt_count,
            )
            self._index.run(
                "UPDATE deliveries SET retry_at = 0 WHERE receipt IS NULL AND retry_at > 0"
            )

    def _delivery(self, row: Row) -> Delivery:
        return Delivery(Offer.model_validate_json(row["offer"]), self._root / row["folder"])
