"""/ws/v1/agent/: the one socket of a microscope's agent."""

import asyncio
import uuid
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from backend.gateway.deployments import deploy_message, model_part
from backend.gateway.handshake import header
from backend.gateway.receipts import Receiver
from backend.gateway.roll_call import ROLL_CALL
from backend.gateway.sockets import RelayConsumer, agent_group, in_thread, pages_group
from backend.microscopes.calibrations import note_calibration
from backend.microscopes.enrolment import microscope_of
from backend.microscopes.models import Microscope
from backend.registry.rollout import acknowledge
from hardware_agent import protocol
from hardware_agent.protocol import messages
from hardware_agent.protocol.deliveries import Offer
from hardware_agent.protocol.enrolment import is_loopback
from hardware_agent.protocol.status import Status

STATUS_SAVE_SECONDS = 1
_QUEUED_ARRIVALS = 256
_NOT_ENROLLED = "This microscope's credential is revoked or unknown. Enrol it again."

_Report = messages.Described | messages.Running | messages.FetchModel


class AgentConsumer(RelayConsumer):
    def __init__(self) -> None:
        super().__init__()
        self._connection = uuid.uuid4()
        self._microscope: Microscope
        self._is_greeted = False
        self._arrivals: asyncio.Queue[Offer | messages.Chunk] = asyncio.Queue(_QUEUED_ARRIVALS)
        self._reports: asyncio.Queue[_Report] = asyncio.Queue(_QUEUED_ARRIVALS)
        self._status: Status | None = None
        self._has_new_status = asyncio.Event()
        self._has_new_deployments = asyncio.Event()
        self._is_dismissed = asyncio.Event()
        self._fetchable: set[str] = set()

    async def connect(self) -> None:
        await self.accept()
        host = (self.scope.get("client") or [""])[0]
        credential = header(self.scope, "Authorization").removeprefix("Bearer ")
        if self.scope.get("scheme") != "wss" and not is_loopback(host):
            await self.end(protocol.NOT_ENROLLED, "Plain ws:// is refused. Use wss://.")
        elif header(self.scope, protocol.VERSION_HEADER) != str(protocol.VERSION):
            reason = f"It speaks protocol {protocol.VERSION}. Install the same Hemolux as it has."
            await self.end(protocol.WRONG_VERSION, reason)
        elif microscope := await in_thread(microscope_of, credential):
            self._microscope = microscope
        else:
            await self.end(protocol.NOT_ENROLLED, _NOT_ENROLLED)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if self._is_closed:
            return
        try:
            message = (
                messages.unpack_chunks(bytes_data)
                if bytes_data is not None
                else messages.UP.validate_json(text_data or "")
            )
            if isinstance(message, messages.Hello) == self._is_greeted:
                raise ValueError("a connection begins with its one hello")
        except ValueError:
            await self.end(protocol.BAD_MESSAGE, "A message did not follow the protocol.")
            return
        match message:
            case messages.Hello():
                await self._greet(message)
            case Offer():
                await self._arrivals.put(message)
            case list():
                for chunk in message:
                    await self._arrivals.put(chunk)
            case messages.Done():
                await self._tell_pages("done", done=message.model_dump())
            case messages.Preview():
                await self._say(messages.PreviewSeen())
                await self._tell_pages("preview", text=message.model_dump_json())
            case Status():
                self._status = message
                self._has_new_status.set()
                await self.agent_repeat_status({})
            case _:
                await self._reports.put(message)

    async def leave(self) -> None:
        if self._is_greeted:
            ROLL_CALL.remove(self._connection)
            group = agent_group(self._microscope.id)
            await self.channel_layer.group_discard(group, self.channel_name)
            await in_thread(self._sign_off)
            await self._tell_pages("link")

    def deployments_changed(self) -> None:
        self._has_new_deployments.set()

    def dismiss(self) -> None:
        self._is_dismissed.set()

    async def agent_relay(self, event: dict[str, Any]) -> None:
        await self.say(event["text"])

    async def agent_repeat_status(self, event: dict[str, Any]) -> None:
        if self._status:
            await self._tell_pages("relay", text=self._status.model_dump_json())

    async def _greet(self, hello: messages.Hello) -> None:
        self._is_greeted = True
        # Before the row names this connection, or a page could send a command that nobody hears.
        await self.channel_layer.group_add(agent_group(self._microscope.id), self.channel_name)
        if not await in_thread(self._sign_on, hello):
            await self.end(protocol.NOT_ENROLLED, _NOT_ENROLLED)
            return
        known = self._microscope.described
        await self._say(
            messages.Welcome(
                receipt_count=self._microscope.receipt_count,
                description_sha256=known and messages.Described(description=known).sha256,
            )
        )
        ROLL_CALL.add(self._connection, self)
        self.deployments_changed()
        for work in (self._deliver, self._take_reports, self._save_status, self._deploy):
            self.run_beside(work)
        self.run_beside(self._await_dismissal)
        await self._tell_pages("link")

    async def _deliver(self) -> None:
        receiver, arrivals = Receiver(self._microscope), self._arrivals
        while True:
            batch = [await arrivals.get()]
            batch += [arrivals.get_nowait() for _ in range(arrivals.qsize())]
            if not self._is_closed:
                for answer in await in_thread(receiver.take, batch):
                    await self._say(answer)

    async def _take_reports(self) -> None:
        while True:
            match report := await self._reports.get():
                case messages.Described():
                    if await in_thread(self._describe, report):
                        self.deployments_changed()
                        await self._tell_pages("relay", text='{"type":"described"}')
                case messages.Running():
                    await in_thread(self._acknowledge, report)
                case messages.FetchModel() if report.sha256 in self._fetchable:
                    await self._say(await in_thread(model_part, report))

    async def _save_status(self) -> None:
        while await self._has_new_status.wait():
            self._has_new_status.clear()
            await in_thread(self._record_contact)
            # The layer forgets a member after a day.
            await self.channel_layer.group_add(agent_group(self._microscope.id), self.channel_name)
            await asyncio.sleep(STATUS_SAVE_SECONDS)

    async def _deploy(self) -> None:
        said = None
        while await self._has_new_deployments.wait():
            self._has_new_deployments.clear()
            id = self._microscope.id
            deploy = await in_thread(lambda id=id: deploy_message(Microscope.objects.get(id=id)))
            if deploy != said:
                self._fetchable |= {model.sha256 for model in deploy.models}
                await self._say(said := deploy)

    async def _await_dismissal(self) -> None:
        await self._is_dismissed.wait()
        if await in_thread(self._enrolled().exists):
            await self.end(protocol.REPLACED, "Another agent has connected as this microscope.")
        else:
            await self.end(protocol.NOT_ENROLLED, _NOT_ENROLLED)

    async def _say(self, message: messages.Down) -> None:
        await self.say(message.model_dump_json())

    async def _tell_pages(self, kind: str, **content: Any) -> None:
        event = {"type": f"page.{kind}", **content}
        await self.channel_layer.group_send(pages_group(self._microscope.id), event)

    def _enrolled(self) -> QuerySet[Microscope]:
        own = self._microscope
        return Microscope.objects.filter(id=own.id, credential_sha256=own.credential_sha256)

    def _row(self) -> QuerySet[Microscope]:
        """Empty once this is no longer the microscope's connection."""
        return Microscope.objects.filter(id=self._microscope.id, connection=self._connection)

    def _sign_on(self, hello: messages.Hello) -> bool:
        is_enrolled = self._enrolled().update(
            connection=self._connection,
            last_contact_at=timezone.now(),
            agent_version=hello.agent_version,
        )
        self._microscope.refresh_from_db(fields=["receipt_count"])
        return bool(is_enrolled)

    def _sign_off(self) -> None:
        if self._status:
            self._status = self._status.model_copy(
                update={"controller": None, "controller_id": None}
            )
            self._record_contact()
        self._row().update(connection=None)

    def _record_contact(self) -> None:
        status = self._status and self._status.model_dump(mode="json")
        self._row().update(status=status, last_contact_at=timezone.now())

    def _describe(self, report: messages.Described) -> bool:
        """Says whether anything has changed."""
        instrument = report.description.model_dump(mode="json")
        if instrument == self._microscope.instrument:
            return False
        self._microscope.instrument = instrument
        if report.description.calibration:
            note_calibration(self._microscope, report.description.calibration)
        return bool(self._row().update(instrument=instrument))

    def _acknowledge(self, report: messages.Running) -> None:
        # A switch made offline happened when the agent says, as far as its clock can be believed.
        now = timezone.now()
        earliest = self._microscope.last_contact_at or now
        at = min(max(report.since, earliest), now)
        acknowledge(self._microscope, sha256=report.sha256, problem=report.problem, at=at)
