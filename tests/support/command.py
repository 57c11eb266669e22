"""Running the `hemolux` command in this process."""

from click.testing import CliRunner

from hemolux.cli.main import main


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
