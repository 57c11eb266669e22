"""Amplitude and phase from LED stacks and holograms."""
