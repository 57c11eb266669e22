"""What the dyes of a Romanowsky stain, haemoglobin and malaria pigment do to light."""

import numpy as np
from scipy.special import wofz

# Gaussian bands as (centre in nm, 1/e half-width in nm, decadic absorbance per unit amount).
ABSORPTION_BANDS = {
    "eosin": ((525, 30, 0.9), (490, 30, 0.45)),
    "azure": ((640, 50, 0.8), (590, 45, 0.5)),
    # The purple complex that azure B and eosin form on chromatin and granules.
    "purple": ((550, 45, 1.0), (620, 50, 0.28), (490, 35, 0.2)),
    # Per µm of a living red cell.
    "haemoglobin": ((415, 16, 0.26), (440, 50, 0.02), (550, 40, 0.024)),
    "pigment": ((400, 250, 1.3),),
}


def log_transmission(absorber: str, wavelength_nm: float) -> complex:
    """The logarithm of the complex amplitude transmission of a unit amount.

    An absorption band also delays longer waves and advances shorter ones (Kramers-Kronig). For a
    Gaussian band, the Faddeeva function gives both parts.
    """
    response = sum(
        absorbance * wofz((wavelength_nm - centre_nm) / width_nm)
        for centre_nm, width_nm, absorbance in ABSORPTION_BANDS[absorber]
    )
    return complex(-np.log(10) / 2 * np.conj(response))
