"""Dense scanning of fields: tiles, peaks and matching."""
