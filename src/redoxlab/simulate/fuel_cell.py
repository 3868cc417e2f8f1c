"""Simulates fuel-cell experiments within the ranges of the swarm paper's Table 1.

The paper's own rows are not public. These smooth surfaces are invented and fit nothing.
"""

import numpy as np
import pandas as pd

_ROWS = 226


def power_density(sulfonation: np.ndarray, platinum: np.ndarray, air: np.ndarray) -> np.ndarray:
    """Returns the power density in mW/m², without noise."""
    membrane = 0.55 + 0.45 * np.exp(-(((sulfonation - 62) / 28) ** 2))
    catalyst = 1 - np.exp(-platinum / 0.13)
    return 57 * membrane * catalyst * (1 - 0.3 * ((air - 105) / 95) ** 2)


def cod_removal(sulfonation: np.ndarray, platinum: np.ndarray, air: np.ndarray) -> np.ndarray:
    """Returns the COD removal in percent, without noise."""
    membrane = 0.2 + 0.8 * np.exp(-(((sulfonation - 70) / 42) ** 2))
    catalyst = 1 - 0.3 * ((platinum - 0.36) / 0.26) ** 2
    return 87 * membrane * catalyst * (1 - 0.08 * ((air - 85) / 75) ** 2)


def simulate_fuel_cell(seed: int = 0) -> pd.DataFrame:
    generator = np.random.default_rng(seed)
    sulfonation = generator.integers(4, 17, _ROWS) * 5
    platinum = generator.integers(2, 11, _ROWS) / 20
    air = generator.integers(2, 31, _ROWS) * 5
    power = power_density(sulfonation, platinum, air) + generator.normal(0, 1.0, _ROWS)
    removal = cod_removal(sulfonation, platinum, air) + generator.normal(0, 1.5, _ROWS)
    return pd.DataFrame(
        {
            "DS (%)": sulfonation,
            "Pt (mg/cm2)": platinum,
            "Aeration (mL/min)": air,
            "Power Density (mW/m2)": power.clip(12.54, 56.95).round(2),
            "COD Removal (%)": removal.clip(10.68, 90.56).round(2),
        }
    )
