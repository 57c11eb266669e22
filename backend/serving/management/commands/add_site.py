from typing import Any

from django.core.management import CommandParser

from backend.accounts.models import Site
from backend.serving.management.base import ServerCommand


class Command(ServerCommand):
    help = "Make a site, and print its id."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        site = Site(name=name.strip())
        site.full_clean()
        site.save()
        self.stdout.write(str(site.id))
