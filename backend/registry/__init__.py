"""Models, and where they are deployed."""
