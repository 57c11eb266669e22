"""Background work. The job row is the truth, and Celery only delivers."""
