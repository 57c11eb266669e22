"""Platelet counts from lens-free holograms (paper 001)."""
