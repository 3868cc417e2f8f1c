import numpy as np
import pytest

from redoxlab.chemistry.energy import charge_per_volume, energy_per_order, energy_per_volume
from redoxlab.chemistry.units import convert, unit_in_header


def test_the_worked_values():
    charge = charge_per_volume(0.2, 1, 0.25)
    energy = energy_per_volume(charge, 5)
    assert (charge, energy) == pytest.approx((0.8, 4.0))
    assert energy_per_order(energy, [0.99, 0.5]) == pytest.approx([2.0, 13.29], abs=0.005)


def test_energy_per_order_is_undefined_at_the_ends_and_beyond():
    assert np.isnan(energy_per_order(4.0, [0, 1, -0.004, 1.003, np.nan])).all()


def test_a_cathodic_current_costs_as_much_and_no_volume_gives_no_charge():
    assert energy_per_volume(charge_per_volume(-0.2, 1, 0.25), -5) == pytest.approx(4.0)
    assert np.isnan(charge_per_volume(0.2, 1, 0))


@pytest.mark.parametrize(
    "unit",
    ["mA/cm^2", "mA/cm2", "mA/cm²", "mA cm-2", "mA·cm⁻²", "mA.cm^-2", "mA / cm**2", "mA cm−2"],
)
def test_a_unit_as_chemists_write_it(unit):
    assert convert(1.0, unit, "A/m^2") == pytest.approx(10)


@pytest.mark.parametrize("unit", ["mA", "ML", "", "2 L", "L**9**9**9", "litrs", "L/", "__import__"])
def test_what_is_no_volume(unit):
    assert convert(1.0, unit, "L") is None


@pytest.mark.parametrize(
    ("header", "like", "unit"),
    [
        ("Reaction time (min)", "h", "min"),
        ("Time, min", "h", "min"),
        ("t / h", "h", "h"),
        ("electrolysis time (minutes)", "h", "minutes"),
        ("volume_mL", "L", "mL"),
        ("j [mA/cm2]", "A/m^2", "mA/cm2"),
        ("Current density mA/cm2", "A/m^2", "mA/cm2"),
        ("Residence Time", "h", None),
        ("Time (m)", "h", None),
        ("Volume (V)", "L", None),
        ("Current A", "A", None),
    ],
)
def test_the_unit_in_a_header(header, like, unit):
    assert unit_in_header(header, like) == unit
