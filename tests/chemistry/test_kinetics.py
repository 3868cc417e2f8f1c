import numpy as np
import pytest

from redoxlab.chemistry.kinetics import first_order_removal


def test_worked_values():
    removal = first_order_removal(0.03838, np.array([0, 18.06, 60]))
    assert removal == pytest.approx([0, 50, 90], abs=0.01)
