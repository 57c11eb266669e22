"""The `hemolux` command."""
