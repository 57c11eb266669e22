from backend.accounts.models import Site, User
from backend.accounts.users import create_user
from backend.serving.management.commands import serve
from hemolux.errors import HemoluxError


class Command(serve.Command):
    help = "Serve from a data folder of its own, with a ready site and a fresh sign-in link."

    def user_to_invite(self) -> User:
        if not User.objects.exists():
            Site.objects.get_or_create(name="Demo clinic")
            return create_user("demo", is_installation_admin=True)
        if user := User.objects.filter(username="demo").first():
            return user
        raise HemoluxError("This data folder is not a demo's. Use `hemolux-server serve` for it.")
