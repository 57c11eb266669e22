from typing import Any

from django.core.management import CommandParser

from backend.accounts.models import User
from backend.accounts.users import create_user
from backend.serving.management.base import ServerCommand
from backend.serving.server import DEFAULT_PORT, serve
from backend.serving.supervisor import Child


class Command(ServerCommand):
    help = "Run the web server and its workers, on this machine's loopback address."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--port", type=int, default=DEFAULT_PORT, help="%(default)s, or 0 for any free one"
        )

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        serve(port, user_to_invite=self.user_to_invite, companions=self.companions)

    def companions(self) -> list[Child]:
        return []

    def user_to_invite(self) -> User | None:
        """The first admin, until an admin has a password and so can sign in without a link."""
        admins = User.objects.filter(is_installation_admin=True).order_by("created_at")
        if any(admin.has_usable_password() for admin in admins):
            return None
        return admins.first() or create_user("admin", is_installation_admin=True)
