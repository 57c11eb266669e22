"""Stain-free malaria from images in many bands and three modes."""
