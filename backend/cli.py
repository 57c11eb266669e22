"""`hemolux-server`: every Django command, run on one data folder."""

import argparse
import signal
import sys
from importlib.util import find_spec
from pathlib import Path

_SERVER_MODULES = ("django", "rest_framework", "celery", "channels", "uvicorn", "filelock")
_CREATING_COMMANDS = ("serve", "demo", "migrate")

USAGE = """\
Usage: hemolux-server COMMAND [--data-dir DIR] [OPTIONS]

  serve         Run the web server and its workers
  demo          The same, in a data folder of its own, with simulated slides
  worker        Run one more worker
  add-site      Make a site
  add-user      Make a user, or give one another role
  sign-in-link  Print a one-time sign-in link for a user
  import-spool  Ingest a microscope's spool from a USB drive

COMMAND --help describes a command, and `hemolux-server help` lists Django's too."""


def main() -> None:
    parser = argparse.ArgumentParser("hemolux-server", add_help=False, allow_abbrev=False)
    parser.add_argument("--data-dir", type=Path)
    options, arguments = parser.parse_known_args()
    if arguments in ([], ["-h"], ["--help"]):
        print(USAGE)
        return
    if not all(map(find_spec, _SERVER_MODULES)):
        sys.exit("The server's packages are missing. Install them: pip install 'hemolux[server]'")

    from django.core.management import execute_from_command_line

    from backend.core.data_folder import create_data_folder, data_folder, use_data_folder

    command, *rest = arguments
    folder = (options.data_dir or data_folder(demo=command == "demo")).expanduser().resolve()
    try:
        if command in _CREATING_COMMANDS and not {"-h", "--help"} & set(rest):
            create_data_folder(folder)
        use_data_folder(folder)
    except OSError as error:
        sys.exit(f"{folder} cannot be the data folder: {error.strerror}.")
    try:
        execute_from_command_line(["hemolux-server", command.replace("-", "_"), *rest])
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
