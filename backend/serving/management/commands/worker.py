import os
from typing import Any

from django.core.management import CommandParser

from backend.jobs.models import Queue
from backend.serving.management.base import ServerCommand
from backend.serving.supervisor import PACKAGES_ROOT, worker_command


class Command(ServerCommand):
    help = "Run one more worker beside a server, on the same data folder."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", choices=Queue.values, default=Queue.ANALYSIS.value)

    def handle(self, *args: Any, queue: str, **options: Any) -> None:
        command = worker_command(queue)
        os.chdir(PACKAGES_ROOT)
        os.execv(command[0], command)
