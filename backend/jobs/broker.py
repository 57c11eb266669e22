"""The Celery app, which delivers job ids from the server to the workers."""

import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings
from kombu.transport.sqlalchemy import Transport

from backend.jobs.models import Queue

_BUSY_TIMEOUT_SECONDS = 30

# The default of one second would delay every job. Kombu refuses this as a transport option.
Transport.polling_interval = 0.05

app = Celery("hemolux")
app.add_defaults(
    lambda: {
        "broker_url": f"sqla+sqlite:///{settings.BROKER_PATH}",
        "broker_transport_options": {"connect_args": {"timeout": _BUSY_TIMEOUT_SECONDS}},
        "task_ignore_result": True,
        "worker_prefetch_multiplier": 1,
        "worker_enable_remote_control": False,
        "worker_hijack_root_logger": False,
    }
)


def prepare_broker() -> None:
    """Create the broker's tables and queues, before several processes race to."""
    _execute("PRAGMA journal_mode=WAL")
    with app.connection_for_write() as connection:
        for queue in Queue.values:
            app.amqp.queues[queue].declare(channel=connection.default_channel)


def prune_broker() -> None:
    """Delete delivered messages, which Kombu keeps for ever."""
    _execute("DELETE FROM kombu_message WHERE NOT visible")


def _execute(statement: str) -> None:
    with closing(
        sqlite3.connect(settings.BROKER_PATH, _BUSY_TIMEOUT_SECONDS, isolation_level=None)
    ) as database:
        database.execute(statement)
