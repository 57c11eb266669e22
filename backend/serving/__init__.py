"""The processes behind `hemolux-server serve`."""
