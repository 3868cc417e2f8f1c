import numpy as np
import pytest

from redoxlab.chemistry.polarisation import ohmic_range, open_circuit_voltage, peak_power

J = np.arange(0, 2600, 250.0)  # mA/m², with no point at the peak
STRAIGHT = 0.7 - 0.00025 * J


def test_a_straight_curve():
    assert open_circuit_voltage(J, STRAIGHT) == (0.7, False)
    assert open_circuit_voltage(J[2:], STRAIGHT[2:]) == (pytest.approx(0.7), True)
    assert peak_power(J, STRAIGHT) == pytest.approx((490, 1400))
    line = ohmic_range(J, STRAIGHT)
    assert (line.resistance, line.low, line.high) == pytest.approx((0.00025, 0, 2500))


def test_activation_and_transport_losses_are_left_out_of_the_ohmic_range():
    bent = STRAIGHT + 0.15 * (J == 0) - 0.0004 * np.maximum(J - 2000, 0)
    line = ohmic_range(J, bent)
    assert (line.resistance, line.low, line.high) == pytest.approx((0.00025, 250, 2000))


def test_a_longer_straight_tail_past_the_peak_is_not_ohmic():
    volts = 0.7 - 0.00015 * J - 0.00025 * np.maximum(J - 1000, 0)
    assert ohmic_range(J, volts).resistance == pytest.approx(0.00015)


def test_noise_does_not_shrink_the_range_to_a_lucky_few_points():
    noisy = STRAIGHT + 0.014 * (-1) ** np.arange(len(J))
    assert ohmic_range(J, noisy).resistance == pytest.approx(0.00025, rel=0.03)


@pytest.mark.parametrize("volts", [np.full(4, 0.5), np.array([0.3, 0.5, 0.6, 0.65])])
def test_a_curve_that_does_not_fall_gives_no_resistance_and_no_extrapolation(volts):
    assert ohmic_range(J[1:5], volts) is None
    assert np.isnan(open_circuit_voltage(J[1:5], volts)[0])


@pytest.mark.parametrize("seed", range(5))
def test_a_dense_noisy_sweep_is_extrapolated(seed):
    current = np.linspace(20, 2400, 200)
    volts = 0.7 - 0.00025 * current + np.random.default_rng(seed).normal(0, 0.005, 200)
    assert open_circuit_voltage(current, volts) == (pytest.approx(0.7, abs=0.008), True)
    assert ohmic_range(current, volts).resistance == pytest.approx(0.00025, rel=0.03)
