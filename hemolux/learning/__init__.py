"""Training: splits, the loop and the scores."""
