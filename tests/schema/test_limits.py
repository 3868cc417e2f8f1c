import math

import numpy as np
import pandas as pd
import pytest

from redoxlab.chemistry.limits import PH_SCALE, impossible
from redoxlab.schema.headers import read_header
from redoxlab.schema.inference.targets import describe_target, input_limits
from redoxlab.study import Target


@pytest.mark.parametrize(
    ("name", "target", "values", "limits"),
    [
        ("y", Target(kind="removal"), [5, 50], (0, 100)),
        ("y", Target(kind="removal", range=(0, 1)), [0.5], (0, 1)),
        ("y", Target(kind="power_density"), [5, 50], (0, math.inf)),
        ("COD removal (%)", Target(), [5, 100.3], (0, 100)),
        ("Decolorization w/o UV (%)", Target(), [5, 99], (0, 100)),
        ("Power increase (%)", Target(), [5, 99], (0, math.inf)),
        ("Removal", Target(), [0.1, 0.9], (0, 1)),
        ("Removal rate (mg/L/h)", Target(), [5, 50], (0, math.inf)),
        ("Current efficiency (%)", Target(), [5, 50], (0, math.inf)),
        ("Potential", Target(), [-0.4, 0.2], (-math.inf, math.inf)),
    ],
)
def test_limits(name, target, values, limits):
    y = pd.Series(values, dtype=float)
    assert describe_target(read_header(name), target, y).limits_after(y) == limits


@pytest.mark.parametrize(
    "name", ["pH", "pH (-)", "Anolyte pH", "PH of solution", "initial_pH", "pH0"]
)
def test_ph_is_known_by_its_header(name):
    assert input_limits(read_header(name).quantity, pd.Series([3.0, 5, 7, 9, 70])) == PH_SCALE


@pytest.mark.parametrize("name", ["Phenol", "pH buffer (mM)", "ΔpH", "pH change", "Graph"])
def test_other_headers_are_not_ph(name):
    assert input_limits(read_header(name).quantity, pd.Series([3.0, 5, 7, 9, 70])) != PH_SCALE


def test_noise_past_a_limit_is_not_impossible():
    values = np.array([-0.4, 100.3, -20, 850, np.nan])
    assert list(impossible(values, (0, 100))) == [False, False, True, True, False]
