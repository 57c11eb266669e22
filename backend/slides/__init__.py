"""Slides, their sessions and fields, and how pixels arrive."""
