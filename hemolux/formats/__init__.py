"""Image, label and model files."""
