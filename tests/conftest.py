import os

import pytest
from hypothesis import settings

from tests.helpers import PROJECT

os.environ["DO_NOT_TRACK"] = "1"
settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _in_the_project():
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(PROJECT)
        yield
