from backend.accounts.models import User
from backend.demo.content import USERNAME, create_demo
from backend.serving.management.commands import serve
from hemolux.errors import HemoluxError


class Command(serve.Command):
    help = "Serve from a data folder of its own, with simulated slides and a fresh sign-in link."

    def user_to_invite(self) -> User:
        if not User.objects.exists():
            return create_demo()
        if user := User.objects.filter(username=USERNAME).first():
            return user
        raise HemoluxError("This data folder is not a demo's. Use `hemolux-server serve` for it.")
