"""From counts to what a clinic reports."""
