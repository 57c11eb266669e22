from backend.accounts.models import User
from backend.demo.content import USERNAME, create_demo
from backend.demo.microscope import prepare_agent
from backend.serving.management.commands import serve
from backend.serving.server import local_url
from backend.serving.supervisor import Child
from hemolux.errors import HemoluxError


class Command(serve.Command):
    help = "Serve from a data folder of its own, with simulated slides and a simulated microscope."

    def companions(self) -> list[Child]:
        return [Child("simulated microscope", prepare_agent(local_url()))]

    def user_to_invite(self) -> User:
        if not User.objects.exists():
            return create_demo()
        if user := User.objects.filter(username=USERNAME).first():
            return user
        raise HemoluxError("This data folder is not a demo's. Use `hemolux-server serve` for it.")
