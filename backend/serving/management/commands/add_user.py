from typing import Any

from django.core.management import CommandParser
from django.db import transaction

from backend.accounts.credentials import issue_link
from backend.accounts.models import Membership, Role, Site, User
from backend.accounts.users import create_user
from backend.serving.management.base import ServerCommand
from backend.serving.server import local_url
from hemolux.errors import InputError


class Command(ServerCommand):
    help = "Make a user and print their sign-in link, or give an existing user another role."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        place = parser.add_mutually_exclusive_group(required=True)
        place.add_argument("--site", help="the site's name")
        place.add_argument("--installation-admin", action="store_true", help="admin of every site")
        parser.add_argument("--role", choices=Role.values, default=Role.TECHNICIAN.value)

    @transaction.atomic
    def handle(self, *args: Any, username: str, **options: Any) -> None:
        existing = User.objects.filter(username__iexact=username).first()
        user = existing or create_user(username)
        if options["installation_admin"]:
            user.is_installation_admin = True
            user.save()
        elif site := Site.objects.filter(name=options["site"]).first():
            Membership.objects.get_or_create(user=user, site=site, role=options["role"])
        else:
            names = ", ".join(Site.objects.values_list("name", flat=True)) or "none yet"
            raise InputError(f"There is no site named {options['site']}. The sites are: {names}.")
        if not existing:
            self.stdout.write(f"Sign in: {issue_link(user, local_url()).url}")
