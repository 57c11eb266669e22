"""Measured targets. docs/figures.md holds the results."""
