from typing import Any

from django.core.management import CommandParser

from backend.accounts.credentials import issue_link
from backend.accounts.models import User
from backend.serving.management.base import ServerCommand
from backend.serving.server import local_url
from hemolux.errors import InputError


class Command(ServerCommand):
    help = "Print a one-time sign-in link, which replaces the user's last one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        user = User.objects.filter(username__iexact=username, is_active=True).first()
        if user is None:
            raise InputError(f"There is no active user named {username}.")
        self.stdout.write(f"Sign in: {issue_link(user, local_url()).url}")
