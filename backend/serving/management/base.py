from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import connection

from hemolux.errors import HemoluxError


class ServerCommand(BaseCommand):
    """A command that ends with a plain message, not a traceback, when the user can fix it."""

    requires_system_checks = []
    needs_database = True
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback"),
        *("--no-color", "--force-color"),
    }

    def create_parser(self, prog_name: str, subcommand: str, **options: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand.replace("_", "-"), **options)
        # Listed for --help. `backend.cli` reads it, before the settings are loaded.
        default = str(settings.DATA_DIR).replace("%", "%%")
        parser.add_argument("--data-dir", metavar="DIR", help=f"the data folder ({default})")
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        if self.needs_database and not Path(connection.settings_dict["NAME"]).exists():
            raise CommandError(
                f"No server has run in {settings.DATA_DIR}. "
                "Start `hemolux-server serve` first, or name its folder with --data-dir."
            )
        try:
            return super().execute(*args, **options)
        except HemoluxError as error:
            raise CommandError(error) from error
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
