"""Tiles, crops and maps of fields."""
