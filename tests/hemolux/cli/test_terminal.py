import io
import sys

from hemolux.cli.terminal import progress_bar
from hemolux.progress import Progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_bar_names_each_stage_and_never_runs_backwards(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    with progress_bar() as show:
        show(Progress("Reading", 1, 7))
        show(Progress("Training", 180, 600))
    shown = sys.stderr.getvalue()
    assert "Reading" in shown
    assert "Training" in shown
    assert "-" not in shown
