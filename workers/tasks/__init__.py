"""Every module here registers its tasks when a worker starts."""
