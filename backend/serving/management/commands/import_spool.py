from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from backend.gateway.drives import exports_in, import_export
from backend.serving.management.base import ServerCommand


class Command(ServerCommand):
    help = "Ingest what `hemolux-agent export` wrote to a drive. A repeat makes no duplicate."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("drive", type=Path, help="the drive, or one microscope's folder on it")

    def handle(self, *args: Any, drive: Path, **options: Any) -> None:
        problems = []
        for folder in exports_in(drive):
            done = import_export(folder)
            fields = sum(offer.note.kind == "frames" for offer in done.received)
            name = f"{done.microscope.name} at {done.microscope.site.name}"
            self.stdout.write(f"{name}: fields that the server now holds whole: {fields:,}")
            problems += done.problems
        if problems:
            raise CommandError("\n".join(["Some was not taken:", *dict.fromkeys(problems)]))
