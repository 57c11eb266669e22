"""How every microscope is doing, and what a roll-back touches."""
