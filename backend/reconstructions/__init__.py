"""Reconstructed images of fields, as layers for the viewer."""
