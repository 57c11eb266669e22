"""Validating a platelet model against fluorescence images of the same fields."""
