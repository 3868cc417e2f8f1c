"""Sets electrons and energy against the COD removed. COD is in g/L, and flows are in L/h."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.constants import hour, value

# One mole of electrons reduces 8 g of oxygen.
_AH_PER_GRAM = value("Faraday constant") / 8 / hour


def current_efficiency(cod_removed: ArrayLike, ah_per_litre: ArrayLike) -> np.ndarray:
    """Returns F V ΔCOD / (8 I t), in percent. It is NaN before any charge has passed."""
    return 100 * _AH_PER_GRAM * np.asarray(cod_removed) / _if_positive(ah_per_litre)


def coulombic_efficiency(amperes: ArrayLike, flow: ArrayLike, cod_removed: ArrayLike) -> np.ndarray:
    """Returns 8 I / (F q ΔCOD), in percent. For a batch, q is V / t and I the mean current."""
    return 100 * np.asarray(amperes) / _if_positive(flow) / _if_positive(cod_removed) / _AH_PER_GRAM


def energy_recovery(watts: ArrayLike, flow: ArrayLike, cod_removed: ArrayLike = 1.0) -> np.ndarray:
    """Returns P / q in kWh/m³ or, given the COD, P / (q ΔCOD) in kWh/kg."""
    return np.asarray(watts) / _if_positive(flow) / _if_positive(cod_removed)


def _if_positive(values: ArrayLike) -> np.ndarray:
    return np.where(np.greater(values, 0), values, np.nan)
