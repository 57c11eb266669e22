"""The Celery tasks. Each loads its input, calls the library and stores the result."""
