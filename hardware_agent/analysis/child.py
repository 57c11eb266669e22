"""The analysing process: a task on each line of its input, and an outcome on each of its output."""

import logging
import os
import queue
import signal
import sys
import threading
from pathlib import Path

from hardware_agent.analysis.task import Outcome, Task
from hemolux.errors import HemoluxError


def main(folder: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the agent, which ends us.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not pass for an answer.
    from hardware_agent.analysis.field import analyse_field

    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read_until_orphaned, args=[lines], daemon=True).start()
    while True:
        task = Task.model_validate_json(lines.get())
        try:
            outcome = analyse_field(folder, task)
        except (HemoluxError, OSError) as error:
            outcome = Outcome.failure(str(error))
        except Exception as error:
            logging.exception("Analysis of %s failed", task.folder)
            outcome = Outcome.failure(f"An unexpected {type(error).__name__} stopped it.")
        answers.write(outcome.model_dump_json().encode() + b"\n")
        answers.flush()


def _read_until_orphaned(lines: queue.SimpleQueue[bytes]) -> None:
    """If the agent is killed, its successor will analyse the field again: leave its files alone."""
    for line in sys.stdin.buffer:
        lines.put(line)
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
