import numpy as np
import pytest
from scipy.optimize import curve_fit

from redoxlab.chemistry.kinetics import first_order_removal
from redoxlab.chemistry.rate_laws import (
    FIRST_ORDER,
    PLATEAU,
    aicc,
    fit_law,
    fit_laws,
    since_time_zero,
)


def test_worked_values():
    removal = first_order_removal(0.03838, np.array([0, 18.06, 60]))
    assert removal == pytest.approx([0, 50, 90], abs=0.01)


def test_90_percent_in_an_hour():
    minutes = np.array([0, 15, 30, 60])
    fit = fit_law(FIRST_ORDER, minutes, 1 - 0.1 ** (minutes / 60))
    assert (round(fit.k, 5), round(fit.half_life, 2), fit.note) == (0.03838, 18.06, "")
    assert fit.r2 == pytest.approx(1)


def test_the_fit_is_of_the_untransformed_curve():
    times, removed = np.array([0, 10, 20, 40, 90.0]), np.array([0, 0.42, 0.61, 0.88, 1.0])
    best, covariance = curve_fit(lambda t, k, c0: c0 * np.exp(-k * t), times, 1 - removed, [0.1, 1])
    fit = fit_law(FIRST_ORDER, times, removed)
    expected = *best, covariance[0, 0] ** 0.5
    assert (fit.k, fit.start, fit.standard_error) == pytest.approx(expected, rel=1e-4)
    assert fit_law(FIRST_ORDER, times[1:], removed[1:]) == fit


@pytest.mark.parametrize("is_proportional", [False, True])
def test_the_interval_of_k_holds_the_truth_though_the_first_sample_errs(is_proportional):
    generator, minutes = np.random.default_rng(0), np.array([0, 5, 10, 20, 30, 45, 60, 90.0])
    true, covered = np.exp(-0.03 * minutes), []
    for _ in range(400):
        read = true + generator.normal(0, 0.02, 8) * (true if is_proportional else 1)
        low, high = fit_law(FIRST_ORDER, minutes, 1 - read / read[0]).interval
        covered.append(low <= 0.03 <= high)
    assert 0.91 <= np.mean(covered) <= 0.98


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
    fit = fit_law(FIRST_ORDER, np.array(times), np.array(removed))
    assert fit.note == note
    assert np.isnan([fit.k, fit.half_life]).all()


def test_a_curve_that_levels_off_early_is_a_poor_fit():
    assert (
        fit_law(FIRST_ORDER, np.arange(5.0), np.array([0, 0.5, 0.5, 0.5, 0.5])).note == "poor fit"
    )


MINUTES = np.array([0, 10, 20, 30, 45, 60.0])


@pytest.mark.parametrize(
    ("law", "k", "plateau", "removed"),
    [
        ("zero order", 0.012, 1, 0.012 * MINUTES),
        ("zero order", 0.025, 1, [0, 0.25, 0.5, 0.75, 1, 1]),
        (FIRST_ORDER, 0.03, 1, 1 - np.exp(-0.03 * MINUTES)),
        ("second order", 0.1, 1, 1 - 1 / (1 + 0.1 * MINUTES)),
        (PLATEAU, 0.12, 0.55, 0.55 * (1 - np.exp(-0.12 * MINUTES))),
    ],
)
@pytest.mark.parametrize("noise", [0, 0.004])
def test_aicc_finds_the_law_and_its_constants(law, k, plateau, removed, noise):
    readings = removed + np.random.default_rng(0).normal(0, noise, 6)
    best = min(fit_laws(MINUTES, readings).values(), key=lambda fit: fit.aicc)
    assert best.law == law
    assert (best.k, best.plateau) == pytest.approx((k, plateau), rel=10 * noise or 1e-6)


def test_aicc_by_hand():
    assert aicc(0.06, 6, 1) == pytest.approx(6 * np.log(0.01) + 4 + 12 / 3)
    assert aicc(0.06, 6, 2) == pytest.approx(6 * np.log(0.01) + 6 + 24 / 2)
    assert np.isnan(aicc(0.06, 4, 2))


def test_what_went_in_the_dark_is_taken_out():
    assert since_time_zero(np.array([0.3, 0.65, 1]), 0.3) == pytest.approx([0, 0.5, 1])
