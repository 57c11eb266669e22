"""`python -m workers QUEUE`, which `hemolux-server serve` and `worker` start."""

import sys

import django

from backend.core.lifeline import stop_with_supervisor

if __name__ == "__main__":
    stop_with_supervisor()
    django.setup()

    from workers.process import run_worker

    run_worker(sys.argv[1])
