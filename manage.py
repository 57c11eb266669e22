#!/usr/bin/env python
"""The same command as `hemolux-server`."""

from backend.cli import main

if __name__ == "__main__":
    main()
