import numpy as np
import pytest
from scipy.optimize import curve_fit

from redoxlab.chemistry.kinetics import first_order_removal, fit_first_order


def test_worked_values():
    removal = first_order_removal(0.03838, np.array([0, 18.06, 60]))
    assert removal == pytest.approx([0, 50, 90], abs=0.01)


def test_90_percent_in_an_hour():
    minutes = np.array([0, 15, 30, 60])
    fit = fit_first_order(minutes, 1 - 0.1 ** (minutes / 60))
    assert (round(fit.k, 5), round(fit.half_life, 2), fit.note) == (0.03838, 18.06, "")
    assert fit.r2 == pytest.approx(1)


def test_the_fit_is_of_the_untransformed_curve():
    times, removed = np.array([0, 10, 20, 40, 90.0]), np.array([0, 0.42, 0.61, 0.88, 1.0])
    (k,), ((variance,),) = curve_fit(lambda t, k: -np.expm1(-k * t), times[1:], removed[1:], [0.1])
    fit = fit_first_order(times, removed)
    assert (fit.k, fit.standard_error) == pytest.approx((k, variance**0.5), rel=1e-4)


@pytest.mark.parametrize(
    ("times", "removed", "note"),
    [
        ([0, 60], [0, 0.9], "fewer than 3 times"),
        ([30, 30, 60, 60], [0.5, 0.6, 0.9, 0.9], "fewer than 3 times"),
        ([], [], "fewer than 3 times"),
        ([0, 10, 20], [0, 1, 1], "complete by the first sample"),
        ([0, 10, 20], [0, 0, -0.01], "no removal"),
    ],
)
def test_no_k_is_made_up(times, removed, note):
    fit = fit_first_order(np.array(times), np.array(removed))
    assert fit.note == note
    assert np.isnan([fit.k, fit.half_life]).all()


def test_a_curve_that_levels_off_early_is_a_poor_fit():
    assert fit_first_order(np.arange(5.0), np.array([0, 0.5, 0.5, 0.5, 0.5])).note == "poor fit"
