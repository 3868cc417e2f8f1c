import pytest

from tests.helpers import REMOVAL, Trained, scattered, smooth, treatments


@pytest.fixture(scope="session")
def plane():
    frame = scattered(lambda a, b: 50 + 2 * a - b, 150).assign(c=["Ti", "NO", "Pt"] * 50)
    frame["y"] += 5 * (frame["c"] == "NO")
    return Trained(frame)


@pytest.fixture(scope="session")
def lab():
    return Trained(treatments(), targets=REMOVAL, modelling=smooth("charge"))
