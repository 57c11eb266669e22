"""Captures, and the light and optics behind them."""
