"""Particles classified by their raw interference patterns (paper 003)."""
