"""The instruments of each site."""
