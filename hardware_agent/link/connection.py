"""Keeps the link up, for as long as the agent runs."""

import asyncio
import logging
import random
import time
from pathlib import Path

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from hardware_agent import protocol
from hardware_agent.core import Agent
from hardware_agent.enrolment import Enrolment, is_on_this_pc
from hardware_agent.link.conversation import Conversation
from hemolux.errors import HemoluxError

logger = logging.getLogger(__name__)

FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 60
# A pong waits behind whatever chunks are in flight.
PING_SECONDS = 60
_STEADY_SECONDS = 10


def open_socket(enrolment: Enrolment) -> connect:
    return connect(
        enrolment.socket_url,
        additional_headers={
            "Authorization": f"Bearer {enrolment.credential}",
            protocol.VERSION_HEADER: str(protocol.VERSION),
        },
        proxy=None if is_on_this_pc(enrolment.server) else True,
        compression=None,
        max_size=protocol.MAX_MESSAGE_BYTES,
        open_timeout=PING_SECONDS,
        ping_interval=PING_SECONDS,
        ping_timeout=PING_SECONDS,
        close_timeout=1,
    )


async def keep_linked(agent: Agent, folder: Path, *, max_kbit_s: float | None = None) -> None:
    pause_s = FIRST_PAUSE_SECONDS
    while True:
        conversation, began_at = None, time.monotonic()
        try:
            # Read afresh, so that enrolling again needs no restart.
            async with open_socket(Enrolment.load(folder)) as socket:
                conversation = Conversation(agent, socket, max_kbit_s)
                await conversation.greet()
                logger.info("Connected to the server.")
                agent.link_problem = ""
                await conversation.run()
        except Exception as error:
            if (problem := explain(error)) != agent.link_problem:
                logger.warning("%s Captures are kept until it is back.", problem)
            agent.link_problem = problem
        # A link that connects but gets nothing through backs off like one that is down.
        lasted = time.monotonic() - began_at > _STEADY_SECONDS
        if conversation and (lasted or conversation.has_delivered):
            pause_s = FIRST_PAUSE_SECONDS
        # At random, so that a restarted server is not met by every agent at once.
        await asyncio.sleep(pause_s * random.uniform(0.5, 1))
        pause_s = min(2 * pause_s, LONGEST_PAUSE_SECONDS)


def explain(error: BaseException) -> str:
    match error:
        case BaseExceptionGroup():
            return explain(error.exceptions[0])
        case ConnectionClosed(rcvd=close) if close and close.code >= 4000:
            return f"The server ended the link: {close.reason}"
        case ConnectionClosed():
            return "The link to the server was lost."
        case OSError() | WebSocketException() | EOFError():
            return f"The server cannot be reached: {str(error) or 'it does not answer'}."
        case HemoluxError():
            return str(error)
    logger.error("The link failed", exc_info=error)
    return f"An unexpected {type(error).__name__} ended the link."
