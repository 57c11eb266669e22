"""Malaria in stained thick and thin blood films."""
