"""Simulated studies whose best conditions are known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

RANGES = {
    "pH": (3, 11),
    "Current density (mA/cm2)": (5, 45),
    "Electrolyte (g/L)": (0.5, 4.5),
    "Time (min)": (10, 90),
}
ANODES = {"Graphite": (0.8, 0.3), "BDD": (1.0, 0.6), "PbO2": (0.9, 0.45)}  # height, best pH
TARGET = "Removal (%)"
TOP = 90.0
NOISE = 2.0


def coded(rows):
    return [((rows[n] - low) / (high - low)).to_numpy(float) for n, (low, high) in RANGES.items()]


def bell(x, centre, width):
    return np.exp(-0.5 * ((x - centre) / width) ** 2)


def smooth(rows):
    a, b, c, d = coded(rows)
    return bell(a, 0.35, 0.35) * bell(b, 0.65, 0.4) * bell(c, 0.45, 0.5) * bell(d, 0.7, 0.6)


def ridged(rows):
    """A narrow crest that runs across two inputs, and rises gently along its length."""
    a, b, c, d = coded(rows)
    crest = bell(b - a, 0.1, 0.2) * bell(a + b, 1.2, 0.9)
    return crest * bell(c, 0.4, 0.7) * bell(d, 0.6, 0.8)


def on_a_bound(rows):
    a, b, c, d = coded(rows)
    return bell(a, 0.4, 0.35) * bell(b, 0.6, 0.45) * (1 - 0.25 * c) * (0.6 + 0.4 * np.sqrt(d))


def with_a_category(rows):
    a, b, c, d = coded(rows)
    height, best = np.array([ANODES[anode] for anode in rows["Anode"]]).T
    return height * bell(a, best, 0.4) * bell(b, 0.55, 0.4) * bell(c, 0.6, 0.6) * bell(d, 0.7, 0.7)


@dataclass(frozen=True)
class Landscape:
    shape: Callable  # from 0 to 1 at the optimum

    def truth(self, rows):
        return 15 + (TOP - 15) * self.shape(rows)

    def shortfall(self, rows):
        """How far each row truly lies below the optimum, in percent of it."""
        return 100 * (1 - self.truth(rows) / TOP)

    def measure(self, rows, generator):
        noisy = self.truth(rows) + generator.normal(0, NOISE, len(rows))
        return rows.assign(**{TARGET: noisy.round(2)})

    def sample(self, count, generator):
        rows = pd.DataFrame({n: generator.uniform(*ends, count) for n, ends in RANGES.items()})
        if self.shape is with_a_category:
            rows["Anode"] = generator.choice(list(ANODES), count)
        return self.measure(rows.round(2), generator)


LANDSCAPES = {
    shape.__name__.replace("_", " "): Landscape(shape)
    for shape in (smooth, ridged, on_a_bound, with_a_category)
}


def levelling_off(rows):
    """First-order removal that is all but complete over much of the range."""
    a, b, c, d = coded(rows)
    return -np.expm1(-12 * (0.1 + b) * (0.1 + d) * bell(a, 0.3, 0.6) * (0.6 + 0.4 * c))


def capped(rows):
    """A rise that ends sharply, as when the rest of the pollutant is out of reach."""
    a, b, c, d = coded(rows)
    return np.minimum(1, 0.7 * b + 0.6 * d + 0.2 * c + 0.2 * (1 - a))


PLATEAUS = {shape.__name__.replace("_", " "): Landscape(shape) for shape in (levelling_off, capped)}
