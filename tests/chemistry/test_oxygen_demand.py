import numpy as np
import pytest

from redoxlab.chemistry.energy import charge_per_volume
from redoxlab.chemistry.oxygen_demand import (
    coulombic_efficiency,
    current_efficiency,
    energy_recovery,
)


def test_half_an_ampere_for_an_hour_that_removes_200_mg_per_litre_from_250_ml():
    assert current_efficiency(0.2, charge_per_volume(0.5, 1, 0.25)) == pytest.approx(33.5, abs=0.01)


def test_one_milliampere_for_a_day_from_400_mg_per_litre_in_250_ml():
    # 86.4 C, of the 0.1 g / 8 × 96,485 = 1,206 C that the COD held.
    assert coulombic_efficiency(0.001, 0.25 / 24, 0.4) == pytest.approx(7.164, abs=0.001)


def test_half_a_milliwatt_for_a_day_from_250_ml():
    assert energy_recovery(0.0005, 0.25 / 24) == pytest.approx(0.048)
    assert energy_recovery(0.0005, 0.25 / 24, 0.4) == pytest.approx(0.12)


def test_nothing_is_made_up_without_charge_or_removal():
    assert np.isnan([current_efficiency(0, 0), coulombic_efficiency(0.001, 1, -0.01)]).all()
