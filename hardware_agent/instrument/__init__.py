"""The microscope as one instrument: capture, preview, calibration, focus and scanning."""
