"""Lights, cameras and stages, each behind a small interface."""
