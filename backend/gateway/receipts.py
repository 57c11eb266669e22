"""Answers the offers and chunks of one connection, in the order that they came."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from uuid import UUID

from django.db import transaction
from django.db.models import F

from backend.gateway.intake import Transfer, consider
from backend.microscopes.models import Microscope
from hardware_agent.protocol.deliveries import Offer
from hardware_agent.protocol.messages import Chunk, Down, Receipt, Refusal, Resume, Synced
from hemolux.errors import HemoluxError

logger = logging.getLogger(__name__)

MAX_TRANSFERS = 64


class Receiver:
    def __init__(self, microscope: Microscope) -> None:
        self._microscope = microscope
        self._transfers: dict[UUID, Transfer] = {}
        self._offer_of_file: dict[UUID, UUID] = {}

    def take(self, arrivals: Sequence[Offer | Chunk]) -> list[Down]:
        """Chunks that queued up during the last sync share the next one."""
        answers: list[Down] = []
        for _, run in groupby(arrivals, _run_of):
            first, *rest = run
            if isinstance(first, Offer):
                self._consider(first, answers)
            else:
                chunks = [first, *(each for each in rest if isinstance(each, Chunk))]
                self._receive(chunks, answers)
        return answers

    def _consider(self, offer: Offer, answers: list[Down]) -> None:
        self._forget(offer)
        with self._refusing(offer, answers):
            if len(self._transfers) >= MAX_TRANSFERS:
                raise HemoluxError("Too many offers are open at once.")
            if transfer := consider(self._microscope, offer):
                self._transfers[offer.id] = transfer
                self._offer_of_file |= {file.id: offer.id for file in offer.files}
                answers.append(Resume(offer=offer.id, first_chunks=transfer.first_chunks))
            else:
                answers.append(self._receipt(offer))

    def _receive(self, chunks: list[Chunk], answers: list[Down]) -> None:
        # Chunks that were in flight when their offer was answered are dropped.
        if offer_id := self._offer_of_file.get(chunks[0].file):
            transfer = self._transfers[offer_id]
            with self._refusing(transfer.offer, answers):
                if transfer.receive(chunks):
                    self._forget(transfer.offer)
                    answers.append(self._receipt(transfer.offer))
        answers.append(Synced(chunk_count=len(chunks)))

    @transaction.atomic
    def _receipt(self, offer: Offer) -> Receipt:
        """Numbered after the content is committed: a backup with the number has the content."""
        row = Microscope.objects.filter(id=self._microscope.id)
        row.update(receipt_count=F("receipt_count") + 1)
        return Receipt(offer=offer.id, number=row.values_list("receipt_count", flat=True).get())

    @contextmanager
    def _refusing(self, offer: Offer, answers: list[Down]) -> Iterator[None]:
        """One bad delivery must not hold up those behind it."""
        try:
            yield
            return
        except HemoluxError as error:
            reason = str(error)
        except Exception as error:
            logger.exception("A delivery from %s failed", self._microscope.id)
            reason = f"An unexpected {type(error).__name__} stopped it. See the server's log."
        self._forget(offer)
        answers.append(Refusal(offer=offer.id, reason=reason))

    def _forget(self, offer: Offer) -> None:
        if transfer := self._transfers.pop(offer.id, None):
            for file in transfer.offer.files:
                self._offer_of_file.pop(file.id, None)


def _run_of(arrival: Offer | Chunk) -> object:
    """A run is one offer, or neighbouring chunks of one file."""
    return object() if isinstance(arrival, Offer) else arrival.file
